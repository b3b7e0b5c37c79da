"""The API server or the ledger is away for a while. `HPC_TEST_OUTAGE_S=60` makes the while a minute."""

import os
import signal
import time

import pytest

from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(900)]

OUTAGE_S = float(os.environ.get("HPC_TEST_OUTAGE_S", 0))
TASKS = ("submit", "wait", "collect", "check", "cleanup")
# A run stops before the task that it is named for, until the outage has begun.
DAG = """
import time
from pathlib import Path
from airflow.sdk import DAG
from airflow_hpc import experiment_group

def stop(context):
    if context["run_id"] == context["ti"].task_id.removeprefix("job."):
        Path("{runs}." + context["run_id"]).touch()
        while not Path("{runs}.away").exists():
            time.sleep(0.1)

with DAG("{name}", params={{"CODE": 0}}, default_args={{"pre_execute": stop}}):
    keys = dict(name="{name}", params={{"CODE": 0}}, env={{"RUNS": "{runs}"}}, command={command!r})
    experiment_group(keys, group_id="job", cluster="{{{{ dag_run.conf.get('on', 'stored') }}}}")
"""
# A job that is to fail does so in the outage.
COMMAND = COUNT_RUN + '[ $CODE = 0 ] || until [ -e "$RUNS.away" ]; do sleep 0.2; done; exit $CODE'


@pytest.fixture(scope="module", autouse=True)
def stored(deployment):
    """A cluster whose connection only the API server can give."""
    deployment.store_connection("stored", deployment.sshd)
    deployment.configure("stored", like="slurm", ssh_conn_id="stored")
    deployment.configure("unconnected", like="slurm", ssh_conn_id="absent")


def start_runs(deployment, name, tasks):
    runs = deployment.root / f"{name}.runs"
    deployment.add_dag(name, DAG.format(name=name, runs=runs, command=COMMAND))
    deployment.airflow.trigger(name, {"CODE": 3}, "red")
    for task in tasks:
        deployment.airflow.trigger(name, run_id=task)
    deployment.airflow.wait_for_task(name, "red", "job.wait", "deferred", timeout=300)
    deployment.wait_for_jobs(name, "red", "running")
    wait_until(lambda: all(runs.with_suffix(f".runs.{task}").exists() for task in tasks), 300, "the runs to stop")


def sit_out(deployment, name, tasks, words):
    (deployment.root / f"{name}.runs.away").touch()
    time.sleep(OUTAGE_S)
    for task in tasks:
        wait_until(lambda task=task: words in deployment.airflow.task_log(name, task, f"job.{task}"), 180, task)


def expect_right_verdicts(deployment, name, tasks):
    for run_id in (*tasks, "red"):
        verdict = deployment.airflow.wait_for_run(name, run_id, timeout=400)
        [job], [job_set] = deployment.jobs(name, run_id), deployment.ledger.sets.of_run(run_id, name)
        expected = ("failed", "failed", 3) if run_id == "red" else ("success", "succeeded", 0)
        assert (verdict, job_set.result_state, job.exit_code) == expected, run_id
        assert deployment.payload_runs(name).count(job.id) == 1
        assert deployment.airflow.task_state(name, run_id, "job.cleanup") == "success"


@pytest.mark.thorough
def test_an_api_server_that_is_away_is_not_a_missing_connection(deployment):
    airflow, tasks = deployment.airflow, ("submit", "collect")
    start_runs(deployment, "api_away", tasks)
    airflow.stop_component("api-server", signal.SIGKILL)
    try:
        sit_out(deployment, "api_away", ["collect"], "API server gave no answer")
    finally:
        airflow.start_component("api-server")
    expect_right_verdicts(deployment, "api_away", tasks)
    assert not any("has no connection" in airflow.task_log("api_away", task, f"job.{task}") for task in tasks)

    airflow.trigger("api_away", {"on": "unconnected"}, "missing")
    assert airflow.wait_for_task("api_away", "missing", "job.submit", "failed", "deferred", "up_for_retry") == "failed"
    assert "Airflow has no connection 'absent'" in airflow.task_log("api_away", "missing", "job.submit")
    assert airflow.wait_for_run("api_away", "missing") == "failed"


def test_every_task_waits_for_the_ledger(deployment, postgres):
    start_runs(deployment, "ledger_away", TASKS)
    with postgres.refusing(deployment.ledger_url):
        sit_out(deployment, "ledger_away", TASKS, "The ledger did not answer")
        page = deployment.airflow.api.get(f"{deployment.airflow.url}/hpc/api/jobs")
        assert page.status_code == 503 and "The ledger did not answer" in page.text
    expect_right_verdicts(deployment, "ledger_away", TASKS)
    assert [t for t in TASKS if "LedgerError: " in deployment.airflow.task_log("ledger_away", t, f"job.{t}")] == []
