"""Jobs that stall or stick."""

from airflow_hpc.model.evidence import Evidence, Phase
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.states import Action, Reason, State
from airflow_hpc.model.units import format_duration


def silence(job: Tracked, context: RuleContext) -> tuple[float, str] | None:
    """How long a running job has been too quiet, and in what way."""
    without_life, without_output = context.clock - job.attempt.life_clock, context.clock - job.attempt.output_clock
    limit = context.policy.no_output_for
    if limit and without_output > limit and isinstance(job, Job):
        return without_output, f"no output for {format_duration(without_output)}"
    if without_life > context.cluster.reaper.stalled_after:
        return without_life, f"no sign of life for {format_duration(without_life)}"
    return None


def apply_deadlines(decision: Decision, seen: Evidence, context: RuleContext) -> None:
    job, deadlines = decision.after, context.cluster.reaper
    if not context.deadlines_apply or job.paused or job.request is not None:
        return
    age = context.clock - job.state_clock
    if job.state in (State.RUNNING, State.STALLED):
        if quiet := silence(job, context):
            seconds, why = quiet
            decision.move(State.STALLED, why, Reason.STALLED)
            if seconds > deadlines.failed_after:
                _kill(decision, Reason.STALLED, why)
    elif job.state is State.FINISHING and age > deadlines.finishing_after:
        if _scheduler_missed_its_end(seen):
            # A cancel without a reason only clears the batch job away. The exit marker decides.
            decision.ask(Action.CANCEL)
            decision.note("removing its batch job, which the scheduler still takes for running", Reason.STUCK)
        else:
            _kill(decision, Reason.STUCK, _overdue(job, age))
    elif job.state in (State.QUEUED, State.HELD) and age > deadlines.queued_after:
        # A packed job waits for its turn; its workers have the deadline.
        if not job.runs_in_a_worker:
            _kill(decision, Reason.STUCK, _overdue(job, age))
    elif job.state is State.WAITING and job.attempt.number > 1 and age > deadlines.queued_after:
        decision.end(State.FAILED, Reason.STUCK, _overdue(job, age), context.now)
        decision.finding = Reason.STUCK


def _scheduler_missed_its_end(seen: Evidence) -> bool:
    """As when it crashes before it has saved its state."""
    marker, status = seen.markers.exit, seen.status
    return bool(marker and marker.is_its_own and status and status.phase is Phase.RUNNING)


def _overdue(job: Tracked, age: float) -> str:
    return f"{job.state} for {format_duration(age)}" + (f" ({job.detail})" if job.detail else "")


def _kill(decision: Decision, reason: Reason, why: str) -> None:
    decision.ask(Action.CANCEL, reason)
    decision.after.detail = why
    decision.note(f"killing it: {why}", reason)
