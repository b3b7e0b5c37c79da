"""Submitting once: what becomes of a job whose submit command may have run."""

from airflow_hpc.model.evidence import Answer, Evidence, Receipt
from airflow_hpc.model.job import Kind
from airflow_hpc.model.rules.decision import Decision, Policy
from airflow_hpc.model.rules.verdict import Verdict, conclude
from airflow_hpc.model.states import Action, Reason, State


def settle_submission(decision: Decision, seen: Evidence, policy: Policy) -> None:
    """For a `submitting` job that no wrapper has claimed."""
    job, receipt = decision.job, seen.receipt
    answer = receipt.answer if receipt else None
    if seen.markers.claim:
        _give_up(decision, receipt, policy)
    elif receipt and answer is Answer.ACCEPTED:
        job.batch_id = receipt.batch_id
        why = "offered to the workers" if job.kind is Kind.PACKED else f"submitted as {job.batch_id}"
        decision.move(State.QUEUED, why, "submitting" if seen.asked else None)
    elif seen.status:
        job.batch_id = seen.status.batch_id
        decision.move(State.QUEUED, f"found by its name as {job.batch_id}", "submitting")
    elif answer is Answer.PENDING:
        overdue = policy.clock - job.state_clock > policy.cluster.reaper.submitting_after
        decision.needs_void = overdue or job.request is Action.CANCEL
    else:
        # After a doubtful reply, the scheduler must first be asked by name.
        decision.needs_void = seen.asked or answer is not Answer.DOUBTFUL


def _give_up(decision: Decision, receipt: Receipt | None, policy: Policy) -> None:
    """We hold the claim, so whatever the command did, this token will run nothing."""
    job = decision.job
    words = receipt.message if receipt else ""
    if job.request is Action.CANCEL:
        conclude(decision, Verdict(State.CANCELLED, Reason.USER, "it was cancelled"), policy)
    elif receipt is None or receipt.answer is Answer.ACCEPTED:
        decision.back_to_waiting("its submission was interrupted")
    elif receipt.answer is Answer.REJECTED:
        conclude(decision, Verdict(State.FAILED, Reason.REJECTED, f"the scheduler said: {words}"), policy)
    elif receipt.answer in (Answer.BUSY, Answer.DOWN):
        decision.back_to_waiting(f"the scheduler takes no job now: {words}")
    else:
        job.submit_tries += 1
        why = f"submit try {job.submit_tries} gave no job: {words or 'the command did not end'}"
        if job.submit_tries < policy.cluster.limits.submit_attempts:
            decision.back_to_waiting(why)
        else:
            conclude(decision, Verdict(State.FAILED, Reason.NEVER_STARTED, why), policy)
        decision.finding = "submitting"
