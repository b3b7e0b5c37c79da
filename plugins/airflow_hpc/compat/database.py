"""Airflow's database, for commands. The public way is its REST API, and a command works with no server running."""

import json
from collections.abc import Iterable


def create_tables() -> None:
    """`airflow db migrate` would import Airflow once more, which takes seconds."""
    from airflow.utils.db import initdb

    initdb()


def connection_as_json(conn_id: str) -> str:
    """Outside Airflow's own processes, `airflow.sdk.Connection` does not look in the database."""
    from airflow.models.connection import Connection

    return Connection.get_connection_from_secrets(conn_id).as_json()


def run_states(keys: Iterable[tuple[str, str, str | None, int]]) -> list[str | None]:
    """Of each run, or of its task where the key names one. `None` for one that Airflow does not have."""
    from airflow.models.dagrun import DagRun
    from airflow.models.taskinstance import TaskInstance
    from airflow.utils.session import create_session
    from sqlalchemy import select

    queries = [
        select(TaskInstance.state).filter_by(dag_id=dag_id, run_id=run_id, task_id=task_id, map_index=map_index)
        if task_id
        else select(DagRun.state).filter_by(dag_id=dag_id, run_id=run_id)
        for dag_id, run_id, task_id, map_index in keys
    ]
    with create_session() as session:
        return [session.scalar(query) for query in queries]


def variable_as_json(key: str) -> str:
    from airflow.models.variable import Variable

    return json.dumps(Variable.get_variable_from_secrets(key))
