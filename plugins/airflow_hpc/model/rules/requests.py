"""Hold, release, suspend, resume and cancel: when one may be asked, sent, and believed."""

from airflow_hpc.model.errors import ControlError
from airflow_hpc.model.evidence import Evidence
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.rules.decision import Decision, Policy
from airflow_hpc.model.rules.verdict import as_requested
from airflow_hpc.model.states import Action, Reason, State

RESEND_CANCEL_AFTER_S = 10
FORCE_CANCEL_AFTER_SENDS = 2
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


def ask_for(job: Job, action: Action, reason: Reason, clock: float, now: float) -> Decision:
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
    elif job.state not in _POSSIBLE_WHEN[action]:
        raise ControlError(f"Cannot {action} job {job.id}: it is {job.state}.")

    decision.job.refusal = None
    if job.token is not None:
        decision.ask(action, reason if action is Action.CANCEL else None)
        decision.note(f"{action} requested")
    elif action is Action.CANCEL:
        decision.end(*as_requested(job, reason), now=now)
    else:
        decision.job.paused = action is Action.HOLD
        decision.move(State.HELD if action is Action.HOLD else State.WAITING, f"{action} requested")
    return decision


def pursue_request(decision: Decision, seen: Evidence, policy: Policy) -> None:
    """For a live job whose state is up to date."""
    job, action = decision.job, decision.job.request
    if action is None:
        return
    waited = policy.now - (job.request_sent_at or 0)
    if action is Action.CANCEL:
        decision.needs_void = seen.markers.claim is None
        if waited >= RESEND_CANCEL_AFTER_S:
            decision.send = action
            if job.request_sent == FORCE_CANCEL_AFTER_SENDS + 1:
                decision.note(f"it has survived {job.request_sent} cancels", "survivor")
    elif action is Action.HOLD and job.kind is Kind.PACKED and job.state is State.QUEUED:
        _take_back_from_workers(decision, seen)
    elif _is_done(job, action):
        decision.ask(None)
    elif job.state not in _POSSIBLE_WHEN[action]:
        refuse(decision, f"it is {job.state} now")
    elif waited >= _RESEND_AFTER_S:
        if job.request_sent < _MAX_SENDS:
            decision.send = action
        else:
            refuse(decision, f"the scheduler accepted it {job.request_sent} times, and the job is {job.state}")


def _is_done(job: Job, action: Action) -> bool:
    if action in (Action.RELEASE, Action.RESUME):
        return job.state not in _POSSIBLE_WHEN[action]
    return job.state in _ALREADY_SO[action]


def _take_back_from_workers(decision: Decision, seen: Evidence) -> None:
    if seen.markers.claim is None:
        decision.needs_void = True
        return
    decision.back_to_waiting("taken back from the workers")
    decision.job.state, decision.job.paused = State.HELD, True


def refuse(decision: Decision, why: str) -> None:
    job = decision.job
    job.refusal = f"Cannot {job.request} job {job.id}: {why.rstrip('.')}."
    decision.note(f"{job.request} failed: {why}")
    decision.ask(None)
