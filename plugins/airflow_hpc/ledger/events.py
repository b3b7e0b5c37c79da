"""The append-only log of what happened to each job. Transitions write to it in `transitions.record`."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, func, insert, or_, select

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.tables import events, job_sets
from airflow_hpc.model.event import Event
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.states import State

_STATES = {state.value: state for state in State}


def _event_from(row: Row[Any]) -> Event:
    values = dict(row._mapping)
    for name in ("from_state", "to_state"):
        values[name] = _STATES.get(values[name])
    return Event(**values)


class Events:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _where(self, *conditions: ColumnElement[bool]) -> list[Event]:
        with self._database.reading() as connection:
            rows = connection.execute(select(events).where(*conditions).order_by(events.c.id))
            return [_event_from(row) for row in rows]

    def of_job(self, job: Tracked) -> list[Event]:
        """With those of its whole set, such as being collected."""
        return self._where(events.c.set_id == job.set_id, or_(events.c.job_id == job.id, events.c.job_id.is_(None)))

    def since(self, after: int, set_ids: Sequence[str], in_full: Sequence[str]) -> list[Event]:
        """Of the sets that are not `in_full`, only failures, the reaper's findings, and what is no transition."""
        stands_out = events.c.finding.is_not(None) | events.c.to_state.is_(None) | (events.c.to_state == State.FAILED)
        wanted = or_(events.c.set_id.in_(in_full), stands_out)
        return self._where(events.c.id > after, events.c.set_id.in_(set_ids), wanted)

    def findings(self, cluster: str, after: int, until: int) -> list[Event]:
        in_range = events.c.id.between(after + 1, until)
        return self._where(in_range, events.c.cluster == cluster, events.c.finding.is_not(None))

    def has_since(self, set_id: str, cluster: str, why: str, at: float) -> bool:
        return bool(
            self._where(events.c.set_id == set_id, events.c.cluster == cluster, events.c.why == why, events.c.at >= at)
        )

    def last_id(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.max(events.c.id))) or 0

    def add(self, set_id: str, cluster: str, why: str, actor: str, finding: str | None = None) -> None:
        """About a whole set."""
        values = {"set_id": set_id, "cluster": cluster, "why": why, "actor": actor, "finding": finding}
        with self._database.writing() as connection:
            connection.execute(insert(events).values(at=self._database.now(), **values))

    def prune(self, collected_before: float) -> int:
        old = select(job_sets.c.id).where(job_sets.c.collected_at < collected_before)
        with self._database.writing() as connection:
            return connection.execute(delete(events).where(events.c.set_id.in_(old))).rowcount
