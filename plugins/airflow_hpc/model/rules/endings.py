"""How an attempt ended, and whether another follows."""

import signal
from typing import NamedTuple

from airflow_hpc.model.evidence import Evidence, Exit, Interruption, Phase
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.rules import segments
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.usage import amounts, asked_and_used
from airflow_hpc.model.states import Action, Reason, State

_WORKERS_HEAD_START_S = 5


class Ending(NamedTuple):
    state: State
    reason: Reason | None
    why: str
    is_preempted: bool = False


LOST = Ending(
    State.FAILED, Reason.LOST, "it is gone, and left no exit marker, as when it is killed or its disk is full"
)
FORGOTTEN = Ending(State.FAILED, Reason.NODE_FAILURE, "the scheduler lost track of it in a crash")
_CANNOT_WRITE, _RAN_NOTHING = 74, 75
"""The wrapper's own exit statuses. Those of a script come with a marker."""
_BY_SCHEDULER = {
    Reason.USER: "it was deleted in the scheduler",
    Reason.WALLTIME: "it ran past its walltime",
    Reason.OUT_OF_MEMORY: "it ran out of memory",
    Reason.NODE_FAILURE: "its node failed, or was taken away",
    Reason.NEVER_STARTED: "the scheduler could not start it",
}
_BY_WRAPPER = {
    Interruption.WALLTIME: Ending(State.FAILED, Reason.WALLTIME, _BY_SCHEDULER[Reason.WALLTIME]),
    Interruption.CANCEL: Ending(State.CANCELLED, Reason.USER, "it was cancelled"),
    Interruption.SIGNAL: Ending(State.FAILED, Reason.SIGNAL, "it was told to stop by a signal"),
    Interruption.SETUP: Ending(State.FAILED, Reason.NEVER_STARTED, "its inputs, logs or modules could not be set up"),
    Interruption.STARTUP: Ending(
        State.FAILED, Reason.NEVER_STARTED, "its interpreter is missing, or a start-up file ended or replaced it"
    ),
    Interruption.CONTAINER: Ending(
        State.FAILED,
        Reason.NEVER_STARTED,
        "its container did not start, or a start-up file in it ended the script's shell",
    ),
    Interruption.WARNED: Ending(State.FAILED, Reason.SIGNAL, "it was told to stop by a signal"),
    Interruption.CHECKPOINT: Ending(State.FAILED, Reason.CHECKPOINT, "it stopped after the signal to save its state"),
    Interruption.OVERLAP: Ending(
        State.FAILED, Reason.NODE_FAILURE, "processes of another of its attempts were still at work in its directory"
    ),
    Interruption.MEMORY: Ending(State.FAILED, Reason.OUT_OF_MEMORY, _BY_SCHEDULER[Reason.OUT_OF_MEMORY]),
}
_AS_REQUESTED = {
    Reason.USER: (State.CANCELLED, "it was cancelled"),
    Reason.ORPHANED: (State.CANCELLED, "it was cancelled, as its run is gone"),
    Reason.STALLED: (State.FAILED, "it stalled, and was killed"),
    Reason.STUCK: (State.FAILED, "it was stuck, and was removed"),
    Reason.NODE_FAILURE: (State.FAILED, FORGOTTEN.why),
    Reason.REJECTED: (State.FAILED, "no worker can run it"),
    Reason.NEVER_STARTED: (State.FAILED, "no worker can run it"),
}


def ending_of(tracked: Tracked, seen: Evidence) -> Ending | None:
    """For a job that the scheduler shows as ended, or no longer shows. `None` when nothing tells."""
    status = seen.status if seen.status and seen.status.phase is Phase.ENDED else None
    claim, marker = seen.markers.claim, seen.markers.exit
    comment = f": {status.comment}" if status and status.comment else ""
    cleared_away = tracked.request is Action.CANCEL and tracked.request_reason is None
    is_deleted = status is not None and status.failure is Reason.USER
    if marker and is_deleted and (cleared_away or seen.of_another_launch):
        return by_marker(marker)
    if status and status.failure:
        state = State.CANCELLED if status.failure is Reason.USER else State.FAILED
        why = "it was preempted" if status.preempted else _BY_SCHEDULER.get(status.failure, "it was ended")
        return Ending(state, status.failure, why + comment, status.preempted)
    if marker and marker.interruption is Interruption.WARNED and status and status.script_exit == marker.code:
        # Only the scheduler can tell that the signal was the warning, and no kill.
        return _by_code(marker.code)
    if marker:
        return by_marker(marker)
    if status and status.script_exit == _CANNOT_WRITE:
        why = "it could not write to its directory. Is the disk full, or the quota of work_root used up?"
        return Ending(State.FAILED, Reason.LOST, why)
    if status and claim and claim.fenced:
        why = f"its batch job ended without reaching the script. Do compute nodes see work_root?{comment}"
        return Ending(State.FAILED, Reason.NEVER_STARTED, why)
    if status and status.script_exit == _RAN_NOTHING and status.requeues is not None:
        return FORGOTTEN
    # Exit status 0 without a marker is not the wrapper's doing, so it proves nothing.
    return _by_code(status.script_exit) if status and status.script_exit else None


