"""Sets of jobs, and their directories."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, func, insert, or_, select, update
from sqlalchemy.exc import IntegrityError

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.rows import JOBS, WORKERS
from airflow_hpc.ledger.tables import attempts, job_sets, placements, set_aside, worker_attempts
from airflow_hpc.ledger.unreadable import UnreadablePlacement, UnreadableSet
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import JobSet, Owner, Placement, Variant
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.steps import StepOfRun

_PLAIN = ("id", "experiment", "size", "created_at", "labels", "owner_misses")
_RESULT = ("result_url", "result_state", "collected_at", "advice")
_OWNER = (
    "installation",
    "dag_id",
    "run_id",
    "task_id",
    "map_index",
    "generation",
    "task_instance",
    "process",
    "waits",
)


def _task_key(owner: Owner) -> str:
    return json.dumps([owner.installation, owner.dag_id, owner.run_id, owner.task_id, owner.map_index])


def set_from(row: Row[Any]) -> JobSet:
    values, unreadable = dict(row._mapping), []
    try:
        policy = RunPolicy.from_stored(row.policy)
    except (ValueError, TypeError):
        policy, unreadable = RunPolicy(), ["policy"]
    if not isinstance(row.labels, dict):
        values["labels"] = {}
        unreadable.append("labels")
    try:
        step = None if row.step is None else StepOfRun(**row.step)
    except TypeError:
        step = None
        unreadable.append("step")
    job_set = (UnreadableSet if unreadable else JobSet)(
        owner=Owner(**{name: values[name] for name in _OWNER}, user=row.user_name),
        policy=policy,
        step=step,
        superseded=row.task_key is None,
        **{name: values[name] for name in _PLAIN + _RESULT},
    )
    if isinstance(job_set, UnreadableSet):
        job_set.columns = unreadable
    return job_set


def _placement_from(row: Row[Any]) -> Placement:
    values = dict(row._mapping)
    try:
        return Placement(variants=[Variant(**variant) for variant in values.pop("variants")], **values)
    except TypeError:
        stand_in = UnreadablePlacement(variants=[], **values)
        stand_in.columns = ["variants"]
        return stand_in


def _placement_row(placement: Placement) -> dict[str, Any]:
    return vars(placement) | {"variants": [vars(variant) for variant in placement.variants]}


class Sets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[JobSet]:
        """Newest first."""
        query = select(job_sets).where(*conditions).order_by(job_sets.c.created_at.desc()).limit(limit)
        with self._database.reading() as connection:
            return [set_from(row) for row in connection.execute(query)]

    def get(self, set_id: str) -> JobSet:
        if found := self.with_ids([set_id]):
            return found[set_id]
        raise InputError(f"The ledger has no set of jobs {set_id!r}. Do all machines share one ledger?")

    def with_ids(self, ids: Sequence[str]) -> dict[str, JobSet]:
        return {found.id: found for batch in in_batches(ids) for found in self._where(job_sets.c.id.in_(batch))}

    def current(self, owner: Owner) -> JobSet | None:
        return next(iter(self._where(job_sets.c.task_key == _task_key(owner))), None)

    def generations(self, owner: Owner) -> list[JobSet]:
        """All that the task has recorded, newest first."""
        return self._where(*(job_sets.c[name] == getattr(owner, name) for name in _OWNER[:5]))

    def of_run(self, run_id: str, dag_id: str | None = None) -> list[JobSet]:
        """The current set of each of the run's submit tasks."""
        of_dag = [job_sets.c.dag_id == dag_id] if dag_id else []
        return self._where(job_sets.c.run_id == run_id, job_sets.c.task_key.is_not(None), *of_dag)

    def of_process(self, process: str) -> list[JobSet]:
        return self._where(job_sets.c.process == process)

    def record(
        self, job_set: JobSet, new: Sequence[Job], places: Sequence[Placement], replacing: JobSet | None
    ) -> JobSet:
        """Returns the task's set, which is another if a second try of the task got there first."""
        owner = job_set.owner
        row = {name: getattr(job_set, name) for name in _PLAIN} | {name: getattr(owner, name) for name in _OWNER}
        row |= {
            "task_key": _task_key(owner),
            "user_name": owner.user,
            "policy": job_set.policy.to_stored(),
            "step": job_set.step and vars(job_set.step),
        }
        try:
            with self._database.writing() as connection:
                if replacing:
                    connection.execute(update(job_sets).filter_by(id=replacing.id).values(task_key=None))
                connection.execute(insert(job_sets).values(row))
                connection.execute(insert(placements), [_placement_row(place) for place in places])
                for batch in in_batches(new):
                    JOBS.insert(connection, batch)
        except IntegrityError:
            if winner := self.current(owner):
                return winner
            raise
        return job_set

    def update(self, set_id: str, **values: Any) -> None:
        with self._database.writing() as connection:
            connection.execute(update(job_sets).filter_by(id=set_id).values(values))

    def last_ended_at(self, set_id: str) -> float:
        queries = (select(func.max(table.c.ended_at)).filter_by(set_id=set_id) for table in (attempts, worker_attempts))
        with self._database.reading() as connection:
            return float(max(connection.scalar(query) or 0 for query in queries))

    def _placements(self, *conditions: ColumnElement[bool]) -> list[Placement]:
        with self._database.reading() as connection:
            return [_placement_from(row) for row in connection.execute(select(placements).where(*conditions))]

    def placements(self, set_ids: Sequence[str]) -> list[Placement]:
        return [p for batch in in_batches(set_ids) for p in self._placements(placements.c.set_id.in_(batch))]

    def clusters_in_use(self, installation: str, removed_since: float) -> list[str]:
        recent = placements.c.removed_at.is_(None) | (placements.c.removed_at > removed_since)
        query = select(placements.c.cluster).join(job_sets, job_sets.c.id == placements.c.set_id).distinct()
        with self._database.reading() as connection:
            return sorted(connection.scalars(query.where(recent, job_sets.c.installation == installation)))

    def present_on(self, cluster: str) -> list[Placement]:
        """Those not yet removed."""
        return self._placements(placements.c.cluster == cluster, placements.c.removed_at.is_(None))

    def uncollected_directories(self, cluster: str, limit: int) -> list[str]:
        """The newest that are staged."""
        query = (
            select(placements.c.directory)
            .join(job_sets, job_sets.c.id == placements.c.set_id)
            .where(placements.c.cluster == cluster, placements.c.staged, placements.c.removed_at.is_(None))
            .where(job_sets.c.collected_at.is_(None))
        )
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(job_sets.c.created_at.desc()).limit(limit)))

    def active_on(self, cluster: str) -> list[Placement]:
        """Those of sets that have a live job or worker, here or on another of their clusters."""
        live = (select(rows.c.id).where(rows.c.set_id == placements.c.set_id, rows.is_live) for rows in (JOBS, WORKERS))
        has_live_job = or_(*(query.exists() for query in live))
        return self._placements(placements.c.cluster == cluster, placements.c.removed_at.is_(None), has_live_job)

    def update_placement(self, placement: Placement, *names: str) -> None:
        row = _placement_row(placement)
        ours = update(placements).filter_by(set_id=placement.set_id, cluster=placement.cluster)
        with self._database.writing() as connection:
            connection.execute(ours.values({name: row[name] for name in names}))

    def mark_removed(self, placement: Placement) -> bool:
        """False if another process did so first."""
        ours = update(placements).filter_by(set_id=placement.set_id, cluster=placement.cluster, removed_at=None)
        with self._database.writing() as connection:
            is_first = connection.execute(ours.values(removed_at=self._database.now())).rowcount == 1
            # Nothing is left to try again.
            here = set_aside.c.cluster.in_([placement.cluster, ""])
            connection.execute(delete(set_aside).where(set_aside.c.set_id == placement.set_id, here))
        return is_first
