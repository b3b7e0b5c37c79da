"""Following an attempt that the scheduler itself starts: a job's, an array member's or a worker's."""

from dataclasses import replace

from airflow_hpc.model.evidence import Evidence, History
from airflow_hpc.model.job import Job
from airflow_hpc.model.rules import following, segments
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.deadlines import apply_deadlines
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.effects import FenceRestart
from airflow_hpc.model.rules.endings import FORGOTTEN, conclude, ending_of
from airflow_hpc.model.rules.usage import take_schedulers_figures, take_wrappers_figures
from airflow_hpc.model.states import Action, Reason, State
from airflow_hpc.model.tokens import restart_token

_OUTLASTS_A_REQUEUE = (
    *("allocation", "array_index", "batch_id", "queue", "account"),
    *("nodes", "cpus", "walltime_limit_s", "memory_limit_bytes"),
)


def follow(decision: Decision, seen: Evidence, context: RuleContext) -> None:
    if seen.forgotten:
        _clear_away(decision, seen)
    elif seen.markers.restarted or following.is_back_in_queue(decision, seen):
        _restart(decision, seen, context)
        return
    alive = following.take_heartbeat(decision, seen, context)
    if not following.has_left_queue(seen):
        following.follow_live(decision, seen, context, context.scheduler.shows_suspension)
    elif not _waits_for_history(decision, seen, context):
        _end(decision, seen, alive, context)


def _clear_away(decision: Decision, seen: Evidence) -> None:
    """Its batch job would take nodes only to run nothing. If its script had ended, that ending stands."""
    if decision.after.request is not Action.CANCEL:
        has_ended = seen.markers.exit is not None and seen.markers.exit.is_its_own
        decision.ask(Action.CANCEL, None if has_ended else Reason.NODE_FAILURE)
        decision.note(FORGOTTEN.why)


def _restart(decision: Decision, seen: Evidence, context: RuleContext) -> None:
    take_wrappers_figures(decision.attempt, seen.markers)
    old = decision.after.copy()
    reason = Reason.CHECKPOINT if context.policy.checkpoint else Reason.NODE_FAILURE
    decision.end(State.FAILED, reason, "the scheduler requeued it", context.now)
    if context.policy.checkpoint and isinstance(decision.after, Job):
        # The wrapper counts likewise, and runs nothing past the last segment.
        segments.go_on(decision, decision.after)
    else:
        decision.next_attempt("waiting for its restart")
    kept = {name: getattr(old.attempt, name) for name in _OUTLASTS_A_REQUEUE}
    decision.after.state = State.QUEUED
    decision.after.attempt = replace(
        decision.attempt, token=restart_token(old.token or ""), submitted_at=context.now, **kept
    )
    if old.request is Action.CANCEL and old.request_reason:
        decision.ask(old.request, old.request_reason)


def _waits_for_history(decision: Decision, seen: Evidence, context: RuleContext) -> bool:
    """Only the accounting knows that a step ran out of memory, or how a job ended that the queue has forgotten."""
    after, cluster = decision.after, context.cluster
    never_ran = seen.status is not None and after.attempt.started_at is None
    if seen.history is History.SETTLED or after.request is Action.CANCEL or never_ran:
        return False
    if seen.status is None and seen.markers.exit is None:
        if seen.history is History.BEHIND:
            # Its record may never come. It has as long to turn up as the job has before it counts as lost.
            return False
        apply_deadlines(decision, seen, context)
        return True
    decision.move(State.FINISHING, "its script has ended")
    attempt, waited = decision.attempt, context.clock - after.state_clock
    if seen.history is History.BEHIND:
        # After an outage, the accounting takes a while to catch up.
        silent_at = attempt.missing_clock
        is_catching_up = silent_at is not None and context.clock - silent_at <= cluster.reaper.lost_after
        return is_catching_up or waited <= following.LOST_AFTER_POLLS * cluster.poll_interval
    if waited > cluster.reaper.finishing_after:
        return False
    attempt.missing_clock = context.clock
    if after.detail is None:
        after.detail = "waiting for the scheduler's accounting, which does not answer"
        decision.note(after.detail)
    return True


def _end(decision: Decision, seen: Evidence, alive: bool, context: RuleContext) -> None:
    attempt, claim = decision.attempt, seen.markers.claim
    if ending := following.certain_ending(decision, seen, ending_of(decision.after, seen), alive, context):
        if claim and not claim.fenced:
            take_wrappers_figures(attempt, seen.markers)
            if seen.status and not seen.of_another_launch:
                take_schedulers_figures(attempt, seen.status)
            # A job that one reply leaves out may be back in the queue, and a scheduler that crashes forgets endings.
            decision.effects.append(FenceRestart(restart_token(attempt.token or "")))
        conclude(decision, ending, context)
