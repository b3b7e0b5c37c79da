"""What the jobs and workers of a cluster's pilots add up to. The database does the sums, however many there are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Double, Row, Select, Table, case, cast, func, literal, select

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.tables import attempts, job_sets, jobs, placements, worker_attempts
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.states import LIVE_STATES, STARTED_STATES, State


class Running(NamedTuple):
    """Alike jobs in one allocation."""

    allocation: str | None
    set_id: str
    variant: int
    jobs: int


class PilotFigures:
    """Of one cluster. What is a mapping is by the pilot's name."""

    def __init__(self, database: Database, cluster: str) -> None:
        self._database, self._cluster = database, cluster
        self._in_a_pilot = (placements.c.cluster == cluster, placements.c.pilot.is_not(None))

    def _rows(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row[*tuple[Any, ...]]]:
        with self._database.reading() as connection:
            return connection.execute(query).all()

    def homes(self) -> dict[str, list[str]]:
        """The ids of the sets that hold its workers, and whose directories are still there."""
        query = select(placements.c.pilot, placements.c.set_id)
        query = query.where(*self._in_a_pilot, placements.c.removed_at.is_(None), placements.c.pool.is_not(None))
        found = defaultdict(list)
        for pilot, set_id in self._rows(query):
            found[pilot].append(set_id)
        return found

    def _packed_in(self, states: frozenset[State]) -> tuple[ColumnElement[bool], ...]:
        return jobs.c.state.in_(sorted(states)), jobs.c.cluster == self._cluster, jobs.c.packed

    def live_jobs(self) -> dict[str, Counter[State]]:
        keys = (jobs.c.set_id, jobs.c.state)
        by_set = select(*keys, func.count().label("jobs")).where(*self._packed_in(LIVE_STATES)).group_by(*keys)
        c = by_set.subquery().c
        query = select(placements.c.pilot, c.state, func.sum(c.jobs)).where(placements.c.set_id == c.set_id)
        found: dict[str, Counter[State]] = defaultdict(Counter)
        for pilot, state, count in self._rows(query.where(*self._in_a_pilot).group_by(placements.c.pilot, c.state)):
            found[pilot][State(state)] = int(count)
        return found

    def running(self) -> list[Running]:
        is_current = (attempts.c.tracked_id == jobs.c.id) & (attempts.c.number == jobs.c.attempt)
        keys = (attempts.c.allocation, jobs.c.set_id, jobs.c.variant)
        query = select(*keys, func.count()).join_from(jobs, attempts, is_current).group_by(*keys)
        return [Running(*row) for row in self._rows(query.where(*self._packed_in(STARTED_STATES)))]

    def core_hours_used(self, since: float) -> dict[str, float]:
        return self._core_hours(attempts, since, placements.c.pool.is_(None))

    def core_hours_paid(self, since: float) -> dict[str, float]:
        return self._core_hours(worker_attempts, since, placements.c.pool.is_not(None))

    def _core_hours(self, table: Table, since: float, of_its_kind: ColumnElement[bool]) -> dict[str, float]:
        """Cores times the part of each attempt that lies after `since`, whether it has ended or not."""
        c, now = table.c, self._database.now()
        reported = cast(c.walltime_s, Double)  # A product of integers can overflow.
        so_far = func.coalesce(reported + now - c.heartbeat_at, now - c.started_at)
        took = case(
            (c.ended_at.is_not(None), func.coalesce(reported, c.ended_at - c.started_at)),
            # Nothing outlives its walltime, although no poll may have seen it end.
            (so_far > c.walltime_limit_s, cast(c.walltime_limit_s, Double)),
            else_=so_far,
        )
        most = func.coalesce(c.ended_at, now) - since
        seconds = self._larger(self._smaller(took, most), literal(0.0))
        query = (
            select(placements.c.pilot, func.sum(seconds * func.coalesce(c.cpus, 1)))
            .join_from(placements, table, c.set_id == placements.c.set_id)
            .where(*self._in_a_pilot, of_its_kind, func.coalesce(placements.c.removed_at, now) >= since)
            .where(c.started_at.is_not(None))
        )
        return {pilot: total / 3600 for pilot, total in self._rows(query.group_by(placements.c.pilot))}

    def _smaller(self, *values: ColumnElement[Any]) -> ColumnElement[Any]:
        return func.min(*values) if self._database.is_sqlite else func.least(*values)

    def _larger(self, *values: ColumnElement[Any]) -> ColumnElement[Any]:
        return func.max(*values) if self._database.is_sqlite else func.greatest(*values)

    def dags_served_by(self, home: JobSet) -> list[tuple[str, str]]:
        """The installation and id of each DAG whose jobs a worker of that set may have met."""
        query = (
            select(job_sets.c.installation, job_sets.c.dag_id)
            .join_from(placements, job_sets, job_sets.c.id == placements.c.set_id)
            .where(*self._in_a_pilot, placements.c.pilot == home.owner.task_id, placements.c.pool.is_(None))
            .where(func.coalesce(placements.c.removed_at, home.created_at) >= home.created_at)
        )
        return [(installation, dag_id) for installation, dag_id in self._rows(query.distinct())]
