"""What a poll would find, for the reaper's dry run. Nothing is written or sent."""

from dataclasses import replace

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.observe import evidence_for, find_strays, question_about
from airflow_hpc.engine.scene import Scene
from airflow_hpc.model.evidence import Claim, Markers
from airflow_hpc.model.rules.decide import decide


async def preview_poll(engine: Engine, name: str) -> list[tuple[str, str, str]]:
    """Each finding's subject, rule and action."""
    ledger = engine.ledger
    jobs = ledger.jobs.watched(name)
    scene = Scene.load(engine, name, engine.site(name))
    jobs = [job for job in jobs if job.set_id in scene.sets]
    observation = await scene.site.observe(question_about(scene, jobs, list_all=True))
    state = ledger.leases.states().get(name)
    clock = state.clock_at(ledger.now(), scene.site.cluster.poll_interval) if state else 0
    policies = scene.policies(scene.sets, clock, deadlines_apply=True)
    decisions = []
    for job, seen in zip(jobs, evidence_for(scene.site, jobs, observation), strict=True):
        decision = decide(job, seen, policies[job.set_id])
        if decision.needs_void:
            decision = decide(job, replace(seen, markers=Markers(Claim(void=True))), policies[job.set_id])
        decisions.append(decision)
    strays = find_strays(scene, [decision.job for decision in decisions], observation)
    return [
        *((d.job.id, d.finding, d.why or "") for d in decisions if d.finding),
        *((set_id, "stray", f"cancel batch job {status.batch_id}") for set_id, status in strays),
    ]
