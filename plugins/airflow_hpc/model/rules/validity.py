"""A job that exited 0 has failed all the same if an output is missing or a check does not hold."""

from collections.abc import Sequence

from airflow_hpc.model.job import Job
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.states import Reason, State


def has_exited_well(job: Job) -> bool:
    return job.state is State.SUCCEEDED or job.reason is Reason.INVALID_RESULT


def judge_result(job: Job, problems: Sequence[str]) -> Decision:
    """For a job that has exited well, each time that it is collected."""
    decision = Decision(job, job.state_clock)
    if words := "; ".join(problems):
        decision.move(State.FAILED, words)
        decision.after.reason, decision.after.detail = Reason.INVALID_RESULT, words
    elif job.reason:
        decision.move(State.SUCCEEDED, "collected again, and valid")
        decision.after.reason = None
    return decision
