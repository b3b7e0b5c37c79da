"""The array that a script's own directive asks for. It runs as a sweep, with a job for each index."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import MAX_JOBS

_SPAN = re.compile(r"(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d{0,8}))?)?", re.ASCII)


@dataclass(frozen=True)
class ScriptArray:
    """The job array that a script's directive asks for."""

    variable: str
    """The one in which the scheduler gives a member its index."""
    indices: Sequence[int]
    throttle: int | None
    """How many members may run at a time."""
    place: str = field(compare=False)
    companions: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The other variables that a member gets, as shell words."""


def read_array(text: str, variable: str, place: str) -> ScriptArray:
    """Reads an array directive's value, such as `1-7:3,20%2`."""
    spans, throttled, throttle = text.partition("%")
    indices: set[int] = set()
    for span in map(_SPAN.fullmatch, spans.strip("[]").split(",")):
        members = range(int(span[1]), int(span[2] or span[1]) + 1, int(span[3] or 1)) if span else range(0)
        if not members or (throttled and not re.fullmatch(r"[0-9]{1,9}", throttle)):
            raise InputError(f"{place}: '{text}' is not an array. Write it like 0-99, 1-9:2 or 0-99%4.")
        indices.update(members[: MAX_JOBS + 1])
        if len(indices) > MAX_JOBS:
            raise InputError(f"{place}: the array is past the limit of {MAX_JOBS:,} jobs in a run.")
    return ScriptArray(variable, sorted(indices), int(throttle or 0) or None, place)


def write_array(indices: Sequence[int], throttle: int | None) -> str:
    """As a list of ranges. `indices` ascend."""
    spans: list[list[int]] = []
    for index in indices:
        if spans and spans[-1][-1] == index - 1:
            spans[-1][1:] = [index]
        else:
            spans.append([index])
    return ",".join("-".join(map(str, span)) for span in spans) + (f"%{throttle}" if throttle else "")
