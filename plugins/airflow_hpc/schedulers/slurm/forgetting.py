"""A controller that crashes forgets what it had not saved, such as that it started a job.

Slurm then kills the copy that runs, and launches the job again. That launch runs nothing, or Slurm cannot make it and
cancels the job, with its whole array. It records that as it does a person's cancel.
"""

from collections.abc import Sequence

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.evidence import Evidence, Interruption, Phase, Status
from airflow_hpc.model.states import Reason
from airflow_hpc.model.tokens import TOKEN_LENGTH

_MOMENT_S = 2


def mark_forgotten(attempts: Sequence[Attempt], evidence: Sequence[Evidence]) -> None:
    aborts = {}
    for attempt, seen in zip(attempts, evidence, strict=True):
        if (status := seen.status) and (attempt.started_at is not None or seen.markers.claim):
            seen.forgotten = _is_start_forgotten(attempt, seen, status)
            seen.of_another_launch = _is_of_another_launch(seen, status)
            if _is_failed_relaunch(attempt, seen, status):
                aborts[attempt.allocation] = status
    for attempt, seen in zip(attempts, evidence, strict=True) if aborts else ():
        if seen.status and (relaunch := aborts.get(attempt.allocation)):
            seen.forgotten |= _fell_with(seen.status, relaunch)


def _is_start_forgotten(attempt: Attempt, seen: Evidence, status: Status) -> bool:
    """Back in the queue, though it has been requeued no more often than we have followed."""
    if attempt.started_at is None or status.phase not in (Phase.QUEUED, Phase.HELD) or seen.markers.restarted:
        return False
    return status.requeues is not None and status.requeues <= len(attempt.token or "") - TOKEN_LENGTH


def _is_failed_relaunch(attempt: Attempt, seen: Evidence, status: Status) -> bool:
    """What tells Slurm's own cancel from a person's is a second launch that ended as it began."""
    claim, marker = seen.markers.claim, seen.markers.exit
    if not ((status.failure is Reason.USER or status.phase is Phase.FINISHING) and status.requeues == 0):
        return False
    # A claim from before the submission shows only that the node's clock is slow.
    earliest = (attempt.submitted_at or 0) - _MOMENT_S
    is_second = bool(claim and claim.at and status.started_at and earliest <= claim.at < status.started_at - 1)
    was_told_to_stop = marker is not None and marker.interruption is not Interruption.NONE
    return is_second and (status.walltime_s or 0) <= _MOMENT_S and not was_told_to_stop


def _fell_with(status: Status, relaunch: Status) -> bool:
    if status.failure is Reason.USER:
        return abs((status.ended_at or 0) - (relaunch.started_at or 0)) <= 2 * _MOMENT_S
    return status.phase is Phase.FINISHING and relaunch.failure is Reason.USER


def _is_of_another_launch(seen: Evidence, status: Status) -> bool:
    """A real deletion, which a script may swallow, is in the record of the launch that it ended."""
    claim, marker = seen.markers.claim, seen.markers.exit
    if not (marker and marker.at and claim and claim.at and status.requeues == 0):
        return False
    if status.started_at is None:
        return True
    # The lengths must disagree too, or a node with a slow clock would turn real deletions into successes.
    return status.started_at >= marker.at and (status.walltime_s or 0) + 1 < marker.at - claim.at
