"""Every allocation that was ever about to be submitted. `transitions` adds them."""

from collections.abc import Sequence

from sqlalchemy import select

from airflow_hpc.ledger.database import Database, in_batches
from airflow_hpc.ledger.tables import allocations, job_sets
from airflow_hpc.model.allocation import Allocation, Cargo


class Allocations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, token: str) -> Allocation | None:
        with self._database.reading() as connection:
            row = connection.execute(select(allocations).filter_by(token=token)).first()
        return Allocation(token, row.set_id, row.cluster, row.variant, Cargo(row.cargo), row.indices) if row else None

    def sets_of(self, cluster: str, installation: str, tokens: Sequence[str]) -> dict[str, str]:
        """The set of each token that this installation has used on this cluster."""
        c = allocations.c
        query = select(c.token, c.set_id).join(job_sets, job_sets.c.id == c.set_id)
        query = query.where(c.cluster == cluster, job_sets.c.installation == installation)
        with self._database.reading() as connection:
            batches = (connection.execute(query.where(c.token.in_(batch))) for batch in in_batches(tokens))
            return {token: set_id for rows in batches for token, set_id in rows}
