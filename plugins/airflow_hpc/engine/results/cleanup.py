"""Removing a set's directories, once its results are safe and the keep policy allows."""

import logging
from collections.abc import Iterator

from airflow_hpc.backends.base import Started
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.results.collect import collect
from airflow_hpc.engine.results.offspring import collect_leavings, describe, list_users
from airflow_hpc.engine.results.steps import is_awaited
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.identity import Offspring
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.rules.ownership import is_past_keeping
from airflow_hpc.model.states import State

_POLL_TRUSTED_S = 600

log = logging.getLogger(__name__)


async def clean_up(engine: Engine, set_id: str, run_is_over: bool = False) -> None:
    sets = engine.ledger.sets
    await stop_set(engine, set_id, "the run is being cleaned up")
    if sets.get(set_id).collected_at is None:
        await collect(engine, set_id)
    job_set = sets.get(set_id)
    await _remove_directories(engine, job_set, run_is_over)
    for need in job_set.step.needs.values() if job_set.step and not run_is_over else ():
        await _remove_directories(engine, sets.get(need), run_is_over)


async def _remove_directories(engine: Engine, job_set: JobSet, run_is_over: bool) -> None:
    if not run_is_over and is_awaited(engine.ledger, job_set):
        return
    for placement in engine.ledger.sets.placements([job_set.id]):
        if placement.removed_at:
            continue
        if not placement.directory:
            engine.ledger.sets.mark_removed(placement)
            continue
        if not is_removable(engine, job_set, placement):
            log.info("Keeping %s on %s, until the reaper removes it.", placement.directory, placement.cluster)
            continue
        try:
            if offspring := await _offspring_in(engine, placement):
                log.warning("Keeping %s on %s: %s.", placement.directory, placement.cluster, describe(offspring))
                continue
            await remove_directory(engine, placement)
        except HpcError as error:
            # The results are safe, so this fails no run.
            log.warning("%s The reaper will try again.", error)
        else:
            log.info("Removed %s on %s.", placement.directory, placement.cluster)


async def _offspring_in(engine: Engine, placement: Placement) -> list[Offspring]:
    """The poll that saw the last job end has looked already, and the cluster is spared a second query.

    In a pilot no batch job ends with the run, so nobody has looked.
    """
    ended_for = engine.ledger.now() - engine.ledger.sets.last_ended_at(placement.set_id)
    if not placement.directory or (placement.used_at is None and not placement.pilot and ended_for < _POLL_TRUSTED_S):
        return []
    return (await list_users(engine, placement.cluster, [placement])).get(placement.set_id, [])


def is_removable(engine: Engine, job_set: JobSet, placement: Placement) -> bool:
    ledger = engine.ledger
    if not ledger.tracked.ended_sets([job_set.id]):
        return False
    all_succeeded = ledger.jobs.counts([job_set.id])[job_set.id].keys() <= {State.SUCCEEDED}
    ended_for = max(0, ledger.now() - max(ledger.sets.last_ended_at(job_set.id), placement.used_at or 0))
    unfinished = ledger.jobs.of_set(job_set.id, [State.FAILED, State.CANCELLED]) if job_set.policy.checkpoint else []
    has_checkpoint = any(job.has_a_checkpoint and job.cluster == placement.cluster for job in unfinished)
    return is_past_keeping(job_set, all_succeeded, engine.cluster(placement.cluster).keep, ended_for, has_checkpoint)


async def remove_directory(engine: Engine, placement: Placement, finding: str | None = None) -> None:
    if placement.directory:
        if placement.used_at:
            await collect_leavings(engine, engine.ledger.sets.get(placement.set_id), placement)
        await engine.backend(placement.cluster).remove(
            placement.directory, placement.set_id, _attempts(engine, placement)
        )
    if engine.ledger.sets.mark_removed(placement) and placement.directory:
        engine.ledger.events.add(
            placement.set_id, placement.cluster, f"removed {placement.directory}", engine.actor, finding
        )


def _attempts(engine: Engine, placement: Placement) -> Iterator[Started]:
    """They are read only if the backend asks for them."""
    tracked, set_id = engine.ledger.tracked, placement.set_id
    yield from (one for one in tracked.of_set(set_id) if one.cluster == placement.cluster)
    yield from (one for one in tracked.earlier_attempts(set_id) if one.cluster == placement.cluster)
