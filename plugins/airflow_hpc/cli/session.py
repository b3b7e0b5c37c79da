"""The engine for a command, which runs outside any Airflow task."""

import asyncio
import getpass
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import connect

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

T = TypeVar("T")
ANSWER = "answer:"


def ask_airflow(topic: str, question: str) -> str | None:
    """The answer of `cli.metadata`, which reads Airflow's database in a process of its own."""
    command = [sys.executable, "-m", "airflow_hpc.cli.metadata", topic]
    asked = subprocess.run(command, input=question, capture_output=True, text=True, check=False)
    answers = [line.removeprefix(ANSWER) for line in asked.stdout.splitlines() if line.startswith(ANSWER)]
    return answers[-1] if answers else None


def export_connections(conn_ids: Iterable[str | None]) -> None:
    """Outside a task, the SSH hook finds a connection only in the environment."""
    for conn_id in filter(None, conn_ids):
        variable = f"AIRFLOW_CONN_{conn_id.upper()}"
        if variable not in os.environ and (connection := ask_airflow("connection", conn_id)):
            os.environ[variable] = connection


async def _connect(conn_id: str) -> "SSHClientConnection":
    await asyncio.to_thread(export_connections, [conn_id])
    # Airflow logs to standard output, which is the command's own.
    os.environ["AIRFLOW__LOGGING__LOGGING_LEVEL"] = "CRITICAL"
    return await connect(conn_id)


def open_engine() -> Engine:
    return Engine(f"{getpass.getuser()} (command line)", _connect)


def with_engine(work: Callable[[Engine], Awaitable[T]]) -> T:
    async def run() -> T:
        async with open_engine() as engine:
            return await work(engine)

    return asyncio.run(run())
