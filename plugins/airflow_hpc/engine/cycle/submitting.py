"""Submitting what the limits admit, and settling the receipts."""

from asyncio import to_thread
from collections.abc import Mapping, Sequence

from airflow_hpc.backends.base import Submission
from airflow_hpc.engine.cycle import act
from airflow_hpc.engine.cycle.admission import admitted
from airflow_hpc.engine.cycle.advance import advance
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.cycle.observe import receipt_for
from airflow_hpc.model.aside import Step
from airflow_hpc.model.evidence import Answer, Evidence, Markers, Receipt
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import Placement
from airflow_hpc.model.rules.allocating import Submit, put_back

_LEAST_PAUSE_WHEN_BLOCKED_S = 2
_WENT_THROUGH = (Answer.ACCEPTED, Answer.REJECTED, Answer.DOUBTFUL)


def _staged(cycle: CycleContext) -> list[Placement]:
    left_out = cycle.aside.left_out(Step.SUBMITTING)
    return [place for place in cycle.placements.values() if place.staged and place.set_id not in left_out]


async def submit_admitted(cycle: CycleContext) -> None:
    for set_ids in cycle.aside.turns([placement.set_id for placement in _staged(cycle)]):
        while wanted := await to_thread(admitted, cycle, set_ids):
            # A set that the scheduler has turned away tries with one job, and only then with the rest.
            was_probe = any(cycle.placements[one.allocation.set_id].blocked_until for one in wanted)
            if not await _submit(cycle, wanted) or not was_probe or cycle.backend.cluster.limits.submit_interval:
                break


async def _submit(cycle: CycleContext, wanted: Sequence[Submit]) -> bool:
    """After a fault the jobs stay `submitting`, and the next poll settles them as it would after a crash."""
    set_ids = {one.allocation.set_id for one in wanted}
    with cycle.aside.around(Step.SUBMITTING, *set_ids):
        submissions, receipts = await act.submit(cycle, wanted)
        await _settle(cycle, submissions, receipts)
        await to_thread(_note_blocks, cycle, submissions, receipts)
        cycle.aside.worked(Step.SUBMITTING, set_ids)
        return bool(submissions)
    return False


async def _settle(cycle: CycleContext, submissions: Sequence[Submission], receipts: Mapping[str, Receipt]) -> None:
    async def take_receipts(jobs: Sequence[Tracked]) -> list[Tracked]:
        own = (receipt_for(cycle.backend.dialect, job.attempt, receipts[job.attempt.allocation or ""]) for job in jobs)
        return await advance(cycle, jobs, [Evidence(Markers(), asked=False, receipt=receipt) for receipt in own])

    await cycle.aside.each([job for one in submissions if one.token in receipts for job in one.members], take_receipts)
    why = [receipt.why_it_waits for receipt in receipts.values() if receipt.why_it_waits][-1:]
    untried = [job for one in submissions if one.token not in receipts for job in one.members]
    await to_thread(cycle.record, [put_back(job, cycle.clock, *why) for job in untried])


def _note_blocks(cycle: CycleContext, submissions: Sequence[Submission], receipts: Mapping[str, Receipt]) -> None:
    through = {token for token, receipt in receipts.items() if receipt.answer in _WENT_THROUGH}
    blocked = {one.job_set.id for one in submissions if one.token not in through}
    until = cycle.ledger.now() + max(cycle.backend.cluster.poll_interval, _LEAST_PAUSE_WHEN_BLOCKED_S)
    for set_id in {one.job_set.id for one in submissions}:
        placement = cycle.placements[set_id]
        if set_id in blocked or placement.blocked_until:
            placement.blocked_until = until if set_id in blocked else None
            cycle.ledger.sets.update_placement(placement, "blocked_until")
