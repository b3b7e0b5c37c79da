"""Finding jobs and workers. They are changed only in `transitions`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic

from sqlalchemy import ColumnElement, Row, false, func, or_, select

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.leases import Lease, write_fenced
from airflow_hpc.ledger.rows import JOBS, WORKERS, Rows, T, state_from
from airflow_hpc.ledger.tables import job_sets
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Job, Tracked, Worker, job_id
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.rules import usage
from airflow_hpc.model.states import STARTED_STATES, State

_JOBS_IN_A_PART = 2000
Taken = tuple[str, int, State, int]
"""A set, a variant, a state, and how many there are of those."""


class _Finder(Generic[T]):
    def __init__(self, database: Database, rows: Rows[T], needs_no_slot: ColumnElement[bool]) -> None:
        self._database, self._rows, self._needs_slot = database, rows, ~needs_no_slot
        self._last_watched: dict[str, dict[str, dict[str, T]]] = defaultdict(dict)

    def _where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[T]:
        query = self._rows.query.where(*conditions)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(self._rows.c.position).limit(limit) if limit else query)
            return sorted(map(self._rows.read, rows), key=lambda one: one.position)

    def with_ids(self, ids: Sequence[str]) -> list[T]:
        return [one for batch in in_batches(ids) for one in self._where(self._rows.c.id.in_(batch))]

    def of_set(self, set_id: str, states: Iterable[State] | None = None, limit: int | None = None) -> list[T]:
        """In order."""
        in_states = [] if states is None else [self._rows.c.state.in_(sorted(states))]
        return self._where(self._rows.c.set_id == set_id, *in_states, limit=limit)

    def watched(self, cluster: str) -> list[T]:
        """Those that a poll decides about: all in the cluster's hands, and those waiting for another attempt."""
        rows, c = self._rows, self._rows.c
        return self._followed(cluster, "watched", rows.is_live, or_(rows.has_token, c.attempt > 1))

    def _followed(self, cluster: str, purpose: str, *conditions: ColumnElement[bool]) -> list[T]:
        c = self._rows.c
        is_watched = (c.cluster == cluster, *conditions)
        # From one poll to the next most stay as they are, and a version is far quicker to read than a row.
        known = self._last_watched[cluster].get(purpose)
        if known:
            with self._database.reading() as connection:
                versions = connection.execute(select(c.id, c.version).where(*is_watched)).all()
            found, changed = [], []
            for its_id, version in versions:
                if (one := known.get(its_id)) and one.version == version:
                    found.append(one)
                else:
                    changed.append(its_id)
            found += [one for batch in in_batches(changed) for one in self._where(*is_watched, c.id.in_(batch))]
        else:
            found = self._where(*is_watched)
        self._last_watched[cluster][purpose] = {one.id: one for one in found}
        return sorted(found, key=lambda one: one.position)

    def forget(self, cluster: str) -> None:
        """`watched` reads its rows anew. One that is mended by hand keeps its version."""
        self._last_watched.pop(cluster, None)

    def with_request(self, cluster: str) -> list[T]:
        c = self._rows.c
        return self._where(self._rows.is_past_waiting, c.cluster == cluster, c.request.is_not(None))

    def waiting(self, set_id: str, limit: int, not_variants: Sequence[int] = (), only_on: str | None = None) -> list[T]:
        """With `only_on`, one that has been on another cluster is left out."""
        c = self._rows.c
        wanted = [c.set_id == set_id, c.state == State.WAITING, c.variant.not_in(not_variants)]
        if only_on and "segment" in c:
            wanted.append(or_(c.cluster == only_on, (c.attempt == 1) & (c.segment == 0)))
        return self._where(*wanted, limit=limit)

    def sets_in_line(self, set_ids: Sequence[str]) -> set[str]:
        """Those that have one waiting for a slot."""
        c = self._rows.c
        query = select(c.set_id).where(c.state == State.WAITING, self._needs_slot).distinct()
        with self._database.reading() as connection:
            return {s for batch in in_batches(set_ids) for s in connection.scalars(query.where(c.set_id.in_(batch)))}

    def slots_taken(self, cluster: str) -> list[Taken]:
        c = self._rows.c
        keys = (c.set_id, c.variant, c.state)
        query = select(*keys, func.count()).where(self._rows.has_token, c.cluster == cluster, self._needs_slot)
        with self._database.reading() as connection:
            rows = connection.execute(query.group_by(*keys))
            return [(set_id, variant, State(state), count) for set_id, variant, state, count in rows]

    def counts(self, set_ids: Sequence[str]) -> dict[str, Counter[State]]:
        c, found = self._rows.c, {set_id: Counter[State]() for set_id in set_ids}
        with self._database.reading() as connection:
            for batch in in_batches(set_ids):
                query = select(c.set_id, c.state, func.count()).where(c.set_id.in_(batch)).group_by(c.set_id, c.state)
                for set_id, state, count in connection.execute(query):
                    found[set_id][state_from(state)] += count
        return found

    def earlier_attempts(self, set_id: str, of: str | None = None) -> list[Row[Any]]:
        """All but the current ones, oldest first."""
        c, attempts = self._rows.c, self._rows.attempts
        query = select(attempts).join(self._rows.table, c.id == attempts.c.tracked_id)
        query = query.where(c.id == of if of else c.set_id == set_id, c.attempt > 1, attempts.c.number < c.attempt)
        with self._database.reading() as connection:
            return list(connection.execute(query.order_by(attempts.c.number)))


