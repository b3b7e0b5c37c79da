"""Answers one question from Airflow's database, for a command. It prints nothing when it cannot."""

import json
import sys

from airflow_hpc.cli.session import ANSWER


def _connection(conn_id: str) -> str:
    from airflow.models.connection import Connection

    return Connection.get_connection_from_secrets(conn_id).as_json()


def _run_states(runs: str) -> str:
    from airflow.models.dagrun import DagRun
    from airflow.utils.session import create_session
    from sqlalchemy import select

    with create_session() as session:
        queries = (select(DagRun.state).where(DagRun.dag_id == d, DagRun.run_id == r) for d, r in json.loads(runs))
        return json.dumps([session.scalar(query) for query in queries])


if __name__ == "__main__":
    print(ANSWER + {"connection": _connection, "run-states": _run_states}[sys.argv[1]](sys.stdin.read()))
