"""Reading an experiment's secrets from Airflow, and so from any secrets backend."""

import logging
from typing import cast

from airflow.sdk import Connection, Variable
from airflow.sdk.exceptions import AirflowNotFoundException, AirflowSecretsBackendAccessDenied

from airflow_hpc.compat.supervisor import AirflowAwayError, is_connection_missing, read_variable
from airflow_hpc.config.experiments import Definition
from airflow_hpc.model.base import as_text, storable
from airflow_hpc.model.secrets import SHORTEST_MASKED, Secret

MAX_BYTES = 100_000
"""Linux takes no variable of over 128 KiB."""

log = logging.getLogger(__name__)


def read_secrets(definition: Definition) -> dict[str, str]:
    """By the name that the job gets. It blocks."""
    values = {}
    for name, secret in definition.experiment.secrets.items():
        try:
            value = storable(_variable(secret.variable) if secret.variable else _field(secret))
            if len(value.encode()) > MAX_BYTES:
                raise ValueError(f"it is past the limit of {MAX_BYTES:,} bytes.")
        except AirflowSecretsBackendAccessDenied:
            raise definition.error(("secrets", name), "Airflow does not let this task read it.") from None
        except ValueError as error:
            raise definition.error(("secrets", name), str(error)) from None
        if len(value) < SHORTEST_MASKED:
            log.warning("The secret %s has under %d characters, so it is not masked in logs.", name, SHORTEST_MASKED)
        values[name] = value
    return values


def _variable(key: str) -> str:
    # Airflow also gives the default when it could not look. Asked again, its database says which it was.
    if value := Variable.get(key, default=None) or read_variable(key):
        return str(value)
    raise ValueError(f"Airflow has no variable '{key}', or it is empty. Add it under Admin > Variables.")


def read_connection(conn_id: str) -> Connection:
    """Raises `ValueError` if there is none. It blocks."""
    try:
        return cast(Connection, Connection.get(conn_id))
    except AirflowNotFoundException:
        if is_connection_missing(conn_id):
            raise ValueError(f"Airflow has no connection '{conn_id}'. Add it under Admin > Connections.") from None
        raise AirflowAwayError(f"Airflow gave no answer about the connection '{conn_id}'.") from None


def _field(secret: Secret) -> str:
    conn_id, (field, _, key) = secret.connection or "", secret.field.partition(".")
    connection = read_connection(conn_id)
    value = as_text(connection.extra_dejson.get(key) if key else getattr(connection, field))
    if not value or not isinstance(value, str):
        raise ValueError(f"the connection '{conn_id}' has no text in {secret.field}.")
    return value
