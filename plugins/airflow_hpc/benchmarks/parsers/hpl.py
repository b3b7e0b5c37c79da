"""HPL from netlib and its vendor builds, and Intel's shared-memory LINPACK."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.parsers.base import Parsed

# T/V, N, NB, P, Q, time and rate. GPU builds append a rate per device.
_ROW = re.compile(r"W[RC]?\d\w*(?:\s+\d+){4}\s+(?P<time>\S+)\s+(?P<rate>[^\s(]+)", re.IGNORECASE)
_RESIDUAL = re.compile(r"\|\|Ax-b\|\|.*\b(passed|failed)\b", re.IGNORECASE)
_FAILED_COUNT = re.compile(r"[1-9]\d* tests completed and failed", re.IGNORECASE)
# Size, LDA, alignment, time, rate, two residuals and the check.
_INTEL_ROW = re.compile(r"(?:\d+\s+){3}(?P<time>\S+)\s+(?P<rate>\S+)\s+\S+\s+\S+\s+(?P<check>[a-zA-Z]+)$")


def parse(lines: Iterable[str]) -> Parsed:
    """The fastest of the tests. Every one of them must have passed its residual check."""
    parsed = Parsed()
    unchecked = 0
    in_intel_table = False
    for line in lines:
        if row := _ROW.match(line):
            _record(parsed, row)
            unchecked += 1
        elif residual := _RESIDUAL.match(line):
            unchecked = max(unchecked - 1, 0)
            if residual[1].lower() == "failed":
                parsed.reject(f"a residual check failed: {line}")
        elif _FAILED_COUNT.match(line) or line.lower().startswith("residual checks failed"):
            parsed.reject(line.rstrip(","))
        elif "residual(norm)" in line.lower():
            in_intel_table = True
        elif in_intel_table and (row := _INTEL_ROW.match(line)):
            _record(parsed, row)
            if row["check"].lower() != "pass":
                parsed.reject(f"a residual check failed: {line}")
    if not parsed.values:
        parsed.reject("no HPL results were found")
    if unchecked:
        parsed.reject("a result has no residual check that says PASSED")
    return parsed


def _record(parsed: Parsed, row: re.Match[str]) -> None:
    if parsed.record_highest("gflops", row["rate"], "Gflop/s"):
        parsed.record("time", row["time"], "s", "lower")
