"""`@task.hpc` on a real Airflow, with Slurm over SSH. The runs are started together."""

import signal
from pathlib import Path

import psutil
import pytest

from tests.support.deployment import REPOSITORY
from tests.support.processes import kill
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(900)]

DAGS = """\
from datetime import timedelta
from airflow.sdk import DAG, task

ROOT = {root!r}

@task.hpc(cluster="slurm", resources={{"cpus": 1}}, retry_delay=timedelta(seconds=1))
def gated(name, root, run_id):
    import pathlib, time
    with open(f"{{root}}/{{name}}.runs", "a") as runs:
        print(run_id, file=runs)
    print("at the gate")
    while not pathlib.Path(root, f"{{name}}.open").exists():
        time.sleep(0.2)
    return name

with DAG("calls_values"):
    @task.hpc(cluster="slurm", outputs="cpus.txt")
    def split(text, *, times) -> dict[str, object]:
        import os
        open("cpus.txt", "w").write(os.environ["SLURM_CPUS_ON_NODE"])
        return {{"words": text.split() * times}}

    @task.hpc(cluster="calls_pilot", pilot="warm")
    def shout(keys, mark):
        print("shouting", keys)
        return keys.upper() + mark

    @task.hpc(serializer="pickle")
    def join(words):
        return " ".join(words)

    parts = split.override(resources={{"cpus": 2}})("it's {{{{ run_id }}}}", times=1)
    join(shout.partial(mark="!").expand(keys=task(lambda words: words, task_id="words")(parts["words"])))

with DAG("calls_failing"):
    @task.hpc(cluster="slurm", retries=1, retry_delay=timedelta(seconds=1))
    def divides():
        return 1 / 0

    @task.hpc(cluster="slurm", retries=1)
    def reaches_out():
        return ROOT

    divides(), reaches_out()
    divides.override(task_id="nowhere", cluster="{{{{ params.get('cluster', '') }}}}")()

for name in ("cleared", "marked", "timed_out", "crashed", "interrupted"):
    with DAG(f"calls_{{name}}"):
        limit = timedelta(seconds=25) if name == "timed_out" else None
        is_caught = name in ("crashed", "interrupted")
        cluster = f"calls_{{name}}" if is_caught else "slurm"
        gated.override(execution_timeout=limit, cluster=cluster, retries=int(is_caught))(name, ROOT)
"""
NAMES = ("crashed", "interrupted", "cleared", "marked", "timed_out", "values", "failing")


@pytest.fixture(scope="module")
def airflow(deployment):
    root = deployment.root
    for name in ("crashed", "interrupted"):
        slow, sbatch = root / f"{name}-sbatch", deployment.slurm.bin_dir / "sbatch"
        slow.write_text(f'#!/bin/sh\n{sbatch} "$@" && touch "$0.done"\n{_until(root / (name + ".answers"))}\n')
        slow.chmod(0o755)
        deployment.configure(f"calls_{name}", like="slurm", submit_command=str(slow), command_timeout=900)
    deployment.configure("calls_pilot", like="slurm", pilots={"warm": {"resources": {"cpus": 2}, "idle_timeout": 5}})
    (deployment.dags / "calls.py").write_text(DAGS.format(root=str(root)))
    (deployment.dags / "python_functions.py").write_text((REPOSITORY / "dags" / "python_functions.py").read_text())
    for dag_id in [*(f"calls_{name}" for name in NAMES), "python_functions"]:
        deployment.airflow.trigger(dag_id, run_id="run")
    yield deployment.airflow
    for name in (f"{name}.{gate}" for name in NAMES for gate in ("open", "answers")):
        (root / name).touch()


def _until(path):
    return f"until [ -e {path} ]; do sleep 0.2; done"


def xcom(airflow, dag_id, task_id, key="return_value"):
    return airflow.api.get(f"/dags/{dag_id}/dagRuns/run/taskInstances/{task_id}/xcomEntries/{key}").json()["value"]


def directories(deployment, dag_id):
    return list((deployment.root / "scratch").glob(f"{dag_id}.*"))


def at_the_gate(deployment, name):
    """The job, once its output has reached the log of its task, which holds no worker."""
    airflow, task = deployment.airflow, (f"calls_{name}", "run", "gated")
    wait_until(lambda: "stdout | at the gate" in airflow.task_log(*task), 240, lambda: airflow.task_log(*task))
    assert airflow.task_state(*task) == "deferred"
    [job] = deployment.jobs(f"calls_{name}", "run")
    return job


def has_been_cancelled(deployment, job):
    return deployment.ledger.jobs.with_ids([job.id])[0].state == "cancelled" and deployment.in_slurm(job) == [
        "CANCELLED"
    ]


