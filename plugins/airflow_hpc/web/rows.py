"""Jobs and sets as the routes give them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.describe import describe_all, describe_damage, describe_mark, describe_run, iso
from airflow_hpc.engine.pools.pilots import why_no_workers
from airflow_hpc.ledger.browse import Browse
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.aside import CYCLE_STEPS, Mark
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.states import STARTED_STATES, State

Counts = Counter[State]


def known_clusters(engine: Engine) -> Mapping[str, Cluster]:
    """A mistake in clusters.yaml hides no job. The Clusters view reports it."""
    try:
        return load_clusters(engine.settings)
    except InputError:
        return {}


def cluster_troubles(engine: Engine) -> dict[str, str]:
    """Words for each cluster that takes no jobs now."""
    states, found = engine.ledger.leases.states(), {}
    for name, cluster in known_clusters(engine).items():
        state = states.get(name) or ClusterState(name)
        is_draining = cluster.status == "draining" or state.drained
        if (
            words := ["offline"]
            if cluster.status == "offline"
            else ["unreachable"] * bool(state.error) + ["draining"] * is_draining
        ):
            found[name] = f"{name} is {' and '.join(words)}"
    return found


def describe_set(job_set: JobSet, counts: Counts) -> dict[str, Any]:
    by_state = {state.value: counts[state] for state in State}
    return {
        "id": job_set.id,
        "experiment": job_set.experiment,
        "step": job_set.step and job_set.step.name,
        "task_id": None if job_set.is_of_a_pilot else job_set.owner.task_id,
        "size": job_set.size,
        "counts": {state: count for state, count in by_state.items() if count},
        "collected": job_set.collected_at is not None,
        "state": job_set.result_state,
    }


def set_row(
    job_set: JobSet,
    counts: Counts,
    clusters: Sequence[str],
    marks: Sequence[Mark],
    is_live: bool,
    troubles: Mapping[str, str],
) -> dict[str, Any]:
    """Its `set_aside` is the set's own mark, or else that of one of its jobs or workers."""
    own = [mark for mark in marks if mark.set_id == job_set.id and (is_live or mark.step not in CYCLE_STEPS)]
    mark = min(own, key=lambda mark: mark.subject != job_set.id, default=None)
    live = sum(count for state, count in counts.items() if not state.is_final)
    return describe_set(job_set, counts) | {
        "cluster_troubles": [troubles[name] for name in clusters if live and name in troubles],
        "set_aside": describe_mark(mark) | {"subject": mark.subject} if mark else describe_damage(job_set),
        **describe_run(job_set),
        "user": job_set.owner.user,
        "labels": job_set.labels,
        "clusters": clusters,
        "created_at": iso(job_set.created_at),
        "advice": job_set.advice if isinstance(job_set.advice, list) else [],
        "superseded": job_set.superseded,
        "live": live,
    }


def job_rows(engine: Engine, jobs: Sequence[Tracked]) -> list[dict[str, Any]]:
    if not jobs:
        return []
    ledger, clusters = engine.ledger, known_clusters(engine)
    states, now = ledger.leases.states(), ledger.now()
    not_ready = Browse(ledger.database).not_ready(list({job.set_id for job in jobs}))
    rows = describe_all(ledger, jobs)

    @cache
    def pilot_stands(cluster: str, name: str | None) -> str | None:
        if not name or cluster not in clusters:
            return None
        return why_no_workers(engine, cluster, name, clusters[cluster].pilots.get(name))

    for job, row in zip(jobs, rows, strict=True):
        is_unclaimed = job.runs_in_a_worker and job.state in (State.WAITING, State.QUEUED)
        state = states.get(job.cluster) or ClusterState(job.cluster)
        beat_at = job.attempt.heartbeat_at if job.state in STARTED_STATES else None
        row |= {
            "position": job.position,
            "kind": job.kind,
            "live": not job.state.is_final,
            "request": job.request,
            "refusal": job.refusal,
            "waiting_for": None
            if row["set_aside"]
            else (is_unclaimed and pilot_stands(job.cluster, row["pilot"]))
            or _why_it_waits(job, row["pilot"], clusters.get(job.cluster), state, not_ready),
            "walltime_limit_s": job.attempt.walltime_limit_s,
            "elapsed_s": _elapsed(job, row["walltime_s"], now),
            "heartbeat_age_s": None if beat_at is None else max(0, round(now - beat_at)),
        }
    return rows


def _elapsed(job: Tracked, walltime_s: int | None, now: float) -> int | None:
    """A running job tells its time only at each heartbeat, and the first may be a minute away."""
    attempt = job.attempt
    if job.state is not State.RUNNING:
        return 0 if walltime_s is None and not job.state.is_final else walltime_s
    # The start is by the cluster's clock, so it is kept between two moments by ours.
    known_at = attempt.heartbeat_at or max(attempt.started_at or now, attempt.submitted_at or 0)
    return (walltime_s or 0) + max(0, round(now - known_at))


def _why_it_waits(
    job: Tracked,
    pilot: str | None,
    cluster: Cluster | None,
    state: ClusterState,
    not_ready: Mapping[tuple[str, str], bool],
) -> str | None:
    if job.state is State.HELD:
        return "held by a user" if job.paused else job.detail or "held by the scheduler"
    for_worker = f"waiting for a worker{f' of the pilot {pilot}' if pilot else ''}"
    if job.state is State.QUEUED:
        return job.detail or (for_worker if job.runs_in_a_worker else "the scheduler gives no reason")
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
    for_slot = f"waiting for a slot within the limits of {job.cluster}"
    return job.detail or (for_worker if job.runs_in_a_worker else for_slot)
