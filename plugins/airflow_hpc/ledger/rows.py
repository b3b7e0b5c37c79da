"""Between a job or a worker, with its current attempt, and the two rows that hold them."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from types import NoneType
from typing import Any, Generic, TypeVar

from sqlalchemy import Column, Connection, Row, Table, insert, select

from airflow_hpc.ledger import tables
from airflow_hpc.ledger.unreadable import UnreadableJob, UnreadableWorker
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Job, Tracked, Worker
from airflow_hpc.model.states import LIVE_STATES, Action, Reason, State

T = TypeVar("T", bound=Tracked)
_OF_ATTEMPT = [field.name for field in fields(Attempt)]
_FIRST_ATTEMPT = Attempt()
_MEMBERS: dict[str, dict[str | None, Any]] = {
    name: {None: None, **{member.value: member for member in members}}
    for name, members in {"state": State, "reason": Reason, "request": Action, "request_reason": Reason}.items()
}
_UNREADABLE_STATE = State.STALLED  # The job may be alive.


def state_from(text: str) -> State:
    state: State = _MEMBERS["state"].get(text, _UNREADABLE_STATE)
    return state


def _types_in(column: Column[Any]) -> tuple[type, ...]:
    kind = {"params": dict, "hosts": list}.get(column.name) or getattr(column.type, "impl", column.type).python_type
    types = (int, float) if kind in (int, float) else (kind,)
    return (*types, NoneType) if column.nullable else types


class Rows(Generic[T]):
    def __init__(self, record: type[T], stand_in: type[T], table: Table, attempts: Table) -> None:
        self._record, self._stand_in, self.table, self.attempts, self.c = record, stand_in, table, attempts, table.c
        self._names = [column.name for column in table.c if column.name != "attempt"]
        self._columns = [*(table.c[name] for name in self._names), *(attempts.c[name] for name in _OF_ATTEMPT)]
        self._misfits = cache(self._find_misfits)
        is_current = (attempts.c.tracked_id == table.c.id) & (attempts.c.number == table.c.attempt)
        self.query = select(*self._columns).outerjoin_from(table, attempts, is_current)
        self.is_live = table.c.state.in_(sorted(LIVE_STATES))
        self.is_past_waiting = table.c.state.in_(sorted(LIVE_STATES - {State.WAITING}))
        # Past waiting, only a job that is held before it was submitted has none.
        has_token = select(attempts.c.token).where(is_current, attempts.c.token.is_not(None)).correlate(table).exists()
        self.has_token = self.is_past_waiting & ((table.c.state != State.HELD) | has_token)

    def _find_misfits(self, types: tuple[type, ...]) -> tuple[str, ...]:
        """SQLite lets any column hold anything, and JSON can have any shape."""
        return tuple(c.name for c, kind in zip(self._columns, types, strict=True) if kind not in _types_in(c))

    def read(self, row: Row[Any]) -> T:
        """One of `query`."""
        tracked, attempt = object.__new__(self._record), object.__new__(Attempt)
        tracked.__dict__ = values = dict(zip(self._names, row, strict=False))
        attempt.__dict__ = dict(zip(_OF_ATTEMPT, row[len(self._names) :], strict=True))
        values["attempt"], unreadable = attempt, self._misfits(tuple(map(type, row)))
        for name, members in _MEMBERS.items():
            try:
                values[name] = members[values[name]]
            except KeyError:
                unreadable += () if name in unreadable else (name,)
        return self._mended(tracked, unreadable) if unreadable else tracked

    def _mended(self, damaged: T, unreadable: Sequence[str]) -> T:
        stand_in, defaults = object.__new__(self._stand_in), self._record("", "", 0, "", state=_UNREADABLE_STATE)
        own = [name for name in unreadable if name in self._names]
        table = self.table if own else self.attempts
        stand_in.__dict__ = vars(damaged) | {"table": table.name, "columns": own or list(unreadable)}
        for name in unreadable:
            target, source = (stand_in, defaults) if name in own else (stand_in.attempt, defaults.attempt)
            setattr(target, name, getattr(source, name))
        return stand_in

    def insert(self, connection: Connection, new: Sequence[T]) -> None:
        if new:
            connection.execute(insert(self.table), [vars(one) | {"attempt": one.attempt.number} for one in new])
            self.insert_attempts(connection, new)

    def insert_attempts(self, connection: Connection, new: Sequence[Tracked]) -> None:
        is_blank = all(one.attempt == _FIRST_ATTEMPT for one in new)
        rows = [
            {"tracked_id": one.id, "set_id": one.set_id, **({"number": 1} if is_blank else vars(one.attempt))}
            for one in new
        ]
        if rows:
            connection.execute(insert(self.attempts), rows)


JOBS = Rows[Job](Job, UnreadableJob, tables.jobs, tables.attempts)
WORKERS = Rows[Worker](Worker, UnreadableWorker, tables.workers, tables.worker_attempts)
