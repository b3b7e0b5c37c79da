"""Ranges: one piece of work cut over many jobs, and which of its items a run has done."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Protocol, Self

from pydantic import BaseModel, BeforeValidator, Field

from airflow_hpc.model.base import Scalar, Spec, WrittenFloat
from airflow_hpc.model.params import single_value
from airflow_hpc.model.states import State

FIRST, COUNT = RANGE_VARIABLES = ("HPC_FIRST", "HPC_COUNT")
"""They are among a job's params. No param of the user's can have such a name."""
_MOST_ITEMS = 10**15  # Still exact in awk and JavaScript.


def _whole_number(value: object) -> int:
    if isinstance(value, WrittenFloat) and re.fullmatch(r"\d+\.\d{3}", value.text):
        raise ValueError(f"{value.text} is ambiguous. Write it without the dot.")
    number = single_value(value)
    if isinstance(number, str) and re.fullmatch(r"[0-9]{1,100}", number):
        return int(number)
    if isinstance(number, bool | str) or number != int(number):
        raise ValueError("expected a whole number, such as 5000, 5_000 or 5e3.")
    return int(number)


_ItemCount = Annotated[int, Field(ge=1, le=_MOST_ITEMS), BeforeValidator(_whole_number)]


class Ranges(Spec):
    items: _ItemCount = Field(description="How many items there are in all. They are numbered from 0.")
    per_job: _ItemCount = Field(description="How many items a job gets. The last job gets the rest.")

    def job_count(self, point: Mapping[str, Scalar]) -> int:
        """How many points `cut` makes."""
        return len(self._firsts(point))

    def cut(self, point: Mapping[str, Scalar]) -> list[dict[str, Scalar]]:
        """A copy of the point for each range of its items: all, unless it is a range already."""
        firsts = self._firsts(point)
        return [{**point, FIRST: first, COUNT: min(self.per_job, firsts.stop - first)} for first in firsts]

    def _firsts(self, point: Mapping[str, Scalar]) -> range:
        first = int(point.get(FIRST, 0))
        return range(first, first + int(point.get(COUNT, self.items)), self.per_job)


class Span(BaseModel):
    first: int
    count: int

    def __str__(self) -> str:
        return f"{self.first}-{self.first + self.count - 1}" if self.count > 1 else str(self.first)


class _Job(Protocol):
    params: dict[str, Scalar]
    repeat: int
    state: State


class Coverage(BaseModel):
    """The items of one sweep point and repeat. Each is in exactly one of the three lists."""

    params: dict[str, Scalar]
    repeat: int
    items: int
    done: list[Span] = []
    not_done: list[Span] = []
    left_out: list[Span] = []
    """No job of this run had them, because it reruns the failures of another."""
    step: str | None = None

    @classmethod
    def of(cls, jobs: Sequence[_Job], items: int, step: str | None) -> Self:
        coverage, end = cls(params=_point(jobs[0]), repeat=jobs[0].repeat, items=items, step=step), 0
        for job in sorted(jobs, key=lambda job: int(job.params[FIRST])):
            first, count = int(job.params[FIRST]), int(job.params[COUNT])
            _append(coverage.left_out, end, first - end)
            _append(coverage.done if job.state is State.SUCCEEDED else coverage.not_done, first, count)
            end = first + count
        _append(coverage.left_out, end, items - end)
        return coverage


def coverage_of(jobs: Iterable[_Job], items: int, step: str | None = None) -> list[Coverage]:
    """In the order of the jobs. A row that a sweep has twice does the work twice, and gets two."""
    pieces: dict[tuple[str, int], list[_Job]] = {}
    seen = Counter[tuple[str, Scalar]]()
    for job in jobs:
        point = json.dumps([_point(job), job.repeat], sort_keys=True)
        seen[point, job.params[FIRST]] += 1
        pieces.setdefault((point, seen[point, job.params[FIRST]]), []).append(job)
    return [Coverage.of(piece, items, step) for piece in pieces.values()]


def _point(job: _Job) -> dict[str, Scalar]:
    return {name: value for name, value in job.params.items() if name not in RANGE_VARIABLES}


def _append(spans: list[Span], first: int, count: int) -> None:
    if spans and spans[-1].first + spans[-1].count == first:
        spans[-1].count += count
    elif count:
        spans.append(Span(first=first, count=count))
