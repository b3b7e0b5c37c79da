"""`airflow-hpc up`, on the repository's own project."""

import os
import signal
import subprocess
import sys

import httpx
import psutil
import pytest

from tests.support.deployment import REPOSITORY
from tests.support.waiting import free_port, wait_until


@pytest.mark.timeout(600)
def test_up_serves_the_project_on_loopback_and_stops_whole(tmp_path):
    port = free_port()
    command = [sys.executable, "-m", "airflow_hpc.cli", "up", "--port", str(port)]
    env = os.environ | {"AIRFLOW_HOME": str(tmp_path)}
    with subprocess.Popen(command, env=env, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True) as up:
        try:
            password = next(line.split()[1] for line in up.stdout if line.startswith("Password:"))
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as api:
                token = api.post("/auth/token", json={"username": "admin", "password": password}).json()
                api.headers["Authorization"] = f"Bearer {token['access_token']}"
                dags = "/api/v2/dags"
                wait_until(lambda: api.get(dags).json()["total_entries"] == 5, 180, "the project's DAGs")
                paused = {dag["dag_id"]: dag["is_paused"] for dag in api.get(dags).json()["dags"]}
                assert (paused["hpc_stream"], paused["hpc_reaper"], paused["hpc_nightly"]) == (False, False, True)
                run = {"dag_run_id": "first", "logical_date": None, "conf": {"N": 200000}}
                api.post(f"{dags}/hpc_stream/dagRuns", json=run).raise_for_status()

                def ended():
                    state = api.get(f"{dags}/hpc_stream/dagRuns/first").json()["state"]
                    return state in ("success", "failed") and state

                assert wait_until(ended, 240, "the run to end") == "success"
                assert api.get("/api/v2/importErrors").json()["import_errors"] == []
            started = psutil.Process(up.pid).children(recursive=True)
            pids = {process.pid for process in started}
            listening = {c.laddr for c in psutil.net_connections() if c.status == "LISTEN" and c.pid in pids}
            assert listening == {("127.0.0.1", port)}
        finally:
            up.send_signal(signal.SIGINT)
            up.communicate()
    assert up.returncode == 0
    assert psutil.wait_procs(started, timeout=10)[1] == []
