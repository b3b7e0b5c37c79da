"""How many workers a pool should have, and of what size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from airflow_hpc.model.job import Worker
from airflow_hpc.model.pilot import LeastSize, Pilot
from airflow_hpc.model.shape import MEGABYTE, FreeNode, Shape
from airflow_hpc.model.states import STARTED_STATES, State

_LONGEST_LEAD_S = 900
"""How long before its walltime a worker is replaced. With no job about, only the reaper's passes can see to that."""


class Demand(NamedTuple):
    shape: Shape
    waiting: int
    running: int


class Hand(NamedTuple):
    """A live worker, as the pool sees it."""

    worker: Worker
    shape: Shape
    is_outdated: bool = False
    """The pilot's request has changed since."""

    @property
    def has_started(self) -> bool:
        return self.worker.state in STARTED_STATES

    def time_left(self, now: float) -> float:
        """By its heartbeat, so that its node's clock does not count."""
        attempt = self.worker.attempt
        used = (attempt.walltime_s or 0) + now - attempt.heartbeat_at if attempt.heartbeat_at else 0
        return self.shape.walltime_s - used if self.shape.walltime_s else math.inf

    def is_expiring(self, now: float) -> bool:
        return self.time_left(now) < min(self.shape.walltime_s / 4, _LONGEST_LEAD_S)


@dataclass(frozen=True)
class Scaling:
    add: int = 0
    dismiss: Sequence[Worker] = ()
    """They have not started."""
    keep: Sequence[Worker] = ()
    drain: Sequence[Worker] = ()
    keeps_all: bool = False
    """The pool is short of its `min`. A worker that starts before the next look must not leave for being idle."""


def scale(hands: Sequence[Hand], demand: Sequence[Demand], full: Shape, pilot: Pilot, now: float) -> Scaling:
    """`hands` are oldest first. `full` is the shape of a worker that is not made smaller."""
    useful = [h for h in hands if h.worker.request is None and h.worker.state is not State.FINISHING]
    waiting = [one.shape for one in demand if one.waiting]
    unwanted = _unwanted(useful, waiting, pilot)
    staying = [hand for hand in useful if hand not in unwanted]
    lasting = [hand for hand in staying if not hand.is_expiring(now)]
    queued = [hand for hand in staying if not hand.has_started]

    short = pilot.min - len(lasting)
    if waiting:
        needed = sum((one.waiting + one.running) / max(one.shape.copies_in(full), 1) for one in demand)
        short = max(short, math.ceil(needed - sum(hand.shape.cores for hand in lasting) / full.cores - 1e-9))
        if not all(any(_can_take(hand, shape, now) for hand in staying) for shape in waiting):
            short = max(short, 1)
    elif short < 0 and (pilot.idle_timeout or not demand):
        # One that would leave as soon as it began costs nothing, and can still replace a worker that dies.
        unwanted += queued[short:]
    warm = sorted((hand for hand in staying if hand.has_started), key=lambda hand: hand.is_expiring(now))
    return Scaling(
        add=max(0, min(short, pilot.max - len(hands), pilot.backlog - len(queued))),
        dismiss=[hand.worker for hand in unwanted if not hand.has_started],
        keep=[hand.worker for hand in warm[: pilot.min]],
        drain=[hand.worker for hand in unwanted if hand.has_started],
        keeps_all=sum(hand.has_started for hand in lasting) < pilot.min,
    )


def _can_take(hand: Hand, shape: Shape, now: float) -> bool:
    return not shape.lack_in(hand.shape) and shape.walltime_s <= hand.time_left(now)


def _unwanted(hands: Sequence[Hand], waiting: Sequence[Shape], pilot: Pilot) -> list[Hand]:
    current = sorted((hand for hand in hands if not hand.is_outdated), key=lambda hand: hand.has_started)
    excess = len(current) - pilot.max
    # A pool that is full of small workers gives one up for a job that needs a larger one.
    if excess == 0 and any(all(shape.lack_in(hand.shape) for hand in current) for shape in waiting):
        excess = 1
    return [hand for hand in hands if hand.is_outdated] + current[: max(excess, 0)]


def fit(full: Shape, least: LeastSize, waiting: Sequence[Shape], free: Sequence[FreeNode]) -> Shape:
    """The largest worker that could start now, and run any waiting job. If there is none, it queues at full size."""
    least_nodes = max([least.nodes or full.nodes, *(shape.nodes for shape in waiting)])
    least_cpus = max([least.cpus or full.cpus, *(shape.inside(full).cpus for shape in waiting)])
    cpus = [
        min(node.cpus, full.cpus)
        for node in free
        if node.gpus >= full.gpus and (node.memory_bytes is None or node.memory_bytes >= full.memory_mb * MEGABYTE)
    ]
    usable = sorted((count for count in cpus if count >= least_cpus), reverse=True)[: full.nodes]
    choices = [replace(full, nodes=n, cpus=count) for n, count in enumerate(usable, 1) if n >= least_nodes]
    return max(choices, key=lambda shape: shape.cores, default=full)
