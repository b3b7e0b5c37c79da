"""Gives the engine Airflow's SSH connections."""

import asyncio
import math
from typing import TYPE_CHECKING

from airflow_hpc.compat.supervisor import AirflowAwayError, is_connection_missing
from airflow_hpc.config.settings import load_settings
from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.bundle import copy_clusters
from airflow_hpc.ledger.database import LedgerError
from airflow_hpc.model.errors import LoginError

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

OUTAGES = (LedgerError, AirflowAwayError)
"""On our own side. They say nothing about a job or a cluster."""


async def connect(conn_id: str, patience: float = math.inf) -> "SSHClientConnection":
    # Slow to import, and most tasks of a run never log in.
    from airflow.sdk.exceptions import AirflowNotFoundException, AirflowSecretsBackendAccessDenied

    try:
        return await _log_in(conn_id, patience)
    except AirflowSecretsBackendAccessDenied:
        raise LoginError(f"Airflow does not let this task read the connection '{conn_id}'.") from None
    except AirflowNotFoundException:
        raise LoginError(
            f"Airflow has no connection '{conn_id}'. Add it under Admin > Connections, "
            f"or set AIRFLOW_CONN_{conn_id.upper()}."
        ) from None
    except ValueError as error:
        raise LoginError(f"The connection '{conn_id}' cannot be used: {error}") from None
    except OSError as error:
        if error.filename is None:
            raise
        # Without the name: people paste the key itself where its path belongs.
        raise LoginError(
            f"The key_file or known_hosts of connection '{conn_id}' cannot be read: {error.strerror}."
        ) from None


async def _log_in(conn_id: str, patience: float) -> "SSHClientConnection":
    from airflow.sdk.exceptions import AirflowNotFoundException

    from airflow_hpc.hooks.login import log_in

    try:
        return await log_in(conn_id, patience)
    except AirflowNotFoundException:
        # Airflow also says so when it could not look.
        if await asyncio.to_thread(is_connection_missing, conn_id):
            raise
        raise AirflowAwayError(f"Airflow gave no answer about the connection '{conn_id}'.") from None


def new_engine(actor: str) -> Engine:
    settings = load_settings()
    if settings.clusters_in_bundle:
        copy_clusters(settings)
        # The copy may be this machine's first.
        settings = load_settings()
    return Engine(actor, connect, settings)
