"""Hold, release, suspend, resume and cancel: when one may be asked, sent, and believed."""

from airflow_hpc.model.errors import ControlError
from airflow_hpc.model.evidence import Evidence, Phase, Status
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules.context import RuleContext, SchedulerTraits
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.effects import Fence, Order, TellScheduler, TellWrapper
from airflow_hpc.model.rules.endings import as_requested
from airflow_hpc.model.states import Action, Reason, State

RESEND_CANCEL_AFTER_S = 10
_FORCE_CANCEL_AFTER_SENDS = 2
_RESEND_AFTER_S = 3
_MAX_SENDS = 3

_ALREADY_SO = {
    Action.HOLD: {State.HELD},
    Action.RELEASE: {State.WAITING, State.SUBMITTING, State.QUEUED},
    Action.SUSPEND: {State.SUSPENDED},
    Action.RESUME: {State.RUNNING},
}
_POSSIBLE_WHEN = {
    Action.HOLD: {State.WAITING, State.QUEUED},
    Action.RELEASE: {State.HELD},
    Action.SUSPEND: {State.RUNNING, State.STALLED},
    Action.RESUME: {State.SUSPENDED},
}
_OPPOSITE = {
    Action.HOLD: Action.RELEASE,
    Action.RELEASE: Action.HOLD,
    Action.SUSPEND: Action.RESUME,
    Action.RESUME: Action.SUSPEND,
}


def ask_for(
    job: Tracked, action: Action, reason: Reason, clock: float, now: float, why: str = "", by: str = ""
) -> Decision:
    """Record a request. A job that is only in the ledger obeys at once. Raises `ControlError`."""
    decision = Decision(job, clock)
    if action is Action.CANCEL:
        if job.state.is_final or (
            job.request is action and (reason is not Reason.USER or job.request_reason is reason)
        ):
            return decision
    elif job.request is Action.CANCEL:
        raise ControlError(f"Cannot {action} job {job.id}: it is being cancelled.")
    elif job.state in _ALREADY_SO[action] and job.request is None:
        return decision
    elif job.request is _OPPOSITE[action] and (
        job.request_sent_at is None or action in (Action.RELEASE, Action.RESUME)
    ):
        return _withdraw(decision, action)
    elif job.state not in _POSSIBLE_WHEN[action]:
        raise ControlError(f"Cannot {action} job {job.id}: it is {job.state}.")

    decision.after.refusal = None
    if action is Action.CANCEL and reason is Reason.USER:
        decision.after.detail = (f"{why} (requested by {by})" if why else f"requested by {by}") if by else why or None
    # By its state too, since a damaged row may have lost the token of a job that runs.
    if job.token is not None or job.state not in (State.WAITING, State.HELD):
        decision.ask(action, reason if action is Action.CANCEL else None)
        decision.note(f"{action} requested")
    elif action is Action.CANCEL:
        ending = as_requested(decision.after, reason)
        decision.end(ending.state, ending.reason, ending.why, now)
    else:
        decision.after.paused = action is Action.HOLD
        decision.move(State.HELD if action is Action.HOLD else State.WAITING, f"{action} requested")
    if why:
        decision.note(why, None if reason is Reason.USER else reason)
    return decision


def _withdraw(decision: Decision, action: Action) -> Decision:
    """A request that has been sent may have worked, so it is undone."""
    before = decision.before
    may_have_worked = before.request_sent_at is not None
    decision.after.refusal = None
    decision.ask(action if may_have_worked else None)
    if may_have_worked and action is Action.RESUME:
        # Not every scheduler shows it, so an accepted signal is believed.
        decision.after.paused = True
        decision.move(State.SUSPENDED, "suspended by the user")
    decision.note(f"{action} requested" if may_have_worked else f"{before.request} withdrawn")
    return decision


def dismiss(job: Tracked, why: str, reason: Reason, clock: float, now: float) -> Decision:
    """A cancel that the run itself calls for."""
    decision = ask_for(job, Action.CANCEL, reason, clock, now)
    if decision.changes:
        decision.note(why)
        decision.after.detail = why
    return decision


def pursue_request(decision: Decision, seen: Evidence, context: RuleContext) -> None:
    """For a live job whose state is up to date."""
    job, action = decision.after, decision.after.request
    if action is None or any(isinstance(effect, Fence) for effect in decision.effects):
        return
    waited = context.now - (job.request_sent_at or 0)
    if action is Action.CANCEL:
        if seen.markers.claim is None:
            decision.effects.append(Fence(job.token or ""))
        if waited >= RESEND_CANCEL_AFTER_S:
            decision.effects += orders_for(job, seen.status, context.scheduler)
            if job.request_sent == _FORCE_CANCEL_AFTER_SENDS + 1:
                decision.note(f"it has survived {job.request_sent} cancels", "survivor")
    elif _is_done(job, action):
        decision.ask(None)
    elif job.state not in _POSSIBLE_WHEN[action]:
        _refuse(decision, f"it is {job.state} now")
    elif waited >= _RESEND_AFTER_S:
        if job.request_sent < _MAX_SENDS:
            decision.effects += (orders := orders_for(job, seen.status, context.scheduler))
            # Recorded before it is sent, since its reply may be lost.
            job.request_sent_at = context.now if orders else job.request_sent_at
        else:
            _refuse(decision, f"the scheduler accepted it {job.request_sent} times, and the job is {job.state}")


def _is_done(job: Tracked, action: Action) -> bool:
    if action in (Action.RELEASE, Action.RESUME):
        return job.state not in _POSSIBLE_WHEN[action]
    return job.state in _ALREADY_SO[action]


def orders_for(job: Tracked, status: Status | None, scheduler: SchedulerTraits) -> list[Order]:
    """Who is told of its request. An id is acted on only if this very poll has shown our token under it."""
    assert job.request
    action = job.request
    is_verified = status is not None and status.phase is not Phase.ENDED and job.batch_id is not None
    to_wrapper = TellWrapper(job.set_id, job.token or "", action)
    force = action is Action.CANCEL and job.request_sent >= _FORCE_CANCEL_AFTER_SENDS
    to_scheduler = TellScheduler(job.batch_id or "", action, force)
    if job.runs_in_a_worker:
        return [to_wrapper]
    if scheduler.enforces_walltime:
        return [to_scheduler] if is_verified else []
    if action is Action.CANCEL:
        return [to_wrapper, to_scheduler] if is_verified else [to_wrapper]
    return [to_wrapper if action in (Action.SUSPEND, Action.RESUME) else to_scheduler]


def note_sent(job: Tracked, complaint: str | None, clock: float, now: float) -> Decision:
    """Only a later poll tells whether it worked. A cancel is sent again, whatever was said to it."""
    decision = Decision(job, clock)
    decision.after.request_sent, decision.after.request_sent_at = job.request_sent + 1, now
    if job.request is Action.CANCEL:
        decision.after.refusal = complaint
    elif complaint:
        _refuse(decision, complaint)
    return decision


def _refuse(decision: Decision, why: str) -> None:
    job = decision.after
    job.refusal = f"Cannot {job.request} job {job.id}: {why.rstrip('.')}."
    decision.note(f"{job.request} failed: {why}")
    decision.ask(None)
