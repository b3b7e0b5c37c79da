"""Giving admitted jobs their tokens and an allocation. That intent is recorded before any command runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_hpc.model.allocation import Allocation, Cargo
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.job_set import Placement, Variant
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.shape import Shape
from airflow_hpc.model.states import State
from airflow_hpc.model.tokens import new_token


@dataclass(frozen=True)
class Submit:
    """The effect that hands an allocation to the scheduler, if all of its decisions are recorded."""

    allocation: Allocation
    decisions: Sequence[Decision]


def allocate(
    group: Sequence[Tracked], placement: Placement, as_array: bool, clock: float, now: float, first_index: int
) -> Submit:
    decisions = [_reserve(tracked, placement, clock, now) for tracked in group]
    for decision in decisions:
        decision.move(State.SUBMITTING, f"submitting to {placement.cluster}")
    first = decisions[0].after
    variant = placement.variants[first.variant]
    indices = [index_of(one, variant, n) for n, one in enumerate(group, first_index)] if as_array else []
    cargo = Cargo.ARRAY if as_array else Cargo.JOB if isinstance(first, Job) else Cargo.WORKER
    token = new_token() if as_array else first.token or ""
    for position, decision in enumerate(decisions):
        decision.attempt.allocation, decision.attempt.array_index = token, indices[position] if as_array else None
    return Submit(Allocation(token, first.set_id, placement.cluster, first.variant, cargo, indices), decisions)


def index_of(member: Tracked, variant: Variant, position: int) -> int:
    """A script's own array keeps the script's indices."""
    variable = variant.index_variable
    return int(member.params[variable]) if variable and isinstance(member, Job) else position


def put_on_offer(waiting: Tracked, placement: Placement, worker: Shape, clock: float, now: float) -> Decision:
    """No worker learns of its token before this is recorded, so there is no step between."""
    decision, variant = _reserve(waiting, placement, clock, now), placement.variants[waiting.variant]
    if variant.exclusive:
        decision.attempt.cpus = variant.shape.inside(worker).cores
    decision.move(
        State.QUEUED, f"offered to the pilot {placement.pilot}" if placement.pilot else "offered to the workers"
    )
    return decision


def _reserve(waiting: Tracked, placement: Placement, clock: float, now: float) -> Decision:
    decision, variant = Decision(waiting, clock), placement.variants[waiting.variant]
    attempt = decision.attempt
    decision.after.cluster, attempt.token, attempt.submitted_at = placement.cluster, new_token(), now
    attempt.queue, attempt.account, attempt.walltime_limit_s = variant.queue, variant.account, variant.walltime_s
    attempt.nodes, attempt.cpus, attempt.memory_limit_bytes = variant.nodes, variant.cpus, variant.memory_bytes
    return decision


def put_back(reserved: Tracked, clock: float, why: str = "its turn did not come") -> Decision:
    """For one whose token no command has seen."""
    decision = Decision(reserved, clock)
    decision.back_to_waiting(why)
    return decision
