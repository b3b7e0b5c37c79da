"""The history of metrics."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, func, insert, select, update

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.tables import facts, job_sets, samples
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.result import Verdict
from airflow_hpc.model.samples import Sample

_STORED = [column for column in samples.c if column.name != "point"]


def point_key(params: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(params, sort_keys=True).encode()).hexdigest()[:24]


def _sample_from(row: dict[str, Any]) -> Sample | None:
    """An unreadable one is left out, or it would keep every later run of its experiment from being collected."""
    if row["verdict"] not in list(Verdict) or not isinstance(row["params"], dict):
        return None
    row["verdict"], row["labels"] = Verdict(row["verdict"]), row["labels"] if isinstance(row["labels"], dict) else {}
    return Sample(**row)


class Samples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replace(self, set_id: str, new: Sequence[Sample]) -> None:
        rows: list[dict[str, Any]] = [
            {c.name: getattr(s, c.name) for c in _STORED} | {"point": point_key(s.params)} for s in new
        ]
        distinct = {}
        for row in rows:
            digest = point_key(row["facts"])
            distinct[digest] = {"set_id": set_id, "digest": digest, "facts": row["facts"]}
            row["facts"] = digest
        with self._database.writing() as connection:
            connection.execute(select(job_sets.c.id).filter_by(id=set_id).with_for_update())
            for table, own in ((samples, rows), (facts, list(distinct.values()))):
                connection.execute(delete(table).filter_by(set_id=set_id))
                if own:
                    connection.execute(insert(table), own)

    def history(self, experiment: str, per_series: int | None = None) -> list[Sample]:
        """Oldest first. `per_series` keeps only the latest of each cluster, point and metric.

        Regressions are counted apart, so that however long one lasts, it cannot push out its baseline.
        """
        regressed = (samples.c.verdict == Verdict.REGRESSED) & ~samples.c.accepted
        unusable = regressed | samples.c.value.is_(None)
        series = (samples.c.cluster, samples.c.point, samples.c.metric, unusable)
        age = func.row_number().over(partition_by=series, order_by=samples.c.at.desc()).label("age")
        ranked = (
            select(*_STORED, job_sets.c.run_id, job_sets.c.labels, age)
            .join(job_sets, job_sets.c.id == samples.c.set_id)
            .where(samples.c.experiment == experiment)
            .subquery()
        )
        query = select(*(column for column in ranked.c if column.name != "age")).order_by(ranked.c.at)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(ranked.c.age <= per_series) if per_series else query).all()
            known = {
                (row.set_id, row.digest): row.facts
                for batch in in_batches(list({row.set_id for row in rows}))
                for row in connection.execute(select(facts).where(facts.c.set_id.in_(batch)))
                if isinstance(row.facts, dict)
            }
        whole = ({**row._mapping, "facts": known.get((row.set_id, row.facts), {})} for row in rows)
        return [sample for row in whole if (sample := _sample_from(row))]

    def accept(self, experiment: str, run_id: str | None, metric: str | None) -> int:
        """Make one run's values the new level. Returns how many there were."""
        chosen = [samples.c.experiment == experiment, samples.c.value.is_not(None)]
        chosen += [samples.c.metric == metric] if metric else []
        latest = select(samples.c.set_id).join(job_sets, job_sets.c.id == samples.c.set_id).where(*chosen)
        latest = latest.where(job_sets.c.run_id == run_id) if run_id else latest
        with self._database.writing() as connection:
            set_id = connection.scalar(latest.order_by(samples.c.at.desc()).limit(1))
            if set_id is None:
                raise InputError(f"The ledger has no such value of {experiment!r}. See `airflow-hpc history`.")
            its = connection.execute(select(job_sets).filter_by(id=set_id)).one()
            steps = select(job_sets.c.id).filter_by(dag_id=its.dag_id, run_id=its.run_id)
            steps = steps.where(job_sets.c.step.is_not(None), job_sets.c.task_key.is_not(None))
            of_the_run = (samples.c.set_id == set_id) | samples.c.set_id.in_(steps)
            accepted = update(samples).where(*chosen, of_the_run).values(accepted=True)
            return connection.execute(accepted).rowcount
