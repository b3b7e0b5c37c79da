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


def parse_output(parser: str, output: BinaryIO) -> Parsed:
    return PARSERS[parser](_RANK_LABEL.sub("", line).strip() for line in read_lines(output))
