"""How an attempt ended, and whether another follows."""

import signal
from typing import NamedTuple

from airflow_hpc.model.evidence import Evidence, Exit, Interruption, Phase, Status
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.rules.decision import Decision, Policy
from airflow_hpc.model.states import Action, Reason, State


class Verdict(NamedTuple):
    state: State
    reason: Reason | None
    why: str


LOST = Verdict(State.FAILED, Reason.LOST, "it is gone, and left no exit marker")
_BY_SCHEDULER = {
    Reason.USER: "it was deleted in the scheduler",
    Reason.WALLTIME: "it ran past its walltime",
    Reason.OUT_OF_MEMORY: "it ran out of memory",
    Reason.NODE_FAILURE: "its node failed, or was taken away",
    Reason.NEVER_STARTED: "the scheduler could not start it",
}
_BY_WRAPPER = {
    Interruption.WALLTIME: Verdict(State.FAILED, Reason.WALLTIME, _BY_SCHEDULER[Reason.WALLTIME]),
    Interruption.CANCEL: Verdict(State.CANCELLED, Reason.USER, "it was cancelled"),
    Interruption.SIGNAL: Verdict(State.FAILED, Reason.SIGNAL, "it was told to stop by a signal"),
    Interruption.SETUP: Verdict(State.FAILED, Reason.NEVER_STARTED, "its inputs or modules could not be set up"),
}
_AS_REQUESTED = {
    Reason.USER: (State.CANCELLED, "it was cancelled"),
    Reason.ORPHANED: (State.CANCELLED, "it was cancelled, as its run is gone"),
    Reason.STALLED: (State.FAILED, "it stalled, and was killed"),
    Reason.STUCK: (State.FAILED, "it was stuck, and was removed"),
    Reason.REJECTED: (State.FAILED, "no worker can run it"),
    Reason.NEVER_STARTED: (State.FAILED, "no worker can run it"),
}


def verdict(job: Job, seen: Evidence) -> Verdict | None:
    """For a job that the scheduler shows as ended, or no longer shows. `None` when nothing tells."""
    status = seen.status if seen.status and seen.status.phase is Phase.ENDED else None
    claim, marker = seen.markers.claim, seen.markers.exit
    comment = f": {status.comment}" if status and status.comment else ""
    cleared_away = job.request is Action.CANCEL and job.request_reason is None
    is_deleted = status is not None and status.failure is Reason.USER
    if marker and (job.kind is Kind.PACKED or (is_deleted and (cleared_away or _is_of_another_launch(seen)))):
        return _by_marker(marker)
    if status and status.failure:
        state = State.CANCELLED if status.failure is Reason.USER else State.FAILED
        return Verdict(state, status.failure, _BY_SCHEDULER.get(status.failure, "it was ended") + comment)
    if marker:
        return _by_marker(marker)
    if status and claim and claim.void:
        why = f"its batch job ended without reaching the script. Do compute nodes see work_root?{comment}"
        return Verdict(State.FAILED, Reason.NEVER_STARTED, why)
    # Exit status 0 without a marker is not the wrapper's doing, so it proves nothing.
    return _by_code(status.script_exit) if status and status.script_exit else None


def _is_of_another_launch(seen: Evidence) -> bool:
    """Slurm's controller can forget in a crash that it started a job, and then deletes the job that it remembers.

    A real deletion, which a script may swallow, is in the record of the launch that it ended.
    """
    status, claim, marker = seen.status, seen.markers.claim, seen.markers.exit
    if not (status and status.requeues == 0 and claim and claim.at and marker and marker.at):
        return False
    if status.started_at is None:
        return True
    # The lengths must disagree too, or a node with a slow clock would turn real deletions into successes.
    return status.started_at >= marker.at and (status.walltime_s or 0) + 1 < marker.at - claim.at


def _by_marker(marker: Exit) -> Verdict:
    return _BY_WRAPPER.get(marker.interruption) or _by_code(marker.code)


def _by_code(code: int) -> Verdict:
    if code == 0:
        return Verdict(State.SUCCEEDED, None, "exit code 0")
    if 128 < code < 128 + signal.NSIG:
        return Verdict(State.FAILED, Reason.SIGNAL, f"killed by signal {code - 128}")
    return Verdict(State.FAILED, Reason.EXIT_CODE, f"exit code {code}")


def as_requested(job: Job, reason: Reason) -> Verdict:
    """For a job that we have cancelled. Its detail says why, where there is more to say."""
    state, why = _AS_REQUESTED[reason]
    return Verdict(state, reason, f"{why}: {job.detail}" if state is State.FAILED and job.detail else why)


def conclude(decision: Decision, found: Verdict, policy: Policy) -> None:
    """End the attempt, and start another if the policy says so."""
    job, deadlines, retry = decision.job, policy.cluster.reaper, policy.handling.retry
    requested = job.request_reason if job.request is Action.CANCEL else None
    ended_by_itself = found.reason in (None, Reason.EXIT_CODE)
    if requested and not ended_by_itself:
        found = as_requested(job, requested)
    elif job.state is State.STALLED and found.reason is Reason.LOST:
        found = Verdict(State.FAILED, Reason.STALLED, "it stalled, and its batch job is gone")
    worker_died = job.kind is Kind.PACKED and job.exit_code is None and job.started_at and not requested

    decision.end(*found, now=policy.now)
    if found.reason in (Reason.STALLED, Reason.STUCK, Reason.LOST, Reason.ORPHANED):
        decision.finding = found.reason
    if requested in (Reason.USER, Reason.ORPHANED) or job.kind is Kind.WORKER:
        return
    reschedule = found.reason in (Reason.STALLED, Reason.STUCK) and deadlines.on_stalled == "reschedule"
    if (reschedule or worker_died) and job.reschedules < deadlines.max_reschedules:
        job.reschedules += 1
        decision.next_attempt("its worker ended under it" if worker_died else "rescheduled")
    elif found.reason in retry.on and job.retries + 1 < retry.attempts:
        job.retries += 1
        decision.next_attempt(f"retrying after {found.reason}")


def record_usage(job: Job, seen: Evidence) -> None:
    """The scheduler's figures where it has them, else the wrapper's, else the last heartbeat's."""
    claim, marker, heartbeat = seen.markers.claim, seen.markers.exit, seen.markers.heartbeat
    if not claim or claim.void:
        return
    job.walltime_s = heartbeat.elapsed_s if heartbeat else job.walltime_s
    if marker:
        job.ended_at, job.cpu_s = marker.at, marker.cpu_s
        if marker.at and claim.at:
            job.walltime_s = max(0, round(marker.at - claim.at))
        if not (job.kind is Kind.PACKED and marker.interruption is Interruption.SIGNAL):
            job.exit_code = marker.code
    is_own_record = job.kind is not Kind.PACKED and not _is_of_another_launch(seen)
    if seen.status and seen.status.phase is Phase.ENDED and is_own_record:
        _take_figures(job, seen.status)


def _take_figures(job: Job, status: Status) -> None:
    job.exit_code = (status.script_exit or None) if job.exit_code is None else job.exit_code
    job.ended_at = job.ended_at or status.ended_at
    for figure in ("walltime_s", "cpu_s", "memory_bytes", "virtual_memory_bytes"):
        # Schedulers sample, so a short job reads as 0: that means unknown.
        setattr(job, figure, getattr(status, figure) or getattr(job, figure))
