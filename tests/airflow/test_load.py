"""What a cluster sees of many waiting tasks."""

import time

import pytest

from tests.support.deployment import POLL_INTERVAL_S
from tests.support.lab import Lab
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(900)]
DAG = """
from airflow.sdk import DAG
from airflow_hpc import HpcJobSensor

with DAG("{dag_id}", max_active_tasks=1000):
    HpcJobSensor.partial(task_id="wait").expand(jobs={set_ids})
"""


def count_tasks(airflow, dag_id, state):
    return airflow.api.get(f"/dags/{dag_id}/dagRuns/load/taskInstances", params={"state": state}).json()[
        "total_entries"
    ]


@pytest.mark.parametrize("tasks", [40, pytest.param(200, marks=pytest.mark.thorough)])
def test_waiting_tasks_hold_no_worker_and_share_one_connection_and_query(deployment, ssh_connection, tmp_path, tasks):
    dag_id = f"{tasks}_waits"
    airflow, slurm, sshd = deployment.airflow, deployment.slurm, deployment.sshd
    # The jobs are recorded from here, because as many submit tasks would double the test's time.
    with Lab(tmp_path, deployment.ledger_url) as lab:
        lab.clusters.clear()
        lab.configure("slurm", **deployment.clusters["slurm"])
        sets = [lab.stage("true", cluster="slurm", scheduler_args=["--hold"]) for _ in range(tasks)]
        lab.sets.clear()
    deployment.add_dag(dag_id, DAG.format(dag_id=dag_id, set_ids=[job_set.id for job_set in sets]))
    logins = sshd.logins()
    airflow.trigger(dag_id, run_id="load")

    def states():
        return [job.state for job in deployment.ledger.jobs.with_ids([f"{job_set.id}-0" for job_set in sets])]

    try:
        wait_until(lambda: count_tasks(airflow, dag_id, "deferred") == tasks, 600, "every task to be deferred")
        wait_until(lambda: states() == ["held"] * tasks, 120, "every job to be in the queue")
        began, queries = time.monotonic(), len(slurm.calls("squeue"))
        wait_until(lambda: len(slurm.calls("squeue")) >= queries + 6, 120, "six more polls")
        assert time.monotonic() - began >= 5 * POLL_INTERVAL_S
        assert sshd.logins() - logins <= 1
        pool = airflow.api.get("/pools/default_pool").json()
        assert (pool["deferred_slots"], pool["running_slots"], pool["queued_slots"]) == (tasks, 0, 0)
    finally:
        airflow.mark_run(dag_id, "load", "failed")
    # No cleanup task is there to do it, so this is the trigger's own doing.
    wait_until(lambda: states() == ["cancelled"] * tasks, 180, "every job to be cancelled")
