"""From evidence to decisions, which are then carried out."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import replace

from airflow_hpc.backends.base import Observation
from airflow_hpc.engine.cycle import act
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.cycle.observe import evidence_for
from airflow_hpc.model.evidence import Evidence, Markers
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules.decide import decide, waits_as_before
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.requests import RESEND_CANCEL_AFTER_S, orders_for
from airflow_hpc.model.states import Action


async def advance(
    cycle: CycleContext, jobs: Sequence[Tracked], evidence: Sequence[Evidence], deadlines_apply: bool = False
) -> list[Tracked]:
    """Returns the jobs as they now stand."""
    contexts = cycle.for_rules({job.set_id for job in jobs}, deadlines_apply)
    seen = {job.id: found for job, found in zip(jobs, evidence, strict=True)}

    def decide_again(job: Tracked, markers: Markers) -> Decision:
        # If a wrapper won the claim, it may have started after the status was read.
        asked = seen[job.id].asked and bool(markers.claim and markers.claim.fenced)
        fresh = replace(seen[job.id], markers=markers, asked=asked)
        cycle.backend.dialect.interpret([job.attempt], [fresh])
        fresh.forgotten |= seen[job.id].forgotten  # That may have been learnt from another member of its array.
        return decide(job, fresh, contexts[job.set_id])

    # Most decisions are to do nothing. Kept, they would set off a garbage collection that stops the loop.
    cases = ((job, found, contexts[job.set_id]) for job, found in zip(jobs, evidence, strict=True))
    made = (decide(*case) for case in cases if not waits_as_before(*case))
    decisions = await to_thread(lambda: [decision for decision in made if decision.matters])
    standing = {decision.after.id: decision.after for decision in await act.carry_out(cycle, decisions, decide_again)}
    return [standing.get(job.id, job) for job in jobs]


async def cancel_undecided(
    cycle: CycleContext, jobs: Sequence[Tracked], decided: Sequence[Tracked], observation: Observation
) -> None:
    """A job that is set aside still gets its cancel. Its end is recorded once it can be decided again."""
    dialect = cycle.backend.dialect

    async def send(some: Sequence[Tracked]) -> list[Tracked]:
        seen = zip(some, evidence_for(dialect, some, observation), strict=True)
        await act.tell(cycle, [(job, orders_for(job, found.status, dialect)) for job, found in seen])
        return []

    done, sent_by = {job.id for job in decided}, cycle.ledger.now() - RESEND_CANCEL_AFTER_S
    dying = [job for job in jobs if job.request is Action.CANCEL and job.id not in done]
    await cycle.aside.each([job for job in dying if (job.request_sent_at or 0) <= sent_by], send)
