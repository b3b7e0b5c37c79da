"""What the ended attempts have used."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Double, Select, Table, case, cast, func, literal, select, true, union_all

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.tables import attempts, job_sets, jobs, worker_attempts
from airflow_hpc.model.states import Reason, State

GROUPS = ("cluster", "experiment", "user", "outcome")
FIGURES = ("attempts", "cpu_hours", "node_hours", "wasted_hours")
_SAVED = (Reason.CHECKPOINT, Reason.OUT_OF_SEGMENTS)
PILOT = "pilot "
"""No experiment's name has a space."""


def usage_by(
    database: Database,
    groups: Sequence[str],
    since: float = 0,
    dag_ids: Sequence[str] | None = None,
    installation: str | None = None,
) -> list[dict[str, Any]]:
    """CPU-hours are cores held times walltime. Wasted hours are the CPU-hours of what neither succeeded
    nor left a checkpoint.

    A packed job holds its share of a worker, so the cores are counted on it, and the nodes on the worker.
    A pilot's workers belong to no experiment, and stand under `pilot NAME`. Their DAG is the empty text.
    """
    holds_nodes = ~select(jobs.c.packed).where(jobs.c.id == attempts.c.tracked_id).scalar_subquery()
    wanted = [] if installation is None else [job_sets.c.installation == installation]
    wanted += [] if dag_ids is None else [job_sets.c.dag_id.in_(dag_ids)]
    ended = union_all(
        _ended(attempts, since, is_job=True, holds_nodes=holds_nodes).where(*wanted),
        _ended(worker_attempts, since, is_job=False, holds_nodes=true()).where(*wanted),
    ).subquery()
    keys = [ended.c[name] for name in groups]
    query = select(*keys, *(func.sum(ended.c[name]) for name in FIGURES)).group_by(*keys).order_by(*keys)
    with database.reading() as connection:
        table = [(*row[:-4], int(row[-4] or 0), *map(_hours, row[-3:])) for row in connection.execute(query)]
    return [dict(zip((*groups, *FIGURES), row, strict=True)) for row in table]


def total_of(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """A figure that no row knows stays unknown."""
    known = {name: [row[name] for row in rows if row[name] is not None] for name in FIGURES}
    return {name: sum(values) if values else None for name, values in known.items()}


def _ended(table: Table, since: float, is_job: bool, holds_nodes: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """A row for each attempt, with `GROUPS` and `FIGURES`, the hours in seconds."""
    c = table.c
    seconds = cast(c.walltime_s, Double)  # A product of integers can overflow.
    cpu = seconds * func.coalesce(c.cpus, 1) if is_job else literal(0)
    node = case((holds_nodes, seconds * func.coalesce(c.nodes, 1)), else_=0)
    experiment = case((job_sets.c.dag_id == "", PILOT + job_sets.c.task_id), else_=job_sets.c.experiment)
    groups = (c.cluster, experiment, job_sets.c.user_name, func.coalesce(c.reason, c.state))
    is_wasted = (c.state != State.SUCCEEDED) & func.coalesce(c.reason, "").not_in(_SAVED)
    figures = (literal(int(is_job)), cpu, node, case((is_wasted, cpu), else_=0))
    columns: tuple[ColumnElement[Any], ...] = (*groups, *figures)
    return (
        select(*(column.label(name) for column, name in zip(columns, (*GROUPS, *FIGURES), strict=True)))
        .join_from(table, job_sets, job_sets.c.id == c.set_id)
        .where(c.started_at.is_not(None), c.ended_at >= since)
    )


def _hours(seconds: float | None) -> float | None:
    return None if seconds is None else round(float(seconds) / 3600, 6)
