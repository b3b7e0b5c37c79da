"""HPCG's report: `key=value` text from 3.1, YAML before it."""

import re
from collections.abc import Iterable

from airflow_hpc.benchmarks.parsers.base import Parsed

_VALUE = r"\s*(\S*(?: \d\S*)*)"
_RATING = re.compile(rf"HPCG result is VALID with a GFLOP/s rating of\s*[=:]?{_VALUE}", re.IGNORECASE)
_INVALID = re.compile(r"HPCG result is\W*INVALID|\bResult\s*[=:]\s*FAILED", re.IGNORECASE)
_BANDWIDTH = re.compile(rf"Raw Total B/W\s*[=:]{_VALUE}", re.IGNORECASE)


def parse(lines: Iterable[str]) -> Parsed:
    parsed = Parsed()
    is_rated = False
    for line in map(str.strip, lines):
        if rating := _RATING.search(line):
            parsed.record("gflops", rating[1], "GFLOP/s", "higher")
            is_rated = True
        elif bandwidth := _BANDWIDTH.search(line):
            parsed.record("bandwidth", bandwidth[1], "GB/s", "higher")
        elif _INVALID.search(line):
            parsed.reject(line)
    if not is_rated and not parsed.problems:
        parsed.reject("no HPCG rating was found. HPCG writes it to a file named HPCG-Benchmark*, not to stdout")
    elif is_rated:
        parsed.reject_if_empty("no HPCG results were found")
    return parsed
