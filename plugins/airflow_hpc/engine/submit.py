"""Recording a run's jobs, staging its files, and submitting what the limits admit."""

import asyncio
import logging

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.cycle import run_cycle
from airflow_hpc.engine.plan import ClusterPlan, Plan
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.job import Job, JobSet, Kind, Owner, Placement, job_id, new_token
from airflow_hpc.model.states import State
from airflow_hpc.remote import directories
from airflow_hpc.remote.layout import set_folder_name

log = logging.getLogger(__name__)


def attached_set(engine: Engine, owner: Owner, first_try: bool) -> JobSet | None:
    """The set that an earlier try of this task recorded, unless the task has been cleared since."""
    current = engine.ledger.sets.current(owner)
    if current is None or current.owner.generation != owner.generation:
        return None
    # A first try that finds a set is in a run that was deleted, and triggered again under the same id.
    return None if first_try and current.owner.task_instance != owner.task_instance else current


async def record_set(engine: Engine, plan: Plan, owner: Owner, labels: dict[str, str]) -> JobSet:
    """The task's earlier generation, if any, is stopped first."""
    ledger = engine.ledger
    if previous := ledger.sets.current(owner):
        await stop_set(engine, previous.id, "the task was cleared")
    job_set = JobSet(new_token(), plan.experiment.name, owner, plan.experiment, len(plan.points), ledger.now(), labels)
    kind = Kind.PACKED if plan.experiment.submit_as == "packed" else Kind.BATCH
    cluster = plan.clusters[0].name
    jobs = [
        Job(
            job_id(job_set.id, position),
            job_set.id,
            position,
            cluster,
            kind,
            point.params,
            point.repeat,
            variant,
        )
        for position, (point, variant) in enumerate(zip(plan.points, plan.variant_of, strict=True))
    ]
    placements = [Placement(job_set.id, place.name, place.variants, place.lanes) for place in plan.clusters]
    return ledger.sets.record(job_set, jobs, placements, replacing=previous)


def needs_staging(engine: Engine, job_set: JobSet) -> bool:
    ledger = engine.ledger
    is_staged = any(placement.staged for placement in ledger.sets.placements([job_set.id]))
    return not is_staged and bool(ledger.jobs.of_set(job_set.id, [State.WAITING, State.HELD], limit=1))


async def stage_set(engine: Engine, job_set: JobSet, plan: Plan) -> None:
    """Of several clusters, one is enough: the jobs go to those that could be reached."""
    ledger = engine.ledger
    placements = {placement.cluster: placement for placement in ledger.sets.placements([job_set.id])}
    recorded = [(job.params, job.variant) for job in ledger.jobs.of_set(job_set.id)]
    planned = [(point.params, variant) for point, variant in zip(plan.points, plan.variant_of, strict=True)]
    variants = {place.name: place.variants for place in plan.clusters}
    if recorded != planned or variants != {name: place.variants for name, place in placements.items()}:
        raise InputError("The experiment has changed since this task's first try. Clear the task to start afresh.")
    staging = [_stage(engine, job_set, plan, place, placements[place.name]) for place in plan.clusters]
    failures = [outcome for outcome in await asyncio.gather(*staging, return_exceptions=True) if outcome]
    for failure in failures:
        if len(failures) == len(staging) or not isinstance(failure, ClusterError):
            raise failure
        log.warning("One of the clusters gets none of this run's jobs: %s", failure)


async def _stage(engine: Engine, job_set: JobSet, plan: Plan, place: ClusterPlan, placement: Placement) -> None:
    shell, sets = engine.site(place.name).shell, engine.ledger.sets
    work_root = await directories.resolve_work_root(shell, place.cluster.work_root, place.surroundings.remote_inputs)
    placement.directory = placement.directory or f"{work_root}/{set_folder_name(job_set)}"
    sets.update_placement(placement, "directory")
    await directories.stage(shell, placement.directory, job_set.id, place.texts, plan.inputs)
    placement.staged = True
    sets.update_placement(placement, "staged")


async def submit_now(engine: Engine, job_set: JobSet) -> None:
    """If another process holds a cluster's lease, its next cycle submits for us."""
    names = [placement.cluster for placement in engine.ledger.sets.placements([job_set.id]) if placement.staged]
    for name in names:
        engine.ledger.leases.set(name, nudged=True)
    await asyncio.gather(*(run_cycle(engine, name) for name in names))
