"""IOR's text output, from 2.10 on."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.parsers.base import Parsed

_MAXIMUM = re.compile(r"Max (write|read):\s+(\S+) MiB/sec", re.IGNORECASE)
_SUMMARY_ROW = re.compile(r"(write|read)\s+(\S+)\s+\S+\s+(\S+)\s+\d", re.IGNORECASE)
_FAULT = re.compile(r"(?:ior )?ERROR:|\*\* error \*\*|(?:ior )?WARNING: incorrect data", re.IGNORECASE)


def parse(lines: Iterable[str]) -> Parsed:
    """Of several tests in one output, the fastest."""
    parsed = Parsed()
    in_summary = finished = False
    for line in lines:
        lower = line.lower()
        if _FAULT.match(line):
            parsed.reject(line)
        elif lower.startswith(("began", "run began", "access ")):
            # The rows for each iteration also start with `write` and `read`, but hold other columns.
            in_summary = finished = False
        elif lower.startswith("operation") and "(mib)" in lower:
            in_summary = True
        elif lower.startswith(("finished", "run finished")):
            finished = True
        elif maximum := _MAXIMUM.match(line):
            parsed.record_highest(maximum[1].lower(), maximum[2], "MiB/s")
        elif in_summary and (row := _SUMMARY_ROW.match(line)):
            parsed.record_highest(row[1].lower(), row[2], "MiB/s")
            parsed.record_highest(f"{row[1].lower()}_mean", row[3], "MiB/s")
    if not parsed.values:
        parsed.reject("no IOR summary was found")
    elif not finished:
        parsed.reject("the output ends before IOR finished")
    return parsed
