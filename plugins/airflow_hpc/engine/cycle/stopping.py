"""Cancels that a run itself calls for, and what follows at once when it has ended."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress

from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.model.aside import Step
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules.requests import dismiss
from airflow_hpc.model.states import LIVE_STATES, Reason, State


def stop_failed_runs(cycle: CycleContext) -> None:
    left_out = cycle.aside.left_out(Step.SCALING)
    sets = [s for s in cycle.sets.values() if s.policy.stop_on_failure and s.id not in left_out]
    counts = cycle.ledger.jobs.counts([job_set.id for job_set in sets]) if sets else {}
    for job_set in sets:
        with cycle.aside.around(Step.SCALING, job_set.id):
            if not job_set.tolerates(counts[job_set.id][State.FAILED]):
                live = cycle.ledger.tracked.of_set(job_set.id, LIVE_STATES)
                dismiss_all(cycle, live, "another job of the run failed")


async def remove_secrets(cycle: CycleContext) -> None:
    """Collecting does so too, which covers a crash here."""
    holding = [place.set_id for place in cycle.placements.values() if place.mask_key and place.staged]
    for set_id in await to_thread(cycle.ledger.tracked.ended_sets, holding) if holding else ():
        with suppress(ClusterError):
            await cycle.backend.remove_secrets(cycle.directories[set_id])


def dismiss_all(cycle: CycleContext, jobs: Sequence[Tracked], why: str, reason: Reason = Reason.USER) -> None:
    decisions = [dismiss(job, why, reason, cycle.clock, cycle.ledger.now()) for job in jobs]
    if any(decision.changes for decision in decisions):
        cycle.record(decisions)
        cycle.ledger.leases.set(cycle.name, nudged=True)
