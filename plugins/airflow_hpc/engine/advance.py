"""From evidence to recorded transitions, and the actions that they call for."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import replace

from airflow_hpc.engine.scene import Scene
from airflow_hpc.engine.site import by_directory
from airflow_hpc.ledger.leases import Lease
from airflow_hpc.model.evidence import Evidence, Phase
from airflow_hpc.model.job import Job, Kind, restart_token
from airflow_hpc.model.rules.decide import decide
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.requests import refuse
from airflow_hpc.model.states import Action


async def advance(
    scene: Scene,
    lease: Lease,
    jobs: Sequence[Job],
    evidence: Sequence[Evidence],
    deadlines_apply: bool = False,
) -> list[Job]:
    """Returns the jobs as they now stand. One that changed in the meantime is left for the next poll."""
    engine = scene.engine
    policies = scene.policies({job.set_id for job in jobs}, lease.state.clock, deadlines_apply)
    seen = {job.id: found for job, found in zip(jobs, evidence, strict=True)}
    # Most decisions are to do nothing. Kept, they would set off a garbage collection that stops the loop.
    made = (decide(job, seen[job.id], policies[job.set_id]) for job in jobs)
    decisions = await to_thread(lambda: [decision for decision in made if decision.matters])

    if unstarted := [decision.before for decision in decisions if decision.needs_void]:
        await to_thread(engine.ledger.leases.renew, lease)
        markers = await scene.site.void(by_directory(((j.set_id, j.token) for j in unstarted), scene.directories))
        again = {}
        for job in unstarted:
            if found := markers.get(job.token or ""):
                # If a wrapper won the claim, it may have started after the status was read.
                won = bool(found.claim and found.claim.void)
                seen[job.id] = replace(seen[job.id], markers=found, asked=seen[job.id].asked and won)
                again[job.id] = decide(job, seen[job.id], policies[job.set_id])
        decisions = [again.get(decision.before.id, decision) for decision in decisions]
    decisions = await _bar_restarts(scene, lease, decisions)

    recorded = await to_thread(engine.ledger.jobs.apply, decisions, engine.actor, lease)
    if strays := [decision.stray for decision in recorded if decision.stray]:
        await scene.site.cancel_batch_jobs(strays)
    await _send(scene, lease, [decision.job for decision in recorded if decision.send], seen)
    standing = {decision.job.id: decision.job for decision in recorded}
    return [standing.get(job.id, job) for job in jobs]


async def _bar_restarts(scene: Scene, lease: Lease, decisions: list[Decision]) -> list[Decision]:
    """Leaves out the endings that a restart has overtaken. The next poll follows it."""
    restarts = {d: restart_token(d.before.token or "") for d in decisions if d.bars_restart}
    if not restarts:
        return decisions
    await to_thread(scene.engine.ledger.leases.renew, lease)
    tokens = by_directory(((d.before.set_id, token) for d, token in restarts.items()), scene.directories)
    # A claim that nobody can write, as on a full disk, must not keep a job from ending.
    begun = {token for token, found in (await scene.site.void(tokens)).items() if found.claim and not found.claim.void}
    return [decision for decision in decisions if restarts.get(decision) not in begun]


async def _send(scene: Scene, lease: Lease, jobs: Sequence[Job], seen: dict[str, Evidence]) -> None:
    verified = {job.id for job in jobs if _is_verified(job, seen[job.id])}
    reachable = [job for job in jobs if job.id in verified or scene.site.is_policed(job)]
    if not reachable:
        return
    site, ledger = scene.site, scene.engine.ledger
    # Whoever has lost the lease has been away for long, and the ids may be other jobs' by now.
    await to_thread(ledger.leases.renew, lease)
    cancels = [job for job in reachable if job.request is Action.CANCEL]
    others = [job for job in reachable if job.request is not Action.CANCEL]
    complaint = await site.cancel(cancels, verified, scene.directories) if cancels else None
    refusals = await site.control(others, scene.directories) if others else {}
    decisions = [Decision(job, lease.state.clock) for job in reachable]
    for decision in decisions:
        job = decision.job
        job.request_sent, job.request_sent_at = job.request_sent + 1, ledger.now()
        if job.id in refusals:
            refuse(decision, refusals[job.id])
        elif job.request is Action.CANCEL and job.kind is not Kind.PACKED:
            job.refusal = complaint
    await to_thread(ledger.jobs.apply, decisions, scene.engine.actor, lease)


def _is_verified(job: Job, seen: Evidence) -> bool:
    status = seen.status
    return bool(status and job.batch_id and status.phase is not Phase.ENDED and (job.carrier or "") in status.name)