def test_a_worker_that_dies_in_the_submit_starts_nothing_twice(deployment, airflow):
    wait_until((deployment.root / "crashed-sbatch.done").exists, 240, "the submit")
    task = psutil.Process(airflow.task_pid("calls_crashed", "run", "gated"))
    kill([task.parent(), task])
    for name in ("crashed.answers", "crashed.open"):
        (deployment.root / name).touch()
    assert airflow.wait_for_run("calls_crashed", "run", timeout=300) == "success"
    [job] = deployment.jobs("calls_crashed", "run")
    assert (deployment.payload_runs("crashed"), deployment.in_slurm(job)) == (["run"], ["COMPLETED"])
    assert (xcom(airflow, "calls_crashed", "gated"), directories(deployment, "calls_crashed")) == ("crashed", [])


def test_marking_it_failed_in_the_submit_cancels(deployment, airflow):
    wait_until((deployment.root / "interrupted-sbatch.done").exists, 240, "the submit")
    airflow.mark_task("calls_interrupted", "run", "gated", "failed")
    [job] = deployment.jobs("calls_interrupted", "run")
    wait_until(
        lambda: deployment.ledger.jobs.with_ids([job.id])[0].request_reason or has_been_cancelled(deployment, job)
    )
    (deployment.root / "interrupted.answers").touch()
    wait_until(lambda: deployment.ledger.jobs.with_ids([job.id])[0].state == "cancelled", 120, "the cancel")


def test_values_go_from_task_to_task(deployment, airflow):
    assert airflow.wait_for_run("calls_values", "run", timeout=300) == "success"
    assert xcom(airflow, "calls_values", "join") == "IT'S! RUN!"
    assert "stdout | shouting it's" in airflow.task_log("calls_values", "run", "shout")
    [job_set] = [s for s in deployment.ledger.sets.of_run("run", "calls_values") if s.owner.task_id == "split"]
    assert Path(job_set.result_url, "jobs/0/outputs/cpus.txt").read_text() == "2"
    assert f"{job_set.result_url}/jobs/0/outputs/cpus.txt" in str(xcom(airflow, "calls_values", "split", "hpc_outputs"))
    assert directories(deployment, "calls_values") == []


def test_the_example(airflow):
    assert airflow.wait_for_run("python_functions", "run", timeout=300) == "success"
    assert float(xcom(airflow, "python_functions", "estimate")) == pytest.approx(3.14159, rel=0.01)


def test_an_exception_is_tried_again_and_a_name_from_outside_is_not_submitted(deployment, airflow):
    assert airflow.wait_for_run("calls_failing", "run", timeout=300) == "failed"
    log, line = airflow.task_log("calls_failing", "run", "divides"), DAGS.splitlines().index("        return 1 / 0") + 1
    assert f'calls.py", line {line}, in divides' in log.rpartition("JobFailedError")[2]
    [job_set] = deployment.ledger.sets.of_run("run", "calls_failing")
    assert len(deployment.ledger.sets.generations(job_set.owner)) == 2
    assert "reaches_out uses ROOT from outside" in airflow.task_log("calls_failing", "run", "reaches_out")
    assert airflow.task("calls_failing", "run", "reaches_out")["try_number"] == 1
    assert "cluster must be a name, not ''" in airflow.task_log("calls_failing", "run", "nowhere")


def test_execution_timeout_counts_the_wait_and_cancels(deployment, airflow):
    assert airflow.wait_for_run("calls_timed_out", "run", timeout=300) == "failed"
    assert [job.state for job in deployment.jobs("calls_timed_out", "run")] == ["cancelled"]


def test_marking_it_failed_cancels_and_a_dead_triggerer_does_not(deployment, airflow):
    marked, spared = at_the_gate(deployment, "marked"), at_the_gate(deployment, "cleared")
    airflow.mark_task("calls_marked", "run", "gated", "failed")
    wait_until(lambda: has_been_cancelled(deployment, marked), 120, "the cancel")
    airflow.stop_component("triggerer", signal.SIGTERM)
    airflow.start_component("triggerer")
    wait_until(lambda: airflow.task_log("calls_cleared", "run", "gated").count("| at the gate") == 2, 180, "a trigger")
    assert deployment.in_slurm(spared) == ["RUNNING"]


def test_clearing_it_cancels_before_it_runs_again(deployment, airflow):
    first = at_the_gate(deployment, "cleared")
    airflow.api.patch("/dags/calls_cleared", json={"is_paused": True}).raise_for_status()
    airflow.clear("calls_cleared", "run", ["gated"])
    wait_until(lambda: has_been_cancelled(deployment, first), 120, "the cancel")
    (deployment.root / "cleared.open").touch()
    airflow.api.patch("/dags/calls_cleared", json={"is_paused": False}).raise_for_status()
    assert airflow.wait_for_run("calls_cleared", "run", timeout=300) == "success"
    assert deployment.payload_runs("cleared") == ["run", "run"]
