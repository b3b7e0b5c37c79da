"""Clears, marks and a frozen triggerer on a real Airflow. Each leaves one job, and one run of its payload."""

import signal

import pytest

from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def gated(deployment):
    """A job runs until `finish` is called for it."""
    command = COUNT_RUN + 'until [ -e "$RUNS.$HPC_JOB_ID" ]; do sleep 0.3; done'
    return deployment.add_experiment("gated", cluster="slurm", command=command)


def start(deployment, dag_id, *run_ids):
    for run_id in run_ids:
        deployment.airflow.trigger(dag_id, run_id=run_id)
    for run_id in run_ids:
        deployment.airflow.wait_for_task(dag_id, run_id, "wait", "deferred")
    return [deployment.wait_for_jobs(dag_id, run_id, "running")[0] for run_id in run_ids]


def finish_and_expect_one_green_job_each(deployment, dag_id, runs):
    for job in runs.values():
        (deployment.root / f"gated.runs.{job.id}").touch()
    for run_id, job in runs.items():
        assert deployment.airflow.wait_for_run(dag_id, run_id, timeout=240) == "success"
        assert [(j.id, j.state, j.attempt.number) for j in deployment.jobs(dag_id, run_id)] == [
            (job.id, "succeeded", 1)
        ]
        assert deployment.payload_runs("gated").count(job.id) == 1
        assert deployment.in_slurm(job) == ["COMPLETED"]


def test_clearing_wait_attaches_and_clearing_submit_starts_afresh(deployment, gated):
    airflow = deployment.airflow
    kept, replaced = start(deployment, gated, "clear_wait", "clear_submit")
    airflow.clear(gated, "clear_wait", ["wait"])
    airflow.clear(gated, "clear_submit", ["submit"])
    wait_until(lambda: deployment.jobs(gated, "clear_submit")[0].id != replaced.id, 120, "a new generation")
    [old], [new] = deployment.ledger.jobs.with_ids([replaced.id]), deployment.jobs(gated, "clear_submit")
    assert (old.state, deployment.in_slurm(old)) == ("cancelled", ["CANCELLED"])
    airflow.wait_for_task(gated, "clear_wait", "wait", "deferred")
    assert airflow.task(gated, "clear_wait", "wait")["try_number"] == 2
    finish_and_expect_one_green_job_each(deployment, gated, {"clear_wait": kept, "clear_submit": new})


def test_marking_the_run_or_the_task_failed_cancels_the_job(deployment, gated):
    airflow = deployment.airflow
    jobs = start(deployment, gated, "mark_run", "mark_task")
    airflow.mark_run(gated, "mark_run", "failed")
    airflow.mark_task(gated, "mark_task", "wait", "failed")
    for run_id, job in zip(("mark_run", "mark_task"), jobs, strict=True):
        assert [j.reason for j in deployment.wait_for_jobs(gated, run_id, "cancelled")] == ["user"]
        assert deployment.in_slurm(job) == ["CANCELLED"]
        wait_until(lambda job=job: deployment.ledger.sets.get(job.set_id).result_state == "cancelled", 120)
        assert airflow.wait_for_run(gated, run_id) == "failed"


@pytest.mark.thorough
def test_a_triggerer_that_freezes_wakes_and_restarts_cancels_nothing(deployment, gated):
    airflow = deployment.airflow
    [job] = start(deployment, gated, "frozen")

    def log():
        return airflow.task_log(gated, "frozen", "wait")

    def triggerers_that_told_the_story():
        return log().count(f"submitted as {job.batch_id}")

    wait_until(lambda: triggerers_that_told_the_story() == 1, 60, "the first triggerer to take the task")
    airflow.signal_component("triggerer", signal.SIGSTOP)
    airflow.start_component("second-triggerer", ["triggerer", "--skip-serve-logs"])
    try:
        try:
            wait_until(lambda: triggerers_that_told_the_story() == 2, 120, "the second triggerer to take over")
        finally:
            airflow.signal_component("triggerer", signal.SIGCONT)
        spared = "Task wait of hpc_gated frozen is deferred, so its jobs go on"
        wait_until(lambda: spared in airflow.component_log("triggerer"), 120, "the false on_kill")
    finally:
        airflow.stop_component("second-triggerer")
        airflow.stop_component("triggerer", signal.SIGKILL)
        airflow.start_component("triggerer")
    finish_and_expect_one_green_job_each(deployment, gated, {"frozen": job})