def by_marker(marker: Exit) -> Ending:
    return _BY_WRAPPER.get(marker.interruption) or _by_code(marker.code)


def _by_code(code: int) -> Ending:
    if code == 0:
        return Ending(State.SUCCEEDED, None, "exit code 0")
    if 128 < code < 128 + signal.NSIG:
        return Ending(State.FAILED, Reason.SIGNAL, f"killed by signal {code - 128}")
    return Ending(State.FAILED, Reason.EXIT_CODE, f"exit code {code}")


def as_requested(job: Tracked, reason: Reason) -> Ending:
    """For a job that we have cancelled. Its detail says why, where there is more to say."""
    state, why = _AS_REQUESTED[reason]
    if reason is Reason.NEVER_STARTED and job.batch_id and not job.runs_in_a_worker:
        why = _BY_SCHEDULER[reason]
    return Ending(state, reason, f"{why}: {job.detail}" if reason is not Reason.ORPHANED and job.detail else why)


def conclude(decision: Decision, ending: Ending, context: RuleContext, worker_died: bool = False) -> None:
    """End the attempt, and start another if the policy says so."""
    after = decision.after
    requested = after.request_reason if after.request is Action.CANCEL else None
    if isinstance(after, Job):
        if worker_died and _has_had_its_time(after):
            ending, worker_died = _BY_WRAPPER[Interruption.WALLTIME], False
        ending = _for_a_long_job(after, ending, context, worker_died)
    ended_by_itself = ending.reason in (None, Reason.EXIT_CODE)
    if requested and not ended_by_itself:
        ending = as_requested(after, requested)
    elif after.state is State.STALLED and ending.reason is Reason.LOST:
        ending = Ending(State.FAILED, Reason.STALLED, "it stalled, and its batch job is gone")
    decision.end(ending.state, ending.reason, ending.why, context.now)
    if ending.reason in (Reason.STALLED, Reason.STUCK, Reason.LOST, Reason.ORPHANED):
        decision.finding = ending.reason
    if not isinstance(after, Job):
        return
    if (context.policy.checkpoint or context.policy.retry.grow) and after.attempt.started_at:
        decision.note(asked_and_used(after.attempt))
    if ending.reason is Reason.CHECKPOINT:
        segments.go_on(decision, after)
    elif requested not in (Reason.USER, Reason.ORPHANED):
        _try_again(decision, after, context, worker_died and not requested)


def _has_had_its_time(job: Job) -> bool:
    """A worker with the walltime of one job began a little before it, and so reaches that limit first."""
    limit, used = job.attempt.walltime_limit_s, job.attempt.walltime_s
    return bool(limit and used and used >= limit - min(max(_WORKERS_HEAD_START_S, limit / 100), limit / 2))


def _for_a_long_job(job: Job, ending: Ending, context: RuleContext, worker_died: bool) -> Ending:
    attempt, checkpoint = job.attempt, context.policy.checkpoint
    if not (checkpoint or context.policy.retry.grow) or ending.state is not State.FAILED:
        return ending
    # Where the scheduler keeps no history, only the time tells why it was killed. A lost job's is from a heartbeat.
    slack = {Reason.SIGNAL: 2, Reason.LOST: context.cluster.reaper.lost_after}.get(ending.reason or Reason.USER)
    limit = attempt.walltime_limit_s
    if slack and limit and attempt.walltime_s and attempt.walltime_s >= limit - slack and not worker_died:
        ending = _BY_WRAPPER[Interruption.WALLTIME]
    if not (checkpoint and attempt.started_at):
        return ending
    if worker_died:
        ending = ending._replace(why="its worker ended under it")
    # Not as it was killed: where the scheduler keeps no history, that is how a deletion looks.
    has_asked = ending == _by_code(checkpoint.exit_code)
    if not (ending.reason in (Reason.CHECKPOINT, Reason.WALLTIME) or ending.is_preempted or worker_died or has_asked):
        return ending
    if segments.has_another(job, checkpoint):
        return Ending(State.FAILED, Reason.CHECKPOINT, ending.why)
    return Ending(State.FAILED, Reason.OUT_OF_SEGMENTS, segments.none_left(job, checkpoint))


def _try_again(decision: Decision, job: Job, context: RuleContext, worker_died: bool) -> None:
    deadlines, retry = context.cluster.reaper, context.policy.retry
    reschedule = job.reason in (Reason.STALLED, Reason.STUCK) and deadlines.on_stalled == "reschedule"
    if (reschedule or worker_died) and job.reschedules < deadlines.max_reschedules:
        job.reschedules += 1
        decision.next_attempt("its worker ended under it" if worker_died else "rescheduled")
    elif job.reason in retry.reasons and job.retries + 1 < retry.attempts:
        job.retries += 1
        why = f"retrying after {job.reason}"
        if retry.grow and (larger := context.variants[job.variant].larger.get(job.reason or "")):
            job.variant, variant = larger, context.variants[larger]
            why += f", with {amounts(variant.walltime_s, variant.memory_bytes) or 'more'}"
        decision.next_attempt(why)
