"""The client, and the curl script of docs/guides/ci.md, against a real Airflow. The pipelines run side by side."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import jwt
import pytest

from airflow_hpc.model.states import State
from tests.support.deployment import REPOSITORY
from tests.support.programs import require
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("airflow")

NAME, DAG = "ci_client", "hpc_ci_client"
COMMAND = """\
echo "$HPC_JOB_ID" >>"$RUNS"
until [ -z "$GATE" ] || [ -e "$RUNS.$GATE" ]; do sleep 0.2; done
echo "n=$N" | tee a.csv
[ "$N" != 13 ] || { echo unlucky >&2; exit 3; }
"""


class Pipeline:
    def __init__(self, folder, command, env):
        self.folder = folder
        folder.mkdir()
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def wait_for(self, text):
        wait_until(lambda: text in self.log or self.process.poll() is not None, 200, lambda: f"{text}:\n{self.log}")
        assert text in self.log

    def ends_with(self, code):
        wait_until(lambda: self.process.poll() is not None, 200, lambda: self.log)
        assert self.process.returncode == code, self.log

    def failures(self):
        return [each.get("message") for each in ElementTree.parse(self.folder / "junit.xml").iter("failure")]


class Pipelines(dict):
    def __init__(self, airflow, root):
        self.root, self.viewer_password = root, airflow.password("viewer")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW_HPC")} | {
            "AIRFLOW_HPC_URL": airflow.url,
            "AIRFLOW_HPC_USERNAME": "admin",
            "AIRFLOW_HPC_PASSWORD": airflow.password("admin"),
            "no_proxy": "127.0.0.1",
        }

    def start(self, name, arguments="", experiment=NAME, **variables):
        command = [sys.executable, "-m", "airflow_hpc.cli", "trigger", experiment, "--junit", "junit.xml"]
        env = self.env | {f"AIRFLOW_HPC_{key}": value for key, value in variables.items()}
        self[name] = Pipeline(self.root / name, [*command, "--run-id", name, *arguments.split()], env)
        return self[name]


def token_that_lasts(airflow, seconds):
    real = airflow.api.headers["Authorization"].removeprefix("Bearer ")
    claims = jwt.decode(real, options={"verify_signature": False}) | {"exp": int(time.time()) + seconds}
    header = jwt.get_unverified_header(real)
    return jwt.encode(claims, airflow.env["AIRFLOW__API_AUTH__JWT_SECRET"], header["alg"], header)


@pytest.fixture(scope="module")
def pipelines(deployment, tmp_path_factory):
    metrics = {"n": {"pattern": r"n=(\d+)"}}
    deployment.add_experiment(NAME, command=COMMAND, params={"N": 1, "GATE": ""}, outputs=["a.csv"], metrics=metrics)
    started, token = (
        Pipelines(deployment.airflow, tmp_path_factory.mktemp("ci")),
        token_that_lasts(deployment.airflow, 20),
    )
    started.start("patient", "-p N=5 -p GATE=open --label commit=4f2a --download out", TOKEN=token)
    # On a busy machine the token may be gone before the client's first request, so the run is there already.
    deployment.airflow.trigger(DAG, {"GATE": "open"}, "expiring")
    started.start("expiring", "-p GATE=open", TOKEN=token, PASSWORD="")
    started.start("interrupted", "-p GATE=never")
    started.start("failing", "-p N=13")
    started.start("no_cluster", "--cluster nowhere")
    yield started
    for gate in ("open", "never"):
        (deployment.root / f"{NAME}.runs.{gate}").touch()
    for pipeline in started.values():
        pipeline.process.kill()
        pipeline.process.wait()


def test_the_curl_script_of_the_docs(pipelines):
    require("curl")
    require("jq")
    [script] = re.findall(r"```sh\n(set -eu\n.*?)```", (REPOSITORY / "docs/guides/ci.md").read_text(), re.DOTALL)
    env = {"EXPERIMENT": NAME, "RUN_ID": "curl", "CONF": '{"N": 7, "labels": {"commit": "c0de"}}'}
    curl = pipelines["curl"] = Pipeline(pipelines.root / "curl", ["sh", "-c", script], pipelines.env | env)
    curl.ends_with(0)
    result = json.loads((curl.folder / "result.json").read_text())
    assert (result["labels"], result["jobs"][0]["params"]["N"], curl.failures()) == ({"commit": "c0de"}, 7, [])


def test_a_cancelled_pipeline_cancels_its_job(pipelines, deployment):
    pipeline = pipelines["interrupted"]
    pipeline.wait_for("1 running")
    pipeline.process.send_signal(signal.SIGINT)
    pipeline.process.send_signal(signal.SIGTERM)
    pipeline.ends_with(130)
    assert pipeline.failures() == ["Interrupted. Run interrupted is cancelled."]
    deployment.wait_for_jobs(DAG, "interrupted", State.CANCELLED)
    pipelines.start("after_cancel", "--run-id interrupted -p GATE=never").ends_with(1)


def test_a_failed_job(pipelines):
    pipelines["failing"].ends_with(1)
    assert "unlucky" in pipelines["failing"].log
    assert "exit code 3" in pipelines["failing"].failures()[0]


def test_bad_input(pipelines):
    pipelines.start("misspelt", experiment="ci_clent")
    pipelines.start("no_param", "-p M=1")
    pipelines.start("password", PASSWORD="wrong")
    pipelines.start("viewer", USERNAME="viewer", PASSWORD=pipelines.viewer_password)
    pipelines.start("other_params", "--run-id failing -p N=2")
    for name, message in {
        "misspelt": "Did you mean 'ci_client'",
        "no_param": "no param 'M'",
        "password": "AIRFLOW_HPC_PASSWORD",
        "viewer": "HTTP 403",
        "other_params": "N is 13, not 2",
        "no_cluster": "nowhere",
    }.items():
        pipelines[name].ends_with(2)
        assert message in pipelines[name].failures()[0]


def test_airflow_answers_a_repeated_trigger_call_with_a_conflict(pipelines, deployment):
    pipelines["failing"].wait_for("Started")
    body = {"dag_run_id": "failing", "logical_date": None}
    assert deployment.airflow.api.post(f"/dags/{DAG}/dagRuns", json=body).status_code == 409


def test_an_expired_token_and_a_restart_are_survived(pipelines, deployment):
    patient, airflow = pipelines["patient"], deployment.airflow
    pipelines["expiring"].ends_with(2)
    assert "Token Expired" in pipelines["expiring"].failures()[0]
    patient.wait_for("Token Expired (HTTP 401). Logging in.")
    retried = pipelines.start("retried", "--run-id expiring -p GATE=open")
    retried.wait_for("Attached")
    airflow.stop_component("api-server", signal.SIGKILL)
    try:
        patient.wait_for("out of reach")
    finally:
        airflow.start_component("api-server")
    (deployment.root / f"{NAME}.runs.open").touch()

    for pipeline, run_id in [(patient, "patient"), (retried, "expiring")]:
        pipeline.ends_with(0)
        assert pipeline.failures() == []
        [job] = deployment.jobs(DAG, run_id)
        assert deployment.payload_runs(NAME).count(job.id) == 1
    assert (patient.folder / "out" / "jobs" / "0" / "outputs" / "a.csv").read_text() == "n=5\n"
    assert [s.labels for s in deployment.ledger.samples.history(NAME) if s.value == 5] == [{"commit": "4f2a"}]
