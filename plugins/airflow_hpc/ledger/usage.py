"""What the ended attempts have used."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import case, func, select

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.tables import attempts, job_sets
from airflow_hpc.model.job import Kind
from airflow_hpc.model.states import State

GROUPS = {
    "cluster": attempts.c.cluster,
    "experiment": job_sets.c.experiment,
    "user": job_sets.c.user_name,
    "outcome": func.coalesce(attempts.c.reason, attempts.c.state),
}
FIGURES = ("attempts", "cpu_hours", "node_hours", "wasted_hours")


def usage_by(
    database: Database,
    groups: Sequence[str],
    since: float = 0,
    dag_ids: Sequence[str] | None = None,
    installation: str | None = None,
) -> list[dict[str, Any]]:
    """CPU-hours are cores held times walltime. Wasted hours are the CPU-hours of what did not succeed.

    A packed job holds its share of a worker, so the cores are counted on it, and the nodes on the worker.
    """
    is_job = attempts.c.kind != Kind.WORKER
    cpu = case((is_job, attempts.c.walltime_s * func.coalesce(attempts.c.cpus, 1)), else_=0)
    node = case((attempts.c.kind != Kind.PACKED, attempts.c.walltime_s * func.coalesce(attempts.c.nodes, 1)), else_=0)
    wasted = case((attempts.c.state != State.SUCCEEDED, cpu), else_=0)
    keys = [GROUPS[name] for name in groups]
    query = (
        select(*keys, func.sum(case((is_job, 1), else_=0)), func.sum(cpu), func.sum(node), func.sum(wasted))
        .join_from(attempts, job_sets, job_sets.c.id == attempts.c.set_id)
        .where(attempts.c.started_at.is_not(None), attempts.c.ended_at >= since)
        .group_by(*keys)
        .order_by(*keys)
    )
    if installation is not None:
        query = query.where(job_sets.c.installation == installation)
    with database.reading() as connection:
        rows = connection.execute(query if dag_ids is None else query.where(job_sets.c.dag_id.in_(dag_ids)))
        table = [(*row[:-4], int(row[-4] or 0), *map(_hours, row[-3:])) for row in rows]
    return [dict(zip((*groups, *FIGURES), row, strict=True)) for row in table]


def _hours(seconds: float | None) -> float | None:
    return None if seconds is None else round(float(seconds) / 3600, 6)
