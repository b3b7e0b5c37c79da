"""HPCG's report: `key=value` text from 3.1, YAML before it."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.parsers.base import Parsed

_RATING = re.compile(r"HPCG result is VALID with a GFLOP/s rating of\s*[=:]?\s*(\S+)", re.IGNORECASE)
_INVALID = re.compile(r"HPCG result is\W*INVALID|\bResult\s*[=:]\s*FAILED", re.IGNORECASE)
_BANDWIDTH = re.compile(r"Raw Total B/W\s*[=:]\s*(\S+)", re.IGNORECASE)


def parse(lines: Iterable[str]) -> Parsed:
    parsed = Parsed()
    for line in lines:
        if rating := _RATING.search(line):
            parsed.record("gflops", rating[1], "GFLOP/s", "higher")
        elif bandwidth := _BANDWIDTH.search(line):
            parsed.record("bandwidth", bandwidth[1], "GB/s", "higher")
        elif _INVALID.search(line):
            parsed.reject(line)
    if "gflops" not in parsed.values and not parsed.problems:
        parsed.reject("no HPCG rating was found. HPCG writes it to a file named HPCG-Benchmark*, not to stdout")
    return parsed
