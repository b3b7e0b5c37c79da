"""What a poll would find, for the reaper's dry run. Nothing is written or sent."""

from dataclasses import replace

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.cycle.observe import evidence_for, find_strays, question_about
from airflow_hpc.ledger.leases import ClusterState, Lease
from airflow_hpc.model.aside import FINDING, Step
from airflow_hpc.model.evidence import Claim, Markers
from airflow_hpc.model.rules.admission import Pace
from airflow_hpc.model.rules.decide import decide
from airflow_hpc.model.rules.effects import Fence


async def preview_poll(engine: Engine, name: str) -> list[tuple[str, str, str]]:
    """Each finding's subject, rule and action."""
    ledger, backend = engine.ledger, engine.backend(name)
    jobs, state = ledger.tracked.watched(name), ledger.leases.states().get(name) or ClusterState(name)
    # No write would pass under this epoch.
    pretended = replace(state, epoch=-1, clock=state.clock_at(ledger.now(), backend.cluster.poll_interval))
    cycle = CycleContext.load(engine, Lease(pretended, Pace({}, {}), regular=True), backend)
    jobs = cycle.to_follow(jobs)
    observation = await backend.observe(question_about(cycle, jobs, list_all=True))
    contexts, decisions = cycle.for_rules(cycle.sets, deadlines_apply=True), []
    for job, seen in zip(jobs, evidence_for(backend.dialect, jobs, observation), strict=True):
        with cycle.aside.around(Step.FOLLOWING, job):
            decision = decide(job, seen, contexts[job.set_id])
            if any(isinstance(effect, Fence) for effect in decision.effects):
                decision = decide(job, replace(seen, markers=Markers(Claim(fenced=True))), contexts[job.set_id])
            decisions.append(decision)
    strays = find_strays(cycle, [decision.after for decision in decisions], observation)
    return [
        *((d.after.id, d.finding, d.why or "") for d in decisions if d.finding),
        *((mark.subject, FINDING, f"set it aside, as {mark.why}") for mark in cycle.aside.failed.values()),
        *((set_id, "stray", f"cancel batch job {status.batch_id}") for set_id, status in strays),
    ]
