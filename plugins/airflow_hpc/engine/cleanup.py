"""Removing a set's directories, once its results are safe and the keep policy allows."""

import logging
from typing import Any

from airflow_hpc.engine.collect import collect
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import JobSet, Kind, Placement
from airflow_hpc.model.rules.ownership import is_past_keeping
from airflow_hpc.model.states import State
from airflow_hpc.remote import vtorque
from airflow_hpc.remote.directories import remove

log = logging.getLogger(__name__)


async def clean_up(engine: Engine, set_id: str) -> None:
    sets = engine.ledger.sets
    await stop_set(engine, set_id, "the run is being cleaned up")
    if sets.get(set_id).collected_at is None:
        await collect(engine, set_id)
    job_set = sets.get(set_id)
    for placement in sets.placements([set_id]):
        if placement.removed_at:
            continue
        if not is_removable(engine, job_set, placement):
            log.info("Keeping %s on %s, until the reaper removes it.", placement.directory, placement.cluster)
            continue
        try:
            await remove_directory(engine, placement)
        except HpcError as error:
            # The results are safe, so this fails no run.
            log.warning("%s The reaper will try again.", error)
        else:
            log.info("Removed %s on %s.", placement.directory, placement.cluster)


def is_removable(engine: Engine, job_set: JobSet, placement: Placement) -> bool:
    ledger = engine.ledger
    counts = ledger.jobs.counts([job_set.id])[job_set.id]
    if not all(state.is_final for _, state in counts):
        return False
    all_succeeded = all(state is State.SUCCEEDED or kind is Kind.WORKER for kind, state in counts)
    ended_for = max(0, ledger.now() - ledger.sets.last_ended_at(job_set.id))
    return is_past_keeping(job_set, all_succeeded, engine.cluster(placement.cluster).keep, ended_for)


async def remove_directory(engine: Engine, placement: Placement, finding: str | None = None) -> None:
    if placement.directory:
        site = engine.site(placement.cluster)
        if log_dir := site.cluster.vtorque_log_dir:
            jobs = engine.ledger.jobs
            attempts: list[Any] = [*jobs.of_set(placement.set_id), *jobs.earlier_attempts(placement.set_id)]
            here = [attempt for attempt in attempts if attempt.cluster == placement.cluster]
            await vtorque.remove_logs(site.shell, log_dir, placement.directory, here)
        await remove(site.shell, placement.directory, placement.set_id)
    if engine.ledger.sets.mark_removed(placement) and placement.directory:
        engine.ledger.events.add(
            placement.set_id, placement.cluster, f"removed {placement.directory}", engine.actor, finding
        )
