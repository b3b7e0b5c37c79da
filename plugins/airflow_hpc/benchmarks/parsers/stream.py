"""STREAM, in C or Fortran, serial or MPI."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.parsers.base import Parsed

_KERNELS = ("copy", "scale", "add", "triad")
_HEADER = re.compile(r"function\b.*\b([mg]i?b/s)", re.IGNORECASE)
_ROW = re.compile(rf"({'|'.join(_KERNELS)})\s*:\s*(\S+)\s+\d", re.IGNORECASE)


def parse(lines: Iterable[str]) -> Parsed:
    parsed = Parsed()
    unit, validated = "MB/s", False
    for line in lines:
        if header := _HEADER.match(line):
            unit = header[1]
        elif row := _ROW.match(line):
            parsed.record(row[1].lower(), row[2], unit, "higher")
            validated = False
        elif line.lower().startswith("solution validates"):
            validated = True
        elif line.lower().startswith("failed validation"):
            parsed.reject(line)
    if not parsed.values:
        parsed.reject("no STREAM results were found")
    elif not validated and not parsed.problems:
        parsed.reject("'Solution Validates' does not follow the results")
    return parsed
