"""Which waiting jobs get a slot now: by priority, then to the run that has the fewest."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from airflow_hpc.model.cluster import Limits, QueueLimits
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet, Variant, origin_of
from airflow_hpc.model.rules.allocating import index_of
from airflow_hpc.model.states import STARTED_STATES, State

CLUSTER = ""
"""Stands for the whole cluster where counts are kept by queue."""


@dataclass
class Pace:
    """What has been submitted lately, by queue. It is kept with the cluster's lease."""

    submits: dict[str, int]
    """Submit commands since the last regular poll."""
    submitted_at: dict[str, float]


@dataclass(frozen=True)
class Line:
    """One set's waiting jobs, or its waiting workers, in order."""

    job_set: JobSet
    variants: Sequence[Variant]
    jobs: Sequence[Tracked]
    submitted: Mapping[int, int] = field(default_factory=dict)
    """By the variant that they began with: how many of the set's jobs the scheduler has now."""


class Slots:
    """The room that a cluster and each of its queues have left."""

    def __init__(
        self, limits: Limits, taken: Iterable[tuple[str, str | None, State, int]], pace: Pace, now: float
    ) -> None:
        self.limits, self._pace, self._now = limits, pace, now
        self._limits: Mapping[str, Limits | QueueLimits] = {**limits.queues, CLUSTER: limits}
        self._resting = {
            scope
            for scope, own in self._limits.items()
            if now - pace.submitted_at.get(scope, -math.inf) < own.submit_interval
        }
        self._active: Counter[str] = Counter()
        self._queued: Counter[str] = Counter()
        self.by_set: Counter[str] = Counter()
        for set_id, queue, state, count in taken:
            self.by_set[set_id] += count
            for scope in self._scopes(queue):
                self._active[scope] += count
                self._queued[scope] += count * (state not in STARTED_STATES)

    def _scopes(self, queue: str | None) -> list[str]:
        return [CLUSTER, queue] if queue and queue in self._limits else [CLUSTER]

    def room(self, queue: str | None = None) -> int:
        """For jobs."""
        return min(
            limit - used[scope]
            for scope in self._scopes(queue)
            for limit, used in (
                (self._limits[scope].max_active, self._active),
                (self._limits[scope].max_queued, self._queued),
            )
            if limit
        )

    def commands(self, queue: str | None = None) -> int:
        """For submit commands. An array takes one."""
        scopes = self._scopes(queue)
        if self._resting.intersection(scopes):
            return 0
        return min(
            limit - self._pace.submits.get(scope, 0)
            for scope in scopes
            if (limit := self._limits[scope].submits_per_cycle)
        )

    def take(self, set_id: str, queue: str | None, new_command: bool) -> bool:
        if self.room(queue) <= 0 or (new_command and self.commands(queue) <= 0):
            return False
        self.by_set[set_id] += 1
        for scope in self._scopes(queue):
            self._active[scope] += 1
            self._queued[scope] += 1
            self._pace.submits[scope] = self._pace.submits.get(scope, 0) + new_command
            self._pace.submitted_at[scope] = self._now
        return True


def admit(lines: Sequence[Line], slots: Slots, array_size: int, even_arrays: bool = False) -> list[list[Tracked]]:
    """Groups of jobs, one for each submit command. No array is larger than `array_size`."""
    groups: list[list[Tracked]] = []
    open_arrays: dict[tuple[str, int], list[Tracked]] = {}
    admitted: Counter[tuple[str, int]] = Counter()

    def rank(number: int, position: int) -> tuple[int, int, float, int, int]:
        job_set = lines[number].job_set
        return -job_set.policy.priority, slots.by_set[job_set.id], job_set.created_at, number, position

    heap = [rank(number, 0) for number, line in enumerate(lines) if line.jobs]
    heapq.heapify(heap)
    while heap and slots.room() > 0:
        *_, number, position = heapq.heappop(heap)
        line = lines[number]
        job = line.jobs[position]
        key, variant = (job.set_id, job.variant), line.variants[job.variant]
        array = open_arrays.get(key, [])
        joins = 0 < len(array) < array_size and (not even_arrays or _keeps_step([*array[:2], array[-1], job], variant))
        origin = origin_of(line.variants, job.variant)
        others = line.submitted.get(origin, 0) + admitted[job.set_id, origin]
        # The scheduler keeps the throttle within one array, and knows nothing of the jobs beside it.
        is_throttled = variant.throttle and others >= variant.throttle and not (joins and others == len(array))
        if not is_throttled and slots.take(job.set_id, variant.queue, new_command=not joins):
            admitted[job.set_id, origin] += 1
            if joins:
                array.append(job)
            else:
                groups.append([job])
                if line.job_set.policy.submit_as == "array":
                    open_arrays[key] = groups[-1]
        if position + 1 < len(line.jobs):
            heapq.heappush(heap, rank(number, position + 1))
    return groups


def _keeps_step(jobs: Sequence[Tracked], variant: Variant) -> bool:
    """`jobs` are an array's first two and its last, and then the one that would join it."""
    if not variant.index_variable or len(jobs) < 4:
        return True
    first, second, last, new = (index_of(job, variant, 0) for job in jobs)
    return new - last == second - first
