"""Whether a job with a checkpoint goes on."""

from airflow_hpc.model.checkpoint import Checkpoint
from airflow_hpc.model.job import Job
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.states import Reason


def has_another(job: Job, checkpoint: Checkpoint) -> bool:
    return (job.segment or 0) + 1 < job.first_segment + checkpoint.segments


def none_left(job: Job, checkpoint: Checkpoint) -> str:
    return (
        f"it has not finished in its {checkpoint.segments} segment(s). Its checkpoint is kept on {job.cluster}: "
        "run the experiment with --rerun-failed and this run's id to go on from there"
    )


def go_on(decision: Decision, job: Job) -> None:
    """Each segment has its own retries."""
    job.segment, job.retries, job.reschedules = (job.segment or 0) + 1, 0, 0
    decision.next_attempt(f"going on with segment {job.segment}")


def next_segment(job: Job) -> int:
    """For an ended job. A segment that failed is tried again."""
    return (job.segment or 0) + (job.reason is Reason.OUT_OF_SEGMENTS)
