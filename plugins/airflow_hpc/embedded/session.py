"""The engine for a command, which runs outside any Airflow task."""

import asyncio
import getpass
import json
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import connect
from airflow_hpc.model.secrets import Secret

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

T = TypeVar("T")
ANSWER = "answer:"


def ask_airflow(topic: str, question: str) -> str | None:
    """The answer of `metadata`, which reads Airflow's database in a process of its own."""
    command = [sys.executable, "-m", "airflow_hpc.embedded.metadata", topic]
    asked = subprocess.run(command, input=question, capture_output=True, text=True, check=False)
    answers = [line.removeprefix(ANSWER) for line in asked.stdout.splitlines() if line.startswith(ANSWER)]
    return answers[-1] if answers else None


def export_connections(conn_ids: Iterable[str | None]) -> None:
    """Outside a task, the SSH hook finds a connection only in the environment."""
    for conn_id in filter(None, conn_ids):
        variable = f"AIRFLOW_CONN_{conn_id.upper()}"
        if variable not in os.environ and (connection := ask_airflow("connection", conn_id)):
            os.environ[variable] = connection


def export_secrets(secrets: Iterable[Secret]) -> None:
    """For the Airflow of `run`, which has a database and a configuration of its own. No job inherits these."""
    for secret in secrets:
        export_connections([secret.connection])
        variable = f"AIRFLOW_VAR_{(secret.variable or '').upper()}"
        if secret.variable and variable not in os.environ:
            value = json.loads(ask_airflow("variable", secret.variable) or "null")
            os.environ.update({variable: value} if value and "\0" not in value else {})


async def _connect(conn_id: str, patience: float) -> "SSHClientConnection":
    await asyncio.to_thread(export_connections, [conn_id])
    # Airflow logs to standard output, which is the command's own.
    os.environ["AIRFLOW__LOGGING__LOGGING_LEVEL"] = "CRITICAL"
    return await connect(conn_id, patience)


def open_engine() -> Engine:
    return Engine(f"{getpass.getuser()} (command line)", _connect)


def with_engine(work: Callable[[Engine], Awaitable[T]]) -> T:
    async def run() -> T:
        async with open_engine() as engine:
            return await work(engine)

    return asyncio.run(run())
