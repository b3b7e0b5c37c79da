"""IOR's text output, from 2.10 on."""

import re
from collections.abc import Iterable, Sequence

from airflow_hpc.benchmarks.measurement import read_number
from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.parsers.columns import Heading, read_aligned, read_headings, read_row

_MAXIMUM = re.compile(r"Max (write|read):\s+(\S+) MiB/sec", re.IGNORECASE)
_FAULT = re.compile(r"(?:ior )?ERROR:|\*\* error \*\*|(?:ior )?WARNING: incorrect data", re.IGNORECASE)
_HEADING = re.compile(r"std dev|\S+(?: \(\w+\))?")  # With spaces before 3.0.
_MAX, _MIN, _MEAN = "max(mib)", "min(mib)", "mean(mib)"
_USUAL = [Heading(name, 0) for name in ("operation", _MAX, _MIN, _MEAN)]


def parse(lines: Iterable[str]) -> Parsed:
    """Of several tests in one output, the fastest."""
    parsed = Parsed()
    headings: list[Heading] = []
    finished = False
    for line in map(str.strip, lines):
        lower = line.lower()
        if _FAULT.match(line):
            parsed.reject(line)
        elif lower.startswith(("began", "run began", "access ")):
            # The rows for each iteration also start with `write` and `read`, but hold other columns.
            headings, finished = [], False
        elif lower.startswith("summary of all tests"):
            headings = _USUAL
        elif lower.startswith("operation") and "ib)" in lower:
            headings = [Heading(name.replace(" ", ""), end) for name, end in read_headings(lower, _HEADING)]
        elif lower.startswith(("finished", "run finished")):
            headings, finished = [], True
        elif maximum := _MAXIMUM.match(line):
            parsed.record_highest(maximum[1].lower(), maximum[2], "MiB/s")
        elif headings and (operation := re.match(r"(write|read)\s+(?![a-z]{4})", lower)):
            row = _summary_row(headings, lower)
            parsed.record_highest(operation[1], row.get(_MAX), "MiB/s")
            parsed.record_highest(f"{operation[1]}_mean", row.get(_MEAN), "MiB/s")
    parsed.reject_if_empty("no IOR summary was found")
    if parsed.values and not finished:
        parsed.reject("the output ends before IOR finished")
    return parsed


def _summary_row(headings: Sequence[Heading], line: str) -> dict[str, str]:
    """In some versions a row has more or fewer cells than headings. Its first ones count if they make sense."""
    cells = line.split()
    if len(cells) == len(headings) and headings is not _USUAL:
        return read_row(headings, line)
    row = {heading.name: cell for heading, cell in zip(headings, cells, strict=False)}
    low, mean, high = (read_number(row.get(name, "")) for name in (_MIN, _MEAN, _MAX))
    if low is not None and mean is not None and high is not None and low <= mean <= high:
        return row
    return read_aligned(headings, line)
