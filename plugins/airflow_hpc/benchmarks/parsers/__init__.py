"""The built-in parsers. Each takes an output's lines, and gives its figures and what makes it invalid."""

import re
from collections.abc import Callable, Iterable
from typing import BinaryIO

from airflow_hpc.benchmarks.parsers import hpcg, hpl, imb, ior, osu, stream
from airflow_hpc.benchmarks.parsers.base import Parsed
from airflow_hpc.benchmarks.text import read_lines

PARSERS: dict[str, Callable[[Iterable[str]], Parsed]] = {
    "stream": stream.parse,
    "hpl": hpl.parse,
    "hpcg": hpcg.parse,
    "osu": osu.parse,
    "imb": imb.parse,
    "ior": ior.parse,
}

# What `srun --label`, `mpirun --tag-output` and `mpiexec -prepend-rank` put before each line.
_RANK_LABEL = re.compile(r"\A(?:\s*\d+: |\[\d+,\d+\]<std(?:out|err)>:|\[\d+\] )")
_MAY_BE_CUT = re.compile(r"(?<![\d.])\d+(?:\.\d?)?\Z")


def parse_output(parser: str, output: BinaryIO) -> Parsed:
    return PARSERS[parser](map(_tidy, read_lines(output)))


def _tidy(line: str) -> str:
    """The indentation stays, since it tells columns apart. A figure that the output's end cuts short is spoilt."""
    if not line.endswith("\n") and _MAY_BE_CUT.search(line[-40:]):
        line += "…"
    return _RANK_LABEL.sub("", line).rstrip()
