"""Batch jobs that a script has submitted. They are not ours to cancel, and they keep the directory that they use."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results.gather import SCHEDULERS_LOGS, Patience, gather_files
from airflow_hpc.engine.results.store import ResultFolder
from airflow_hpc.model.evidence import Status
from airflow_hpc.model.identity import Offspring, as_offspring
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.run_policy import Output

FINDING = "offspring"
_MOST_NAMED = 10


def note_offspring(
    engine: Engine, placements: Iterable[Placement], live: Iterable[Status]
) -> dict[str, list[Offspring]]:
    """Records which of the directories are in use. Returns their users, by set."""
    by_set = defaultdict(list)
    for one in filter(None, map(as_offspring, live)):
        by_set[one.set_id].append(one)
    for placement in placements if by_set else ():
        if found := by_set.get(placement.set_id):
            is_news, placement.used_at = placement.used_at is None, engine.ledger.now()
            engine.ledger.sets.update_placement(placement, "used_at")
            if is_news:
                engine.ledger.events.add(placement.set_id, placement.cluster, describe(found), engine.actor, FINDING)
    return by_set


def describe(offspring: Sequence[Offspring]) -> str:
    ids = ", ".join(one.batch_id for one in offspring[:_MOST_NAMED]) + ", …" * (len(offspring) > _MOST_NAMED)
    return f"batch job {ids} is not ours, and uses the run's directory, which stays until that has ended"


async def list_users(
    engine: Engine, cluster: str, placements: Sequence[Placement], record: bool = True
) -> dict[str, list[Offspring]]:
    """Asks the scheduler now."""
    backend, queues = engine.backend(cluster), {variant.queue for place in placements for variant in place.variants}
    live = await backend.live_jobs(queues)
    if any(placement.used_at for placement in placements):
        # PBS lists in two steps, and misses a job that hands over to its successor between them.
        live = list({status.batch_id: status for status in [*live, *await backend.live_jobs(queues)]}.values())
    return note_offspring(engine, placements if record else (), live)


async def collect_leavings(engine: Engine, job_set: JobSet, placement: Placement) -> None:
    """The outputs as the offspring left them, and their logs. What the run has published stays as it is."""
    store = ResultFolder(f"{job_set.result_url}/{FINDING}")
    why = f"collected what its offspring left into {store.url}"
    if engine.ledger.events.has_since(job_set.id, placement.cluster, why, placement.used_at or 0):
        return
    logs = [Output(path=pattern, optional=True) for pattern in SCHEDULERS_LOGS]
    outputs = [*(output.model_copy(update={"optional": True}) for output in job_set.policy.outputs), *logs]
    wider = replace(job_set, policy=job_set.policy.model_copy(update={"outputs": outputs}))
    patience = Patience()
    for jobs in engine.ledger.jobs.in_parts(job_set):
        await gather_files(engine, wider, placement, jobs, store, patience)
    engine.ledger.events.add(job_set.id, placement.cluster, why, engine.actor)
