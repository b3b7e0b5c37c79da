"""Asking Airflow from a task, a trigger or a DAG file. Airflow is imported only when asked."""

import os
import sys
from typing import Any

from airflow_hpc.model.errors import ClusterError

_TASK_RUNNER = "airflow.sdk.execution_time.task_runner"


class AirflowAwayError(ClusterError):
    """Airflow's API server, its database or a secrets backend gave no answer."""


def _supervisor() -> Any:
    """The line to Airflow that a task, a trigger and a DAG file that is being parsed have."""
    return getattr(sys.modules.get(_TASK_RUNNER), "SUPERVISOR_COMMS", None)


def is_supervised() -> bool:
    return bool(_supervisor())


def _ask(request: str, **fields: object) -> Any:
    """`None` if there is no such thing. The public getters say that of every failure too."""
    from airflow.sdk.exceptions import AirflowRuntimeError
    from airflow.sdk.execution_time import comms

    try:
        reply = _supervisor().send(getattr(comms, request)(**fields))
    except AirflowRuntimeError as error:
        reply = error.error
    if not isinstance(reply, comms.ErrorResponse):
        return reply
    if reply.error.name.endswith("_NOT_FOUND"):
        return None
    raise AirflowAwayError(f"Airflow's API server gave no answer: {(reply.detail or {}).get('message', reply.error)}.")


def is_connection_missing(conn_id: str) -> bool:
    """True only if every place that keeps connections says so. It blocks."""
    from airflow.sdk.execution_time.secrets.execution_api import ExecutionAPISecretsBackend
    from airflow.sdk.execution_time.supervisor import ensure_secrets_backend_loaded

    for backend in ensure_secrets_backend_loaded():
        name = type(backend).__name__
        if isinstance(backend, ExecutionAPISecretsBackend):
            found = _ask("GetConnection", conn_id=conn_id)
        else:
            try:
                found = backend.get_connection(conn_id=conn_id)
            except Exception as error:
                # Not the error's own words, which may quote the secret.
                if name == "EnvironmentVariablesBackend":
                    raise ValueError(f"AIRFLOW_CONN_{conn_id.upper()} is neither a URI nor JSON.") from None
                raise AirflowAwayError(f"Airflow's {name} gave no answer ({type(error).__name__}).") from None
        if found:
            return False
    return True


def read_variable(key: str) -> str | None:
    """From Airflow's database alone. `None` if it is not set, or this process is no part of Airflow."""
    if _supervisor():
        reply = _ask("GetVariable", key=key)
        return str(reply.value) if reply else None
    # Airflow sets this in the processes that may reach its database.
    if os.environ.get("_AIRFLOW_PROCESS_CONTEXT") != "server":
        return None
    from airflow.secrets.metastore import MetastoreBackend
    from sqlalchemy.exc import OperationalError

    try:
        return MetastoreBackend().get_variable(key)
    except OperationalError:
        raise AirflowAwayError("Airflow's database gave no answer.") from None


def variable_keys(prefix: str) -> list[str]:
    """Like `read_variable`, it raises `AirflowAwayError` in an outage."""
    return list(_ask("GetVariableKeys", prefix=prefix, limit=10_000).keys) if _supervisor() else []


def write_variable(key: str, value: str, description: str) -> None:
    """Like `read_variable`, it raises `AirflowAwayError` in an outage."""
    _ask("PutVariable", key=key, value=value, description=description)


def has_unfinished_tasks(dag_id: str, task_ids: list[str] | None = None) -> bool:
    """While a DAG file is parsed, Airflow tells neither the states of runs nor a count of tasks."""
    from airflow.utils.state import State

    runs = _ask("GetTaskStates", dag_id=dag_id, task_ids=task_ids).task_states
    return any(state not in State.finished for tasks in runs.values() for state in tasks.values())


def task_states(dag_id: str, run_ids: list[str], task_id: str) -> dict[str, dict[str, str | None]]:
    """By run and `task_key`. The public way is through a task's context, which a trigger does not have."""
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

    return RuntimeTaskInstance.get_task_states(dag_id, run_ids=run_ids, task_ids=[task_id])


def is_unanswered(error: Exception) -> bool:
    """Airflow raises one type for a refusal and for an outage. Only the reply inside it says which."""
    from airflow.sdk.exceptions import AirflowRuntimeError, ErrorType

    if not isinstance(error, AirflowRuntimeError) or error.error.error is not ErrorType.API_SERVER_ERROR:
        return False
    return bool(((error.error.detail or {}).get("status_code") or 500) >= 500)
