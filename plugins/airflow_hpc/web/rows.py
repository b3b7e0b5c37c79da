"""Jobs and sets as the routes give them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.describe import describe_all, iso
from airflow_hpc.ledger.browse import Browse
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job import Job, JobSet, Kind
from airflow_hpc.model.states import STARTED_STATES, State

Counts = Counter[tuple[Kind, State]]


def known_clusters(engine: Engine) -> Mapping[str, Cluster]:
    """A mistake in clusters.yaml hides no job. The Clusters view reports it."""
    try:
        return load_clusters(engine.settings)
    except InputError:
        return {}


def describe_set(job_set: JobSet, counts: Counts) -> dict[str, Any]:
    by_state = {state.value: counts[Kind.BATCH, state] + counts[Kind.PACKED, state] for state in State}
    return {
        "id": job_set.id,
        "experiment": job_set.experiment,
        "task_id": job_set.owner.task_id,
        "size": job_set.size,
        "counts": {state: count for state, count in by_state.items() if count},
        "collected": job_set.collected_at is not None,
        "state": job_set.result_state,
    }


def set_row(job_set: JobSet, counts: Counts, clusters: Sequence[str]) -> dict[str, Any]:
    return describe_set(job_set, counts) | {
        "dag_id": job_set.owner.dag_id,
        "run_id": job_set.owner.run_id,
        "user": job_set.owner.user,
        "labels": job_set.labels,
        "clusters": clusters,
        "created_at": iso(job_set.created_at),
        "superseded": job_set.superseded,
        "live": sum(count for (kind, state), count in counts.items() if kind is not Kind.WORKER and not state.is_final),
    }


def job_rows(engine: Engine, jobs: Sequence[Job]) -> list[dict[str, Any]]:
    if not jobs:
        return []
    ledger, clusters = engine.ledger, known_clusters(engine)
    states, now = ledger.leases.states(), ledger.now()
    not_ready = Browse(ledger.database).not_ready(list({job.set_id for job in jobs}))
    rows = describe_all(ledger, jobs)
    for job, row in zip(jobs, rows, strict=True):
        state = states.get(job.cluster) or ClusterState(job.cluster)
        beat_at = job.heartbeat_at if job.state in STARTED_STATES else None
        row |= {
            "position": job.position,
            "kind": job.kind.value,
            "live": not job.state.is_final,
            "request": job.request,
            "refusal": job.refusal,
            "waiting_for": _why_it_waits(job, clusters.get(job.cluster), state, not_ready),
            "cluster_error": None if job.state.is_final else state.error,
            "walltime_limit_s": job.walltime_limit_s,
            "heartbeat_age_s": None if beat_at is None else max(0, round(now - beat_at)),
        }
    return rows


def _why_it_waits(
    job: Job, cluster: Cluster | None, state: ClusterState, not_ready: Mapping[tuple[str, str], bool]
) -> str | None:
    if job.state is State.HELD:
        return "held by a user" if job.paused else job.detail or "held by the scheduler"
    if job.state is State.QUEUED:
        return job.detail or ("waiting for a worker" if job.kind is Kind.PACKED else "the scheduler gives no reason")
    if job.state is not State.WAITING:
        return None
    if cluster is None:
        return f"{job.cluster} cannot be read from clusters.yaml"
    if cluster.status != "online" or state.drained:
        return f"{job.cluster} is {'offline' if cluster.status == 'offline' else 'draining'}"
    if state.error:
        return f"{job.cluster} is unreachable"
    if (staged := not_ready.get((job.set_id, job.cluster))) is not None:
        return job.detail or ("the scheduler takes no more jobs now" if staged else "its inputs are being copied")
    return job.detail or f"waiting for a slot within the limits of {job.cluster}"
