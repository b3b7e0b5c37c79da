"""One row for each pilot that has been used or resized."""

from typing import Any

from sqlalchemy import insert, select, update

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.leases import Lease, write_fenced
from airflow_hpc.ledger.tables import clusters, pilots
from airflow_hpc.model.pilot import PilotState


class Pilots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def on(self, cluster: str) -> dict[str, PilotState]:
        with self._database.reading() as connection:
            rows = connection.execute(select(pilots).filter_by(cluster=cluster))
            return {row.name: PilotState(**row._mapping) for row in rows}

    def set(self, cluster: str, name: str, lease: Lease | None = None, **values: Any) -> None:
        """The cluster must have its row, whose lock keeps two from adding the same pilot."""
        with self._database.writing() as connection:
            if lease:
                write_fenced(connection, lease)
            else:
                connection.execute(select(clusters.c.name).filter_by(name=cluster).with_for_update())
            if not connection.execute(update(pilots).filter_by(cluster=cluster, name=name).values(values)).rowcount:
                connection.execute(insert(pilots).values(cluster=cluster, name=name, **values))
