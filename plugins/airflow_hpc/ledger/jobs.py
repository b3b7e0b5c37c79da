"""Jobs, and their compare-and-set transitions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, insert, or_, select, update

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.leases import Lease, write_fenced
from airflow_hpc.ledger.tables import attempts, carriers, events, job_sets, jobs
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.states import LIVE_STATES, Action, Reason, State

_NAMES = [column.name for column in jobs.c]
_ACCOUNTED = [column.name for column in attempts.c if column.name != "job_id"]
_MEMBERS: dict[str, dict[str | None, Any]] = {
    name: {None: None, **{member.value: member for member in members}}
    for name, members in {
        "kind": Kind,
        "state": State,
        "reason": Reason,
        "request": Action,
        "request_reason": Reason,
    }.items()
}
IS_LIVE = jobs.c.state.in_(sorted(LIVE_STATES))
_PAST_WAITING = jobs.c.state.in_(sorted(LIVE_STATES - {State.WAITING}))


def job_from(row: Row[Any]) -> Job:
    job = object.__new__(Job)
    job.__dict__ = values = dict(zip(_NAMES, row, strict=False))
    for name, members in _MEMBERS.items():
        values[name] = members[values[name]]
    return job


def insert_jobs(connection: Connection, new: Sequence[Job]) -> None:
    if new:
        connection.execute(insert(jobs), [vars(job) for job in new])


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_watched: dict[str, dict[str, Job]] = {}

    def _where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Job]:
        query = select(jobs).where(*conditions)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(jobs.c.position).limit(limit) if limit else query)
            return sorted(map(job_from, rows), key=lambda job: job.position)

    def with_ids(self, ids: Sequence[str]) -> list[Job]:
        return [job for batch in in_batches(ids) for job in self._where(jobs.c.id.in_(batch))]

    def of_set(self, set_id: str, states: Iterable[State] | None = None, limit: int | None = None) -> list[Job]:
        """In order. Workers come last."""
        in_states = [] if states is None else [jobs.c.state.in_(sorted(states))]
        return self._where(jobs.c.set_id == set_id, *in_states, limit=limit)

    def newest(
        self, cluster: str | None, experiment: str | None, states: Sequence[State] | None, limit: int
    ) -> list[Job]:
        query = select(jobs).join(job_sets, job_sets.c.id == jobs.c.set_id).where(jobs.c.kind != Kind.WORKER)
        query = query.where(jobs.c.cluster == cluster) if cluster else query
        query = query.where(job_sets.c.experiment == experiment) if experiment else query
        query = query.where(jobs.c.state.in_(states)) if states else query
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(job_sets.c.created_at.desc(), jobs.c.position).limit(limit))
            return list(map(job_from, rows))

    def workers(self, set_id: str) -> list[Job]:
        return self._where(jobs.c.set_id == set_id, jobs.c.state.in_(list(State)), jobs.c.kind == Kind.WORKER)

    def watched(self, cluster: str) -> list[Job]:
        """Those that a poll decides about: all in the cluster's hands, and those waiting for another attempt."""
        in_hands = _PAST_WAITING & jobs.c.token.is_not(None)
        is_watched = (IS_LIVE, jobs.c.cluster == cluster, or_(in_hands, jobs.c.attempt > 1))
        # From one poll to the next most jobs stay as they are, and a version is far quicker to read than a row.
        known = self._last_watched.get(cluster)
        if known:
            with self._database.reading() as connection:
                versions = connection.execute(select(jobs.c.id, jobs.c.version).where(*is_watched)).all()
            found, changed = [], []
            for job_id, version in versions:
                if (job := known.get(job_id)) and job.version == version:
                    found.append(job)
                else:
                    changed.append(job_id)
            found += [job for batch in in_batches(changed) for job in self._where(*is_watched, jobs.c.id.in_(batch))]
        else:
            found = self._where(*is_watched)
        self._last_watched[cluster] = {job.id: job for job in found}
        return sorted(found, key=lambda job: job.position)

    def started(self, set_ids: Sequence[str], cluster: str) -> list[Job]:
        return self._where(jobs.c.set_id.in_(set_ids), jobs.c.cluster == cluster, jobs.c.started_at.is_not(None))

    def with_request(self, cluster: str) -> list[Job]:
        return self._where(_PAST_WAITING, jobs.c.cluster == cluster, jobs.c.request.is_not(None))

    def waiting(self, set_id: str, kind: Kind, limit: int, not_variants: Sequence[int] = ()) -> list[Job]:
        is_next = (jobs.c.set_id == set_id, jobs.c.state == State.WAITING, jobs.c.kind == kind)
        return self._where(*is_next, jobs.c.variant.not_in(not_variants), limit=limit)

    def sets_in_line(self, set_ids: Sequence[str]) -> set[str]:
        """Those that have a job waiting for a slot."""
        query = select(jobs.c.set_id).where(jobs.c.state == State.WAITING, jobs.c.kind != Kind.PACKED).distinct()
        with self._database.reading() as connection:
            return {
                s for batch in in_batches(set_ids) for s in connection.scalars(query.where(jobs.c.set_id.in_(batch)))
            }

    def slots_taken(self, cluster: str) -> list[tuple[str, int, State, int]]:
        """Counts by set, variant and state."""
        keys = (jobs.c.set_id, jobs.c.variant, jobs.c.state)
        query = select(*keys, func.count()).where(
            _PAST_WAITING, jobs.c.cluster == cluster, jobs.c.token.is_not(None), jobs.c.kind != Kind.PACKED
        )
        with self._database.reading() as connection:
            rows = connection.execute(query.group_by(*keys))
            return [(set_id, variant, State(state), count) for set_id, variant, state, count in rows]

    def counts(self, set_ids: Sequence[str]) -> dict[str, Counter[tuple[Kind, State]]]:
        keys = (jobs.c.set_id, jobs.c.state, jobs.c.kind)
        found: dict[str, Counter[tuple[Kind, State]]] = {set_id: Counter() for set_id in set_ids}
        with self._database.reading() as connection:
            for batch in in_batches(set_ids):
                query = select(*keys, func.count()).where(jobs.c.set_id.in_(batch)).group_by(*keys)
                for set_id, state, kind, count in connection.execute(query):
                    found[set_id][Kind(kind), State(state)] = count
        return found

    def earlier_attempts(self, set_id: str) -> list[Row[Any]]:
        query = select(attempts).join(jobs, jobs.c.id == attempts.c.job_id).where(attempts.c.set_id == set_id)
        with self._database.reading() as connection:
            return list(connection.execute(query.where(attempts.c.attempt < jobs.c.attempt)))

    def own_carriers(self, cluster: str, installation: str, tokens: Sequence[str]) -> dict[str, str]:
        """The set of each token that this installation has put into a name on this cluster."""
        query = select(carriers.c.token, carriers.c.set_id).join(job_sets, job_sets.c.id == carriers.c.set_id)
        query = query.where(carriers.c.cluster == cluster, job_sets.c.installation == installation)
        with self._database.reading() as connection:
            batches = (connection.execute(query.where(carriers.c.token.in_(b))) for b in in_batches(tokens))
            return {token: set_id for rows in batches for token, set_id in rows}

    def reclassify(self, decisions: Sequence[Decision], actor: str) -> None:
        """For ended jobs whose results turned out invalid, or valid after all. The accounts follow."""
        rows = [
            {"job": d.job.id, "number": d.job.attempt, "state": d.job.state, "reason": d.job.reason}
            for d in self.apply(decisions, actor)
        ]
        if rows:
            is_last = (attempts.c.job_id == bindparam("job")) & (attempts.c.attempt == bindparam("number"))
            with self._database.writing() as connection:
                connection.execute(update(attempts).where(is_last), rows)

    def add(self, new: Sequence[Job], lease: Lease) -> None:
        with self._database.writing() as connection:
            write_fenced(connection, lease)
            insert_jobs(connection, new)

    def apply(self, decisions: Sequence[Decision], actor: str, lease: Lease | None = None) -> list[Decision]:
        """Record those whose job has not changed since they were made, and return them."""
        changing = sorted((d for d in decisions if d.changes), key=lambda decision: decision.before.id)
        if not changing:
            return list(decisions)
        with self._database.writing() as connection:
            if lease:
                write_fenced(connection, lease)
            versions: dict[str, int] = {}
            for batch in in_batches([decision.before.id for decision in changing]):
                query = select(jobs.c.id, jobs.c.version).where(jobs.c.id.in_(batch)).order_by(jobs.c.id)
                versions.update((row.id, row.version) for row in connection.execute(query.with_for_update()))
            current = [d for d in changing if versions.get(d.before.id) == d.before.version]
            _update_jobs(connection, current)
            _record_history(connection, current, actor, self._database.now())
        stale = set(changing).difference(current)
        return [decision for decision in decisions if decision not in stale]


