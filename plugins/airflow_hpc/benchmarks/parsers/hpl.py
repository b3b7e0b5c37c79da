"""HPL from netlib and its vendor builds, and Intel's shared-memory LINPACK."""

import re
from collections.abc import Iterable, Mapping

from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.parsers.columns import Heading, read_headings, read_row

_HEADER = re.compile(r"\s*t/v\s+[^\s:]")
_USUAL = read_headings("t/v n nb p q time gflops")
_ROW = re.compile(r"\s*w[rc]?\d\w*(?:\s+\d+){3}\s")
_PER_DEVICE = re.compile(r"\s*\([^()]{0,40}\)$")  # What GPU builds append.
_RESIDUAL = re.compile(r"\s*\|\|ax-b\|\|.*\b(passed|failed)\b")
_FAILED = re.compile(r"\s*(?:[1-9]\d* tests completed and failed|residual checks failed)")
_INTEL_HEADER = re.compile(r"\s*size\s+lda\s")
_INTEL_ROW = re.compile(r"\s*\d+\s+\d+\s")


def parse(lines: Iterable[str]) -> Parsed:
    """The fastest of the tests that passed their residual check. None may have failed it."""
    parsed = Parsed()
    headings, intel_headings = _USUAL, list[Heading]()
    unchecked: dict[str, str] | None = None
    for original in lines:
        line = original.lower()
        if _HEADER.match(line):
            headings = read_headings(_PER_DEVICE.sub("", line[:400]))
        elif _ROW.match(line):
            if unchecked is not None:
                parsed.leave_out("a test has no residual check")
            unchecked = read_row(headings, _PER_DEVICE.sub("", line[:400]))
        elif residual := _RESIDUAL.match(line):
            if residual[1] == "failed":
                parsed.reject(f"a residual check failed: {original.strip()}")
            elif unchecked is not None:
                _record(parsed, unchecked)
            unchecked = None
        elif _FAILED.match(line):
            parsed.reject(original.strip().rstrip(","))
        elif _INTEL_HEADER.match(line):
            intel_headings = [] if "average" in line else [Heading(name, 0) for name in line.split()]
        elif intel_headings and _INTEL_ROW.match(line):
            row = read_row(intel_headings, line)
            if row.get("check") == "pass":
                _record(parsed, row)
            elif "fail" in line:
                parsed.reject(f"a residual check failed: {original.strip()}")
            else:
                parsed.leave_out("a test has no residual check")
    if unchecked is not None:
        parsed.reject("the last result has no residual check that says PASSED")
    if not parsed.problems:
        parsed.reject_if_empty("no HPL results were found")
    return parsed


def _record(parsed: Parsed, row: Mapping[str, str]) -> None:
    if parsed.record_highest("gflops", row.get("gflops"), "Gflop/s"):
        parsed.record("time", row.get("time") or row.get("time(s)"), "s", "lower")
