"""The one place where a job or a worker changes: compare and set, with its attempt and its event in one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Update, bindparam, insert, select, update

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.leases import Lease, write_fenced
from airflow_hpc.ledger.rows import JOBS, WORKERS, Rows
from airflow_hpc.ledger.tables import OUTCOME, allocations, events
from airflow_hpc.model.allocation import Allocation
from airflow_hpc.model.job import Job
from airflow_hpc.model.rules.decision import Decision

Values = dict[str, Any]


class Transitions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(
        self, decisions: Sequence[Decision], actor: str, lease: Lease | None = None, new: Sequence[Allocation] = ()
    ) -> list[Decision]:
        """Records those whose job has not changed since they were made, and returns them."""
        changing = sorted((d for d in decisions if d.changes), key=lambda decision: decision.before.id)
        if not changing:
            return list(decisions)
        with self._database.writing() as connection:
            if lease:
                write_fenced(connection, lease)
            current = _write(connection, JOBS, [d for d in changing if isinstance(d.before, Job)])
            current += _write(connection, WORKERS, [d for d in changing if not isinstance(d.before, Job)])
            now = self._database.now()
            happened = [_event(decision, actor, now) for decision in current if decision.why]
            for table, rows in ((events, happened), (allocations, list(map(vars, new)))):
                if rows:
                    connection.execute(insert(table), rows)
        stale = set(changing).difference(current)
        return [decision for decision in decisions if decision not in stale]


def _write(connection: Connection, rows: Rows[Any], decisions: Sequence[Decision]) -> list[Decision]:
    versions: dict[str, int] = {}
    for batch in in_batches([decision.before.id for decision in decisions]):
        query = select(rows.c.id, rows.c.version).where(rows.c.id.in_(batch)).order_by(rows.c.id)
        versions.update((row.id, row.version) for row in connection.execute(query.with_for_update()))
    current = [d for d in decisions if versions.get(d.before.id) == d.before.version]
    if current:
        attempt = rows.attempts.c
        is_its_attempt = (attempt.tracked_id == bindparam("its_id"), attempt.number == bindparam("its_number"))
        _update(connection, update(rows.table).where(rows.c.id == bindparam("its_id")), map(_own_changes, current))
        _update(connection, update(rows.attempts).where(*is_its_attempt), filter(None, map(_attempt_changes, current)))
        rows.insert_attempts(connection, [d.after for d in current if d.attempt.number != d.before.attempt.number])
    return current


def _own_changes(decision: Decision) -> Values:
    before, after = decision.before, decision.after
    after.version = before.version + 1
    changes = _changes(vars(before), vars(after))
    if changes.pop("attempt", None) and after.attempt.number != before.attempt.number:
        changes["attempt"] = after.attempt.number
    return changes | {"its_id": before.id}


def _attempt_changes(decision: Decision) -> Values | None:
    """Of the attempt that was current. It is accounted by being given its outcome, so that happens once."""
    before, last = decision.before, decision.ended or decision.after
    changes = _changes(vars(before.attempt), vars(last.attempt))
    if last.state.is_final:
        changes |= {name: getattr(last, name) for name in OUTCOME}
    return changes | {"its_id": before.id, "its_number": before.attempt.number} if changes else None


def _changes(before: Values, after: Values) -> Values:
    return {name: value for name, value in after.items() if value != before[name]}


def _update(connection: Connection, statement: Update, changes: Iterable[Values]) -> None:
    by_columns = defaultdict(list)
    for values in changes:
        by_columns[tuple(values)].append(values)
    for alike in by_columns.values():
        connection.execute(statement, alike)


def _event(decision: Decision, actor: str, now: float) -> Values:
    before, after = decision.before, decision.after
    return {
        "at": now,
        "set_id": after.set_id,
        "job_id": after.id,
        "cluster": after.cluster,
        "attempt": before.attempt.number,
        "from_state": before.state,
        "to_state": after.state,
        "why": decision.why,
        "actor": actor,
        "finding": decision.finding,
    }
