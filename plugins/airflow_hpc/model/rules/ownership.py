"""What the reaper does about a whole set of jobs."""

from collections.abc import Sequence
from enum import Enum, auto

from airflow_hpc.model.cluster import Keep
from airflow_hpc.model.job import Tracked, Worker
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.states import Action, State

MISSES_BEFORE_ORPHANED = 2


class OwnerState(Enum):
    ACTIVE = auto()
    SUCCEEDED = auto()
    GONE = auto()
    """The run failed, timed out or was deleted, or the process died."""
    UNKNOWN = auto()
    """We cannot see it, or got no clean answer."""


def owner_misses(job_set: JobSet, owner: OwnerState) -> int:
    """Clean answers in a row that the owner is gone."""
    if owner is OwnerState.UNKNOWN:
        return job_set.owner_misses
    return min(job_set.owner_misses + 1, MISSES_BEFORE_ORPHANED) if owner is OwnerState.GONE else 0


def is_orphaned(job_set: JobSet, owner: OwnerState) -> bool:
    return owner is OwnerState.GONE and owner_misses(job_set, owner) >= MISSES_BEFORE_ORPHANED


def spared(live: Sequence[Tracked]) -> set[str]:
    """The ids of the orphans that are paused, or about to be, and of the workers that carry them."""
    # A job that was stopped by hand looks like one that the scheduler has suspended.
    paused = [j for j in live if j.paused or j.state is State.SUSPENDED or j.request in (Action.HOLD, Action.SUSPEND)]
    needed = {job.attempt.allocation for job in paused} - {None}
    return {job.id for job in paused} | {w.id for w in live if isinstance(w, Worker) and w.attempt.allocation in needed}


def is_left_uncollected(job_set: JobSet, owner: OwnerState, ended_for: float, patience: float) -> bool:
    """A run that is still going gets `patience` seconds to collect for itself."""
    nobody_will = owner in (OwnerState.GONE, OwnerState.SUCCEEDED) or job_set.superseded
    return job_set.collected_at is None and (nobody_will or ended_for > patience)


def is_past_keeping(job_set: JobSet, all_succeeded: bool, keep: Keep, ended_for: float, has_checkpoint: bool) -> bool:
    clean = all_succeeded and job_set.result_state == "succeeded"
    period = max(keep.succeeded if clean else keep.failed, keep.checkpoints * has_checkpoint)
    return job_set.collected_at is not None and ended_for >= period
