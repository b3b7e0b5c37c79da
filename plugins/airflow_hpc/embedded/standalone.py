"""Airflow's four processes on loopback. `airflow standalone` would open its log servers to the network."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

from airflow_hpc.config.settings import option
from airflow_hpc.embedded.signals import stop_signals
from airflow_hpc.model.errors import HpcError, InputError

HOST = "127.0.0.1"
_START_WITHIN_S = 300
_STOP_WITHIN_S = 20
_COMPONENTS = {
    "api-server": [],
    "scheduler": ["--skip-serve-logs"],
    "dag-processor": [],
    "triggerer": ["--skip-serve-logs"],
}


def serve(project: Path, home: Path, port: int) -> None:
    _require_free(port)
    url, logs = f"http://{HOST}:{port}", home / "logs" / "up"
    logs.mkdir(parents=True, exist_ok=True)
    passwords = home / "simple_auth_manager_passwords.json.generated"
    password = _admin_password(passwords)
    environment = _environment(project, url, port, passwords)
    for number in stop_signals():
        signal.signal(number, signal.default_int_handler)
    running: dict[str, subprocess.Popen[bytes]] = {}

    def start(name: str, *arguments: str) -> subprocess.Popen[bytes]:
        with (logs / f"{name}.log").open("ab") as log:
            command = [sys.executable, "-m", "airflow", name, *arguments]
            running[name] = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return running[name]

    def check_running() -> None:
        for name, process in running.items():
            if process.poll() is not None:
                raise HpcError(f"Airflow's {name} has stopped. See {logs / name}.log")

    print(f"Starting Airflow in {home}, with the DAGs of {project}.", flush=True)
    try:
        if start("db", "migrate").wait():
            check_running()
        del running["db"]
        for name, arguments in _COMPONENTS.items():
            start(name, *arguments)
        deadline = time.monotonic() + _START_WITHIN_S
        while not _is_healthy(url):
            check_running()
            if time.monotonic() > deadline:
                raise HpcError(f"Airflow did not start in {_START_WITHIN_S} s. See {logs}")
            time.sleep(0.5)
        print(f"Airflow is at {url}\nUsername: admin\nPassword: {password}\nCtrl-C stops it.", flush=True)
        while True:
            check_running()
            time.sleep(1)
    except KeyboardInterrupt:
        print("Stopping Airflow. Jobs go on, and are picked up at the next start.", flush=True)
    finally:
        _stop(list(running.values()))


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from None


def _admin_password(file: Path) -> str:
    known: dict[str, str] = json.loads(file.read_text() or "{}") if file.exists() else {}
    if "admin" not in known:
        known["admin"] = secrets.token_hex(8)
        file.touch(0o600)
        file.write_text(json.dumps(known))
    return known["admin"]


def _environment(project: Path, url: str, port: int, passwords: Path) -> dict[str, str]:
    tuning = {
        "AIRFLOW__CORE__PARALLELISM": "8",
        "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "30",
        "AIRFLOW__DAG_PROCESSOR__PARSING_PROCESSES": "1",
        # Without one in airflow.cfg, each process would make up its own.
        "AIRFLOW__API_AUTH__JWT_SECRET": option("api_auth", "jwt_secret") or secrets.token_hex(64),
    }
    ours = {
        "AIRFLOW__CORE__DAGS_FOLDER": str(project / "dags"),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(project / "plugins"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(passwords),
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "AIRFLOW__API__HOST": HOST,
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__API__BASE_URL": url,
    }
    return tuning | dict(os.environ) | ours


def _is_healthy(url: str) -> bool:
    try:
        health = httpx.get(f"{url}/api/v2/monitor/health", trust_env=False).json()
    except (httpx.HTTPError, ValueError):
        return False
    return all(health[part]["status"] == "healthy" for part in ("scheduler", "triggerer", "dag_processor"))


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    """The API server goes last, since the others report to it as they stop."""
    for number in stop_signals():
        signal.signal(number, signal.SIG_IGN)
    for group in (processes[1:], processes[:1]):
        for process in group:
            process.terminate()
        deadline = time.monotonic() + _STOP_WITHIN_S
        for process in group:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
