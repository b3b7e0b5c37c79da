"""The larger requests that a job makes when it is tried again. They are planned with the run, as further variants."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from airflow_hpc.config.experiments import Definition
from airflow_hpc.model.experiment import MAX_JOBS
from airflow_hpc.model.resources import MAX_WALLTIME_S, Resources
from airflow_hpc.model.rules.usage import amounts
from airflow_hpc.model.run_policy import GROWS, Retry
from airflow_hpc.model.states import Reason
from airflow_hpc.schedulers.base import Request, times

_MOST = {"memory": 2**50, "walltime": MAX_WALLTIME_S}
Scale = Callable[[Sequence[str], float, float], list[str]]


@dataclass(frozen=True)
class Room:
    """One cluster's way to multiply what directives ask for, and the worker that its jobs have to fit."""

    scale: Scale
    worker: Resources


@dataclass
class Size:
    """One variant."""

    origin: int
    """The variant that its jobs have begun with."""
    requests: list[Request]
    """For each cluster."""
    larger: dict[str, int] = field(default_factory=dict)
    """The variant that follows, by the reason for which an attempt has ended."""


def all_sizes(definition: Definition, first: Sequence[Sequence[Request]], rooms: Sequence[Room]) -> list[Size]:
    """Those of `first` keep their numbers."""
    retry = definition.experiment.retry
    sizes = [Size(number, list(requests)) for number, requests in enumerate(first)]
    numbers = {(number, (0, 0)): number for number in range(len(first))} if retry.grow else {}
    pending = list(numbers)
    for origin, counts in pending:
        size = sizes[numbers[origin, counts]]
        for reason, more in zip(GROWS, ((counts[0] + 1, counts[1]), (counts[0], counts[1] + 1)), strict=True):
            if reason not in retry.reasons or sum(more) > _most_retries(definition, reason):
                continue
            requests = [_grown(*each, retry, more) for each in zip(first[origin], rooms, strict=True)]
            if requests == size.requests:
                continue
            if (origin, more) not in numbers:
                numbers[origin, more] = len(sizes)
                sizes.append(Size(origin, requests))
                pending.append((origin, more))
            size.larger[reason] = numbers[origin, more]
        if len(sizes) > MAX_JOBS:
            why = f"that makes over {MAX_JOBS:,} different requests. Give fewer attempts, or a lower up_to."
            raise definition.error(("retry", "grow"), why)
    return sizes


def _most_retries(definition: Definition, reason: Reason) -> int:
    """Each segment has its own retries, and keeps the size of the last. Only `up_to` makes that safe to follow."""
    retry, checkpoint = definition.experiment.retry, definition.experiment.checkpoint
    goes_on = reason is Reason.OUT_OF_MEMORY and retry.up_to.memory
    return (retry.attempts - 1) * (checkpoint.segments if checkpoint and goes_on else 1)


def _asked(request: Request, name: str) -> float | None:
    asked: float | None = getattr((request.share or request).resources, name)
    return asked or (request.largest_memory if name == "memory" else None)


def _grown(request: Request, room: Room, retry: Retry, counts: tuple[int, int]) -> Request:
    factors = {}
    for name, count in zip(GROWS.values(), counts, strict=True):
        most = min(filter(None, (getattr(retry.up_to, name), getattr(room.worker, name), _MOST[name])))
        asked = _asked(request, name)
        factors[name] = max(1, min((retry.grow or 1) ** count, most / asked)) if asked else 1

    def larger(resources: Resources) -> Resources:
        given = {name: figure for name in factors if factors[name] > 1 and (figure := getattr(resources, name))}
        return resources.model_copy(update={name: times(given[name], factors[name]) for name in given})

    return replace(
        request,
        directives=room.scale(request.directives, factors["memory"], factors["walltime"]),
        resources=larger(request.resources),
        share=request.share and replace(request.share, resources=larger(request.share.resources)),
    )


def warnings_about_growth(definition: Definition, request: Request) -> Iterator[str]:
    retry = definition.experiment.retry
    for reason, name in GROWS.items() if retry.grow else ():
        is_meant = reason in retry.on or getattr(retry.up_to, name)
        if is_meant and not _asked(request, name):
            why = f"the job asks for no {name} that could be multiplied. Give it under resources."
            yield str(definition.error(("retry", "grow"), why))


def warnings_about_worker(definition: Definition, worker: Resources, has_grown: bool) -> Iterator[str]:
    given = definition.experiment.workers.resources
    walltime = round(worker.walltime) if worker.walltime and not given.walltime else None
    if has_grown and (asked := amounts(walltime, None if given.memory else worker.memory)):
        why = f"each worker asks for {asked} from the start, so that a job has room to grow. Give workers.resources."
        yield str(definition.error(("retry", "grow"), why))
