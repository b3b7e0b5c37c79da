"""The one place where a rule's effects reach the cluster."""

from asyncio import to_thread
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from airflow_hpc.backends.base import Submission, by_directory
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.model.board import Board
from airflow_hpc.model.evidence import Markers, Receipt, Status
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import Placement
from airflow_hpc.model.rules.allocating import Submit, put_back
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.effects import CancelStray, Fence, FenceRestart, Order
from airflow_hpc.model.rules.requests import note_sent

DecideAgain = Callable[[Tracked, Markers], Decision]
F = TypeVar("F", Fence, FenceRestart)


async def carry_out(cycle: CycleContext, decisions: list[Decision], decide_again: DecideAgain) -> list[Decision]:
    """Returns those that were recorded. A job that changed in the meantime is left for the next poll."""
    fenced = await _fence(cycle, decisions, Fence)
    decisions = [decide_again(d.before, fenced[d]) if d in fenced else d for d in decisions]

    # An ending that a restart has overtaken is dropped. A claim that nobody can write must not keep a job from ending.
    restarts = await _fence(cycle, decisions, FenceRestart)
    begun = {decision for decision, found in restarts.items() if found.claim and not found.claim.fenced}
    recorded = await to_thread(cycle.record, [decision for decision in decisions if decision not in begun])

    acting = [decision for decision in recorded if decision.effects]
    if strays := [effect.batch_id for d in acting for effect in d.effects if isinstance(effect, CancelStray)]:
        await cycle.backend.cancel_batch_jobs(strays)
    await tell(cycle, [(d.after, [effect for effect in d.effects if isinstance(effect, Order)]) for d in acting])
    return recorded


async def _fence(cycle: CycleContext, decisions: Sequence[Decision], kind: type[F]) -> dict[Decision, Markers]:
    tokens = {d: effect.token for d in decisions for effect in d.effects if isinstance(effect, kind)}
    if not tokens:
        return {}
    await cycle.check_lease()
    pairs = ((decision.before.set_id, token) for decision, token in tokens.items())
    markers = await cycle.backend.fence(by_directory(pairs, cycle.directories))
    return {decision: markers[token] for decision, token in tokens.items() if token in markers}


async def tell(cycle: CycleContext, orders: Sequence[tuple[Tracked, Sequence[Order]]]) -> None:
    if not (orders := [(job, own) for job, own in orders if own]):
        return
    await cycle.check_lease()
    complaints = await cycle.backend.tell([order for _, own in orders for order in own], cycle.directories)
    now = cycle.ledger.now()
    sent = [note_sent(job, next(filter(None, map(complaints.get, own)), None), cycle.clock, now) for job, own in orders]
    await to_thread(cycle.record, sent)


async def cancel_strays(cycle: CycleContext, strays: Sequence[tuple[str, Status]]) -> None:
    await to_thread(cycle.ledger.leases.renew, cycle.lease, sweep_wanted=False)
    complaint = await cycle.backend.cancel_batch_jobs([status.batch_id for _, status in strays]) if strays else None
    for set_id, status in strays:
        why = f"cancelling batch job {status.batch_id}, which has our token and is no job's attempt"
        why += f". The scheduler said: {complaint}" if complaint else ""
        await to_thread(cycle.ledger.events.add, set_id, cycle.name, why, cycle.engine.actor, "stray")


async def fence_workers(cycle: CycleContext, workers: Sequence[Tracked]) -> Mapping[str, Markers]:
    """By token. One that has won its claim may be running jobs, whatever the last poll said."""
    if not (tokens := by_directory(((worker.set_id, worker.token) for worker in workers), cycle.directories)):
        return {}
    await cycle.check_lease()
    return await cycle.backend.fence(tokens)


async def offer(cycle: CycleContext, placement: Placement, decisions: Sequence[Decision]) -> list[Tracked]:
    """Returns the jobs that the next board may name. The folder of one that is not recorded is never used."""
    await cycle.backend.offer(placement.directory or "", [decision.after for decision in decisions])
    return [decision.after for decision in await to_thread(cycle.record, decisions)]


async def post(cycle: CycleContext, board: Board) -> Mapping[str, str]:
    await cycle.check_lease()
    return await cycle.backend.post(board)


async def submit(cycle: CycleContext, wanted: Sequence[Submit]) -> tuple[list[Submission], Mapping[str, Receipt]]:
    """The intent is in the ledger before any command runs. What was not tried has no receipt."""
    submissions = await to_thread(_record_intent, cycle, wanted)
    return submissions, await cycle.backend.submit(submissions)


def _record_intent(cycle: CycleContext, wanted: Sequence[Submit]) -> list[Submission]:
    recorded = set(cycle.record([d for one in wanted for d in one.decisions], [one.allocation for one in wanted]))
    submissions = []
    for one in wanted:
        members = [decision.after for decision in one.decisions if decision in recorded]
        if len(members) < len(one.decisions):
            cycle.record([put_back(member, cycle.clock) for member in members])
            continue
        place = cycle.placements[one.allocation.set_id]
        variant = place.variants[one.allocation.variant]
        submissions.append(
            Submission(one.allocation, cycle.sets[place.set_id], place.directory or "", variant, members)
        )
    return submissions
