"""Read-only queries for the page. They stay quick in a large ledger: see benchmarks/page.py."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, Select, func, select

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.rows import JOBS, state_from
from airflow_hpc.ledger.sets import set_from
from airflow_hpc.ledger.tables import job_sets, jobs, placements, samples
from airflow_hpc.model.job import Job, job_id
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.states import State

_NEWEST_FIRST = (job_sets.c.created_at.desc(), job_sets.c.id.desc())
_FEW_JOBS = 2000


@dataclass(frozen=True)
class Filter:
    """`None` matches everything. An empty collection matches nothing."""

    installation: str
    dag_ids: Collection[str] | None = None
    run_id: str | None = None
    set_ids: Collection[str] | None = None
    experiment: str | None = None
    user: str | None = None
    cluster: str | None = None
    states: Collection[State] | None = None
    created_before: float | None = None

    def on_sets(self) -> list[ColumnElement[bool]]:
        c = job_sets.c
        equal = [(c.installation, self.installation), (c.run_id, self.run_id)]
        equal += [(c.experiment, self.experiment), (c.user_name, self.user)]
        dag_id = c.dag_id if self.run_id else _unindexed(c.dag_id)
        among = [(dag_id, self.dag_ids), (c.id, self.set_ids)]
        # The set of a pilot has no DAG.
        older = [] if self.created_before is None else [c.created_at < self.created_before]
        return [
            _unindexed(c.dag_id) != "",
            *older,
            *(column == value for column, value in equal if value is not None),
        ] + [column.in_(sorted(values)) for column, values in among if values is not None]

    def on_jobs(self, by_set: bool) -> list[ColumnElement[bool]]:
        """For the index by set, or else for that by state and cluster. Both need the states spelled out."""
        states = jobs.c.state.in_(sorted(State if self.states is None else self.states))
        cluster = _unindexed(jobs.c.cluster) if by_set else jobs.c.cluster
        on_cluster = [] if self.cluster is None else [cluster == self.cluster]
        return [states, *on_cluster]


def _unindexed(column: ColumnElement[str]) -> ColumnElement[str]:
    """SQLite has no statistics here, and would take an index that matches most of the table."""
    return column + ""


class Source(NamedTuple):
    dag_id: str
    experiment: str
    user: str | None


class Browse:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _rows(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row[*tuple[Any, ...]]]:
        with self._database.reading() as connection:
            return connection.execute(query).all()

    def sources(self, installation: str) -> list[Source]:
        query = select(job_sets.c.dag_id, job_sets.c.experiment, job_sets.c.user_name).distinct()
        return [Source(*row) for row in self._rows(query.where(*Filter(installation).on_sets()))]

    def _newest_sets(self, wanted: Filter, *columns: Any) -> Select[*tuple[Any, ...]]:
        query = select(*columns).where(*wanted.on_sets()).order_by(*_NEWEST_FIRST)
        if wanted.states is None and wanted.cluster is None:
            return query
        # Walking back through the sets fills a page soon only if many match. Rare jobs are looked up instead.
        rare = self._rows(select(jobs.c.set_id).where(*wanted.on_jobs(by_set=False)).limit(_FEW_JOBS))
        if len(rare) < _FEW_JOBS:
            return query.where(job_sets.c.id.in_({row.set_id for row in rare}))
        matching = select(jobs.c.set_id).where(jobs.c.set_id == job_sets.c.id, *wanted.on_jobs(by_set=True))
        return query.where(matching.exists())

    def sets(self, wanted: Filter, limit: int, offset: int = 0) -> list[JobSet]:
        """Those that have a matching job, newest first."""
        return [set_from(row) for row in self._rows(self._newest_sets(wanted, job_sets).limit(limit).offset(offset))]

    def jobs(self, wanted: Filter, limit: int, offset: int = 0) -> list[Job]:
        """The newest set's first, and in order within a set."""
        # Each of these sets has a matching job, so later ones cannot reach the page.
        set_ids = self._newest_sets(wanted, job_sets.c.id).limit(offset + limit).correlate(None)
        keys = (
            select(jobs.c.set_id, jobs.c.position)
            .join(job_sets, job_sets.c.id == jobs.c.set_id)
            .where(job_sets.c.id.in_(set_ids), *wanted.on_jobs(by_set=True))
            .order_by(*_NEWEST_FIRST, jobs.c.position)
        )
        ids = [job_id(*row) for row in self._rows(keys.limit(limit).offset(offset))]
        found = {job.id: job for job in map(JOBS.read, self._rows(JOBS.query.where(jobs.c.id.in_(ids))))}
        return [found[wanted_id] for wanted_id in ids]

    def counts(self, set_ids: Sequence[str], cluster: str) -> dict[str, Counter[State]]:
        """Of the jobs on one cluster."""
        found = {set_id: Counter[State]() for set_id in set_ids}
        query = select(jobs.c.set_id, jobs.c.state, func.count()).group_by(jobs.c.set_id, jobs.c.state)
        for set_id, state, count in self._rows(
            query.where(jobs.c.set_id.in_(set_ids), _unindexed(jobs.c.cluster) == cluster)
        ):
            found[set_id][state_from(state)] += count
        return found

    def clusters_of(self, set_ids: Sequence[str]) -> dict[str, list[str]]:
        query = select(placements.c.set_id, placements.c.cluster).where(placements.c.set_id.in_(set_ids))
        found = defaultdict(list)
        for set_id, cluster in self._rows(query.order_by(placements.c.cluster)):
            found[set_id].append(cluster)
        return found

    def pilots_of(self, set_ids: Sequence[str]) -> dict[str, str]:
        """By set. Its variants, of which a sweep may have thousands, are not read."""
        query = select(placements.c.set_id, placements.c.pilot).where(placements.c.pilot.is_not(None))
        batches = (self._rows(query.where(placements.c.set_id.in_(batch))) for batch in in_batches(set_ids))
        return {set_id: pilot for rows in batches for set_id, pilot in rows}

    def not_ready(self, set_ids: Sequence[str]) -> dict[tuple[str, str], bool]:
        """By set and cluster, those that cannot submit: whether they are staged, and so blocked by the scheduler."""
        query = select(placements.c.set_id, placements.c.cluster, placements.c.staged).where(
            placements.c.set_id.in_(set_ids), ~placements.c.staged | placements.c.blocked_until.is_not(None)
        )
        return {(set_id, cluster): staged for set_id, cluster, staged in self._rows(query)}

    def waiting_by_cluster(self) -> dict[str, int]:
        """For a slot, which a job that runs in a worker does not need."""
        query = select(jobs.c.cluster, func.count()).where(jobs.c.state == State.WAITING, ~jobs.c.packed)
        return {row[0]: row[1] for row in self._rows(query.group_by(jobs.c.cluster))}

    def last_measured(self, wanted: Filter) -> str | None:
        """The experiment that has the newest metric."""
        has_sample = select(samples.c.set_id).where(samples.c.set_id == job_sets.c.id).exists()
        rows = self._rows(self._newest_sets(wanted, job_sets.c.experiment).where(has_sample).limit(1))
        return rows[0].experiment if rows else None

    def measured_sets(self, wanted: Filter) -> dict[str, set[str]]:
        """By experiment, the sets that have a metric's value."""
        has_sample = select(samples.c.set_id).where(samples.c.set_id == job_sets.c.id).exists()
        found = defaultdict(set)
        for experiment, set_id in self._rows(
            select(job_sets.c.experiment, job_sets.c.id).where(has_sample, *wanted.on_sets())
        ):
            found[experiment].add(set_id)
        return found