def _update_jobs(connection: Connection, decisions: Sequence[Decision]) -> None:
    by_columns: dict[tuple[str, ...], list[dict[str, Any]]] = defaultdict(list)
    for decision in decisions:
        decision.job.version = decision.before.version + 1
        before = vars(decision.before)
        changed = {name: value for name, value in vars(decision.job).items() if value != before[name]}
        by_columns[tuple(changed)].append(changed | {"job": decision.before.id})
    for rows in by_columns.values():
        connection.execute(update(jobs).where(jobs.c.id == bindparam("job")), rows)


def _record_history(connection: Connection, decisions: Sequence[Decision], actor: str, now: float) -> None:
    """In the transition's own transaction, so that each attempt is accounted exactly once."""
    happened = [
        {
            "at": now,
            "set_id": d.job.set_id,
            "job_id": d.job.id,
            "cluster": d.job.cluster,
            "attempt": d.before.attempt,
            "from_state": d.before.state,
            "to_state": d.job.state,
            "why": d.why,
            "actor": actor,
            "finding": d.finding,
        }
        for d in decisions
        if d.why
    ]
    ended = [{"job_id": d.ended.id, **{name: vars(d.ended)[name] for name in _ACCOUNTED}} for d in decisions if d.ended]
    named = {
        d.job.carrier: {"token": d.job.carrier, "set_id": d.job.set_id, "cluster": d.job.cluster}
        for d in decisions
        if d.job.carrier and d.before.state is State.WAITING
    }
    for table, rows in ((events, happened), (attempts, ended), (carriers, list(named.values()))):
        if rows:
            connection.execute(insert(table), rows)
