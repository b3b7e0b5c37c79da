"""The history of metrics."""

import hashlib
import json
from collections.abc import Mapping, Sequence

from sqlalchemy import delete, func, insert, select, update

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.tables import job_sets, samples
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.result import Verdict
from airflow_hpc.model.samples import Sample

_STORED = [column for column in samples.c if column.name != "point"]


def point_key(params: Mapping[str, Scalar]) -> str:
    return hashlib.sha256(json.dumps(params, sort_keys=True).encode()).hexdigest()[:24]


class Samples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replace(self, set_id: str, new: Sequence[Sample]) -> None:
        rows = [{c.name: getattr(s, c.name) for c in _STORED} | {"point": point_key(s.params)} for s in new]
        with self._database.writing() as connection:
            connection.execute(select(job_sets.c.id).filter_by(id=set_id).with_for_update())
            connection.execute(delete(samples).filter_by(set_id=set_id))
            if rows:
                connection.execute(insert(samples), rows)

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
            rows = connection.execute(query.where(ranked.c.age <= per_series) if per_series else query)
            return [Sample(verdict=Verdict(row.pop("verdict")), **row) for row in map(dict, rows.mappings())]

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
            accepted = update(samples).where(*chosen, samples.c.set_id == set_id).values(accepted=True)
            return connection.execute(accepted).rowcount
