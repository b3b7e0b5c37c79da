"""Which waiting jobs and workers go now: what the rules of admission need to know, read from the ledger."""

import math
from collections import Counter
from collections.abc import Sequence

from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.ledger.tracked import Jobs, Taken, Workers
from airflow_hpc.ledger.unreadable import UnreadableError, need_readable
from airflow_hpc.model.aside import Step
from airflow_hpc.model.base import as_text
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.job_set import Placement, origin_of
from airflow_hpc.model.rules.admission import Line, Slots, admit
from airflow_hpc.model.rules.allocating import Submit, allocate
from airflow_hpc.model.states import LIVE_STATES


def admitted(cycle: CycleContext, set_ids: Sequence[str]) -> list[Submit]:
    in_line = cycle.ledger.tracked.sets_in_line(set_ids)
    with cycle.aside.around(Step.SUBMITTING, *in_line):
        return _admitted(cycle, [set_id for set_id in set_ids if set_id in in_line]) if in_line else []
    return []


def _admitted(cycle: CycleContext, set_ids: Sequence[str]) -> list[Submit]:
    limits, dialect, now = cycle.backend.cluster.limits, cycle.backend.dialect, cycle.ledger.now()
    submitted = cycle.ledger.tracked.slots_taken(cycle.name)
    taken = [(set_id, _queue_of(cycle, set_id, variant), state, count) for set_id, variant, state, count in submitted]
    slots = Slots(limits, taken, cycle.lease.pace, now)
    if slots.room() <= 0 or slots.commands() <= 0:
        return []
    lines = [_line(cycle, cycle.placements[set_id], slots, submitted) for set_id in set_ids]
    array_size = (limits.max_array_size or dialect.max_array_size) if dialect.index_expression else 1
    return [
        allocate(
            group, cycle.placements[group[0].set_id], _is_array(cycle, group), cycle.clock, now, dialect.first_index
        )
        for group in admit(lines, slots, array_size, dialect.even_arrays)
    ]


def _is_array(cycle: CycleContext, group: Sequence[Tracked]) -> bool:
    """Even one member of a script's own array is an array, where the scheduler has arrays of one."""
    set_id, dialect = group[0].set_id, cycle.backend.dialect
    is_own = cycle.placements[set_id].variants[group[0].variant].index_variable is not None
    has_arrays_of_one = dialect.index_expression is not None and not dialect.even_arrays
    return len(group) > 1 or (is_own and has_arrays_of_one and cycle.sets[set_id].policy.submit_as == "array")


def _queue_of(cycle: CycleContext, set_id: str, variant: int) -> str | None:
    place = cycle.placements.get(set_id)
    if place and variant < len(place.variants):
        return place.variants[variant].queue
    # Its placement is unreadable, and its jobs keep their slots all the same.
    live = cycle.ledger.tracked.of_set(set_id, LIVE_STATES) if place else []
    return next((job.attempt.queue for job in live if job.variant == variant and job.token), None)


def _line(cycle: CycleContext, placement: Placement, slots: Slots, submitted: Sequence[Taken]) -> Line:
    job_set, ledger = cycle.sets[placement.set_id], cycle.ledger
    way = job_set.policy.submit_as
    room = slots.room() if way == "array" else min(slots.room(), slots.commands())
    if placement.blocked_until:
        room = int(ledger.now() >= placement.blocked_until)
    full = {queue for queue in slots.limits.queues if min(slots.room(queue), slots.commands(queue)) <= 0}
    counts: Counter[int] = Counter()
    for set_id, number, _, count in submitted:
        counts[origin_of(placement.variants, number)] += count * (set_id == job_set.id)
    shut_out = [
        number
        for number, variant in enumerate(placement.variants)
        if variant.queue in full or counts[origin_of(placement.variants, number)] >= (variant.throttle or math.inf)
    ]
    among = ledger.workers if way == "packed" else ledger.jobs
    waiting = next_in_line(cycle, placement, among, room, shut_out) if room else []
    return Line(job_set, placement.variants, waiting, counts)


def next_in_line(
    cycle: CycleContext, placement: Placement, among: Jobs | Workers, room: int, shut_out: Sequence[int] = ()
) -> list[Tracked]:
    """Those that are set aside hold up no other."""
    aside, sound = cycle.aside, list[Tracked]()
    left_out, reach = aside.left_out(Step.SUBMITTING), room + len(aside.jobs_in(placement.set_id))
    # A checkpoint is on one cluster.
    only_on = placement.cluster if cycle.sets[placement.set_id].policy.checkpoint else None
    for job in among.waiting(placement.set_id, reach, shut_out, only_on):
        if job.id not in left_out:
            with aside.around(Step.SUBMITTING, job):
                _check(job, placement)
                sound.append(job)
    return sound[:room]


def _check(job: Tracked, placement: Placement) -> None:
    need_readable([job])
    if job.variant >= len(placement.variants):
        raise UnreadableError(f"the ledger has no variant {job.variant} of its script")
    for name, value in job.params.items() if isinstance(job, Job) else ():
        # What cannot be written as a variable would fail the whole round of submits.
        f"{name}={as_text(value)}".encode(errors="surrogateescape")