class Jobs(_Finder[Job]):
    def __init__(self, database: Database) -> None:
        super().__init__(database, JOBS, needs_no_slot=JOBS.c.packed)

    def in_parts(self, job_set: JobSet) -> Iterator[list[Job]]:
        """All of the set's, in order, and never many of them in memory."""
        for positions in in_batches(range(job_set.size), _JOBS_IN_A_PART):
            yield self.with_ids([job_id(job_set.id, position) for position in positions])

    def over_segments(self, jobs: Sequence[Tracked]) -> dict[str, Attempt]:
        """By id, each one's attempt. For a job with a checkpoint it has the times and figures of all its segments."""
        ids = [job.id for job in jobs if isinstance(job, Job) and job.segment is not None and job.attempt.number > 1]
        earlier, c = defaultdict(list), JOBS.attempts.c
        for batch in in_batches(ids):
            with self._database.reading() as connection:
                for row in connection.execute(select(JOBS.attempts).where(c.tracked_id.in_(batch))):
                    earlier[row.tracked_id].append(row)
        return {
            job.id: usage.over_segments(job.attempt, [row for row in rows if row.number < job.attempt.number])
            if (rows := earlier.get(job.id))
            else job.attempt
            for job in jobs
        }

    def in_workers(self, cluster: str) -> list[Job]:
        """Those that are offered to workers, or run in them."""
        states = JOBS.c.state.in_(sorted({State.QUEUED, *STARTED_STATES}))
        return self._followed(cluster, "in workers", states, JOBS.c.packed)

    def newest(
        self, cluster: str | None, experiment: str | None, states: Sequence[State] | None, limit: int
    ) -> list[Job]:
        query = JOBS.query.join(job_sets, job_sets.c.id == JOBS.c.set_id)
        query = query.where(JOBS.c.cluster == cluster) if cluster else query
        experiment, _, step = (experiment or "").partition("/")
        query = query.where(job_sets.c.experiment == experiment) if experiment else query
        query = query.where(job_sets.c.step["name"].as_string() == step) if step else query
        query = query.where(JOBS.c.state.in_(states)) if states else query
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(job_sets.c.created_at.desc(), JOBS.c.position).limit(limit))
            return list(map(JOBS.read, rows))

    def started(self, set_ids: Sequence[str], cluster: str) -> list[Job]:
        has_started = or_(JOBS.attempts.c.started_at.is_not(None), JOBS.c.segment > JOBS.c.first_segment)
        return self._where(JOBS.c.set_id.in_(set_ids), JOBS.c.cluster == cluster, has_started)


class Workers(_Finder[Worker]):
    def __init__(self, database: Database) -> None:
        super().__init__(database, WORKERS, needs_no_slot=false())

    def queued(self, cluster: str) -> list[Worker]:
        return self._where(WORKERS.c.state == State.QUEUED, WORKERS.c.cluster == cluster)

    def add(self, new: Sequence[Worker], lease: Lease) -> None:
        with self._database.writing() as connection:
            write_fenced(connection, lease)
            WORKERS.insert(connection, new)


class JobsAndWorkers:
    """For what treats the two alike. Jobs come first."""

    def __init__(self, jobs: Jobs, workers: Workers) -> None:
        self._both: tuple[Jobs, Workers] = (jobs, workers)

    def with_ids(self, ids: Sequence[str]) -> list[Tracked]:
        jobs, workers = self._both
        found = jobs.with_ids(ids)
        return [*found, *(workers.with_ids(ids) if len(found) < len(ids) else ())]

    def of_set(self, set_id: str, states: Iterable[State] | None = None, limit: int | None = None) -> list[Tracked]:
        found: list[Tracked] = [one for finder in self._both for one in finder.of_set(set_id, states, limit)]
        return found[:limit]

    def watched(self, cluster: str) -> list[Tracked]:
        return [one for finder in self._both for one in finder.watched(cluster)]

    def forget(self, cluster: str) -> None:
        for finder in self._both:
            finder.forget(cluster)

    def with_request(self, cluster: str) -> list[Tracked]:
        return [one for finder in self._both for one in finder.with_request(cluster)]

    def sets_in_line(self, set_ids: Sequence[str]) -> set[str]:
        return {set_id for finder in self._both for set_id in finder.sets_in_line(set_ids)}

    def slots_taken(self, cluster: str) -> list[Taken]:
        return [taken for finder in self._both for taken in finder.slots_taken(cluster)]

    def earlier_attempts(self, set_id: str, of: str | None = None) -> list[Row[Any]]:
        return [attempt for finder in self._both for attempt in finder.earlier_attempts(set_id, of)]

    def ended_sets(self, set_ids: Sequence[str]) -> set[str]:
        """Those in which nothing lives."""
        ended = list(set_ids)
        for finder in self._both:
            ended = [set_id for set_id, own in finder.counts(ended).items() if all(state.is_final for state in own)]
        return set(ended)
