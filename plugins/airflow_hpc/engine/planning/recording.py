"""Recording a run's jobs, staging its files, and submitting what the limits admit."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from airflow_hpc.backends.base import NodeLostError
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.planning.fingerprints import fingerprints, inputs_of_resumed
from airflow_hpc.engine.planning.needs import bring_needs
from airflow_hpc.engine.planning.plan import ClusterPlan, Plan
from airflow_hpc.engine.results import masking
from airflow_hpc.engine.results.steps import continued_sets
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.job import Job, job_id
from airflow_hpc.model.job_set import JobSet, Owner, Placement
from airflow_hpc.model.states import State
from airflow_hpc.model.tokens import new_token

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
    is_an_array = any(variant.index_variable for variant in plan.clusters[0].variants)
    job_set.step = plan.step and replace(plan.step, is_sweep=plan.step.is_sweep or is_an_array)
    cluster, packed = plan.clusters[0].name, plan.experiment.submit_as == "packed"
    jobs = [
        Job(job_id(job_set.id, n), job_set.id, n, cluster, variant, params=p.params, repeat=p.repeat, packed=packed)
        for n, (p, variant) in enumerate(zip(plan.points, plan.variant_of, strict=True))
    ]
    for job, point in zip(jobs, plan.points, strict=True) if plan.experiment.checkpoint else ():
        job.segment = job.first_segment = point.saved.next_segment if point.saved else 0
        job.cluster = point.saved.cluster if point.saved else cluster
    placements = [
        Placement(job_set.id, place.name, place.variants, pilot=place.surroundings.pilot, pool=place.pool)
        for place in plan.clusters
    ]
    return ledger.sets.record(job_set, jobs, placements, replacing=previous)


def needs_staging(engine: Engine, job_set: JobSet) -> bool:
    ledger = engine.ledger
    staged = {placement.cluster for placement in ledger.sets.placements([job_set.id]) if placement.staged}
    waiting = ledger.jobs.of_set(
        job_set.id, [State.WAITING, State.HELD], limit=None if job_set.policy.checkpoint else 1
    )
    # A job that goes on from a checkpoint can run on no other cluster.
    return any(not staged or (job.segment and job.cluster not in staged) for job in waiting)


async def stage_set(engine: Engine, job_set: JobSet, plan: Plan) -> None:
    """Of several clusters, one is enough: the jobs go to those that could be reached."""
    ledger = engine.ledger
    placements = {placement.cluster: placement for placement in ledger.sets.placements([job_set.id])}
    recorded = [(job.params, job.variant) for part in ledger.jobs.in_parts(job_set) for job in part]
    planned = [(point.params, variant) for point, variant in zip(plan.points, plan.variant_of, strict=True)]
    is_same_way = all(getattr(job_set.policy, k) == getattr(plan.experiment, k) for k in ("submit_as", "checkpoint"))
    if recorded != planned or not is_same_way or placements.keys() != {place.name for place in plan.clusters}:
        raise InputError("The experiment has changed since this task's first try. Clear the task to start afresh.")
    staging = [
        _stage_on_any_node(engine, job_set, plan, place, placements[place.name])
        for place in plan.clusters
        if not placements[place.name].staged
    ]
    failures = [outcome for outcome in await asyncio.gather(*staging, return_exceptions=True) if outcome]
    for failure in failures:
        if (
            len(failures) == len(staging)
            or any(point.saved for point in plan.points)
            or not isinstance(failure, ClusterError)
        ):
            raise failure
        log.warning("One of the clusters gets none of this run's jobs: %s", failure)


async def _stage_on_any_node(
    engine: Engine, job_set: JobSet, plan: Plan, place: ClusterPlan, placement: Placement
) -> None:
    """Staging can be repeated, so a login node that is lost in the middle of it fails no task."""
    tries = stop_after_attempt(len(place.cluster.login_nodes))
    retrying = AsyncRetrying(retry=retry_if_exception_type(NodeLostError), stop=tries, reraise=True)
    await retrying(_stage, engine, job_set, plan, place, placement)


async def _stage(engine: Engine, job_set: JobSet, plan: Plan, place: ClusterPlan, placement: Placement) -> None:
    backend, sets = engine.backend(place.name), engine.ledger.sets
    # Clusters may share a file system and a work root, and each has its own scripts and variables.
    named = replace(job_set, experiment=f"{job_set.experiment}-{place.name}") if plan.clusters[1:] else job_set
    try:
        directory = await backend.choose_directory(named, place.surroundings.remote_inputs)
    except ClusterError as error:
        # Where there are jobs, the polls tell whether the cluster is reachable.
        if not (isinstance(error, NodeLostError) or engine.ledger.tracked.slots_taken(place.name)):
            engine.ledger.leases.note_failure(place.name, str(error))
        raise
    placement.directory = placement.directory or directory
    # Nothing has been submitted, so the requests are this try's, as the scripts are. An upgrade may have come between.
    placement.variants, placement.pilot, placement.pool = place.variants, place.surroundings.pilot, place.pool
    payload = place.payload
    if hidden := [*plan.secrets.values(), *await _earlier_secrets(engine, job_set, place)]:
        placement.mask_key = placement.mask_key or masking.new_key()
        payload = replace(payload, secrets=plan.secrets, masks=masking.sealed(hidden, placement.mask_key))
    sets.update_placement(placement, "directory", "variants", "pilot", "pool", "mask_key")
    if payload.shared or payload.needs_preparing:
        engine.ledger.leases.set(place.name, shared_used_at=engine.ledger.now())
    software = await backend.stage(placement.directory, job_set.id, payload)
    placement.provenance = {**software, **await asyncio.to_thread(fingerprints, payload), "source": plan.source}
    if job_set.step and job_set.step.needs:
        await bring_needs(engine, placement, job_set.step.needs)
    if payload.saved:
        placement.provenance["resumed"] = inputs_of_resumed(engine.ledger, payload, placement.provenance["inputs"])
        # Last, since no later run looks for a checkpoint in a directory that was not staged whole.
        await backend.take_over_checkpoints(placement.directory, payload.saved)
    placement.staged = True
    sets.update_placement(placement, "staged", "provenance")


async def _earlier_secrets(engine: Engine, job_set: JobSet, place: ClusterPlan) -> list[str]:
    """A checkpoint brings its log along, and a needed step's outputs may be logs, unmasked on their own cluster."""
    needs = list(job_set.step.needs.values()) if job_set.step else []
    set_ids = {*(one.set_id for one in place.payload.saved.values()), *needs}
    set_ids |= {set_id for need in needs for set_id in continued_sets(engine.ledger, engine.ledger.sets.get(need))}
    secrets = []
    for earlier in engine.ledger.sets.placements(list(set_ids)):
        with suppress(masking.NoMasksError):  # Taking over a directory that is gone fails in better words.
            masks = await masking.masks_of(engine, earlier) if earlier.cluster == place.name else None
            secrets += masks.secrets if masks else []
    return secrets


async def submit_now(engine: Engine, job_set: JobSet) -> None:
    """If another process holds a cluster's lease, its next cycle submits for us."""
    names = [placement.cluster for placement in engine.ledger.sets.placements([job_set.id]) if placement.staged]
    for name in names:
        engine.ledger.leases.set(name, nudged=True)
    await asyncio.gather(*(run_cycle(engine, name) for name in names))
