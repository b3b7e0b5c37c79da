"""Submitting once: what becomes of a job whose submit command may have run."""

from airflow_hpc.model.evidence import Answer, Evidence, Receipt
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.effects import Fence
from airflow_hpc.model.rules.endings import Ending, conclude
from airflow_hpc.model.states import Action, Reason, State


def settle_submission(decision: Decision, seen: Evidence, context: RuleContext) -> None:
    """For a `submitting` job that no wrapper has claimed."""
    job, receipt = decision.after, seen.receipt
    answer = receipt.answer if receipt else None
    if seen.markers.claim:
        _give_up(decision, receipt, context)
    elif receipt and answer is Answer.ACCEPTED:
        job.attempt.batch_id = receipt.batch_id
        decision.move(State.QUEUED, f"submitted as {job.attempt.batch_id}", "submitting" if seen.asked else None)
    elif seen.status:
        job.attempt.batch_id = seen.status.batch_id
        decision.move(State.QUEUED, f"found by its name as {job.attempt.batch_id}", "submitting")
    elif answer is Answer.PENDING:
        overdue = context.clock - job.state_clock > context.cluster.reaper.submitting_after
        if overdue or job.request is Action.CANCEL:
            decision.effects.append(Fence(job.token or ""))
    elif seen.asked or answer is not Answer.DOUBTFUL:  # After a doubtful reply, the queue must first be searched.
        decision.effects.append(Fence(job.token or ""))


def _give_up(decision: Decision, receipt: Receipt | None, context: RuleContext) -> None:
    """We hold the claim, so whatever the command did, this token will run nothing."""
    job = decision.after
    words = receipt.message if receipt else ""
    if job.request is Action.CANCEL:
        conclude(decision, Ending(State.CANCELLED, Reason.USER, "it was cancelled"), context)
    elif receipt is None or receipt.answer is Answer.ACCEPTED:
        decision.back_to_waiting("its submission was interrupted")
    elif receipt.answer is Answer.REJECTED:
        conclude(decision, Ending(State.FAILED, Reason.REJECTED, f"the scheduler said: {words}"), context)
    elif receipt.why_it_waits:
        decision.back_to_waiting(receipt.why_it_waits)
    else:
        job.attempt.submit_tries += 1
        why = f"submit try {job.attempt.submit_tries} gave no job: {words or 'the command did not end'}"
        if job.attempt.submit_tries < context.cluster.limits.submit_attempts:
            decision.back_to_waiting(why)
        else:
            conclude(decision, Ending(State.FAILED, Reason.NEVER_STARTED, why), context)
        decision.finding = "submitting"
