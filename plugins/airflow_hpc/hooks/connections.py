"""Gives the engine Airflow's SSH connections."""

from typing import TYPE_CHECKING

from airflow_hpc.engine.context import Engine
from airflow_hpc.model.errors import LoginError

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection


async def connect(conn_id: str) -> "SSHClientConnection":
    # Slow to import, and most tasks of a run never log in.
    from airflow.sdk.exceptions import AirflowNotFoundException, AirflowSecretsBackendAccessDenied

    from airflow_hpc.hooks.login import log_in

    try:
        return await log_in(conn_id)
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


def new_engine(actor: str) -> Engine:
    return Engine(actor, connect)
