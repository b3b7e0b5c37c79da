"""The marks on what is set aside."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.leases import Lease, write_fenced
from airflow_hpc.ledger.tables import events, job_sets, set_aside
from airflow_hpc.model.aside import CYCLE_STEPS, FINDING, Mark, pause_after

_KEY = [column.name for column in set_aside.primary_key]
_BY_KEY = delete(set_aside).where(*(set_aside.c[name] == bindparam(name) for name in _KEY))


def _key(mark: Mark) -> tuple[str, ...]:
    return tuple(getattr(mark, name) for name in _KEY)


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[Mark]:
    query = select(set_aside).where(condition).order_by(set_aside.c.since)
    return [Mark(**row) for row in connection.execute(query).mappings()]


def _of_sets(connection: Connection, set_ids: Sequence[str]) -> list[Mark]:
    return [mark for batch in in_batches(set_ids) for mark in _where(connection, set_aside.c.set_id.in_(batch))]


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def on(self, cluster: str) -> list[Mark]:
        with self._database.reading() as connection:
            return _where(connection, set_aside.c.cluster == cluster)

    def of_sets(self, set_ids: Sequence[str]) -> list[Mark]:
        with self._database.reading() as connection:
            return _of_sets(connection, set_ids)

    def settle(self, failed: Sequence[Mark], lifted: Sequence[Mark], actor: str, lease: Lease | None = None) -> None:
        """The event log gets one line when a mark is set, and one when it goes."""
        if not failed and not lifted:
            return
        set_ids = sorted({mark.set_id for mark in (*failed, *lifted)})
        with self._database.writing() as connection:
            if lease:
                write_fenced(connection, lease)
            for batch in in_batches(set_ids):
                locked = select(job_sets.c.id).where(job_sets.c.id.in_(batch)).order_by(job_sets.c.id)
                connection.execute(locked.with_for_update())
            standing = {_key(mark): mark for mark in _of_sets(connection, set_ids)}
            rows, told = [], []
            for mark in failed:
                since = standing.get(_key(mark), mark).since
                rows.append(vars(replace(mark, since=since, retry_at=mark.since + pause_after(mark.since - since))))
                if _key(mark) not in standing:
                    # The reaper reports the other steps itself, in every pass.
                    finding = FINDING if mark.step in CYCLE_STEPS else None
                    told.append((mark, f"set aside, and will be tried again, as {mark.why}", finding))
            told += [(mark, f"no longer set aside for {mark.step}", None) for mark in lifted if _key(mark) in standing]
            connection.execute(_BY_KEY, [dict(zip(_KEY, _key(mark), strict=True)) for mark in (*failed, *lifted)])
            if rows:
                connection.execute(insert(set_aside), rows)
            self._tell(connection, told, actor)

    def _tell(self, connection: Connection, told: Sequence[tuple[Mark, str, str | None]], actor: str) -> None:
        rows = [
            {
                "at": self._database.now(),
                "set_id": mark.set_id,
                "job_id": None if mark.subject == mark.set_id else mark.subject,
                "cluster": mark.cluster,
                "why": why,
                "actor": actor,
                "finding": finding,
            }
            for mark, why, finding in told
        ]
        if rows:
            connection.execute(insert(events), rows)
