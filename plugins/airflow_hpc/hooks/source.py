"""An experiment's `source`, with the credentials of its connection."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path

from airflow_hpc.config.experiments import Definition
from airflow_hpc.engine.planning.checkout import Checkout, Credentials, check_out
from airflow_hpc.engine.planning.plan import Point
from airflow_hpc.hooks.secrets import read_connection
from airflow_hpc.model.job_set import Provenance


async def fetch_source(
    definition: Definition, points: Sequence[Point], scratch: Path, earlier: Iterable[Provenance] = ()
) -> Checkout | None:
    if not (points and (source := definition.experiment.source)):
        return None
    credentials = Credentials()
    if source.connection:
        try:
            connection = await asyncio.to_thread(read_connection, source.connection)
        except ValueError as error:
            raise definition.error(("source", "connection"), str(error)) from None
        credentials = Credentials(connection.login, connection.password, connection.extra_dejson)
    return await asyncio.to_thread(check_out, definition, points[0].params, credentials, scratch, earlier)
