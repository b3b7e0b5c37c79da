"""STREAM, in C or Fortran, serial or MPI."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.parsers.columns import read_headings, read_row

_HEADER = re.compile(r"function\b.*(?:\b[kmgt]i?b/s|\btime\b)", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:best\s+)?(?:rate\s*)?\(?\w+/s\S*|\S+\s?time\b\S*(?: \(s\))?|\S+(?: \S+)??(?=\s\s|$)|\S+", re.I
)
_UNIT = re.compile(r"\b[kmgt]i?b/s", re.IGNORECASE)
_USUAL = read_headings("Function MB/s avg min max")
_ROW = re.compile(r"(copy|scale|add|triad)\s*:(.*\d\.\d.*)", re.IGNORECASE)


def parse(lines: Iterable[str]) -> Parsed:
    """Of several runs in one output, the last."""
    parsed = Parsed()
    headings, validated = _USUAL, False
    for line in map(str.strip, lines):
        if _HEADER.match(line):
            # Its headings do not end where its figures do.
            headings = [heading._replace(end=0) for heading in read_headings(line, _HEADING)]
        elif row := _ROW.match(line):
            if validated:
                parsed.values.clear()
            validated, cells = False, read_row(headings, f"{row[1]} {row[2]}")
            rates = ((cells.get(name), unit[0]) for name, _ in headings if (unit := _UNIT.search(name)))
            text, unit_name = next(rates, (None, ""))
            parsed.record(row[1].lower(), text, unit_name, "higher")
        elif line.lower().startswith("solution validates"):
            validated = True
        elif line.lower().startswith("failed validation"):
            parsed.reject(line)
    parsed.reject_if_empty("no STREAM results were found")
    if not validated and not parsed.problems:
        parsed.reject("'Solution Validates' does not follow the results")
    return parsed
