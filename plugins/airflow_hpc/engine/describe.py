"""A job as `airflow-hpc jobs --json` and `HpcHook` show it. Keys may be added, never changed."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.job import Job, JobSet

_AS_THEY_ARE = ("id", "set_id", "cluster", "batch_id", "exit_code", "detail", "params", "queue", "account")
_MOMENTS = ("submitted_at", "started_at", "ended_at", "heartbeat_at")


def describe(job: Job, job_set: JobSet) -> dict[str, Any]:
    return {
        **{name: getattr(job, name) for name in _AS_THEY_ARE},
        "state": job.state.value,
        "reason": job.reason and job.reason.value,
        "attempts": job.attempt,
        "hosts": job.hosts or [],
        "walltime_s": job.walltime_s,
        "experiment": job_set.experiment,
        "dag_id": job_set.owner.dag_id,
        "run_id": job_set.owner.run_id,
        "user": job_set.owner.user,
        **{name: iso(getattr(job, name)) for name in _MOMENTS},
    }


def describe_all(ledger: Ledger, jobs: Sequence[Job]) -> list[dict[str, Any]]:
    sets = ledger.sets.with_ids(list({job.set_id for job in jobs}))
    return [describe(job, sets[job.set_id]) for job in jobs]


def iso(epoch: float | None) -> str | None:
    return None if epoch is None else datetime.fromtimestamp(int(epoch), UTC).isoformat()
