"""Whole runs on a real Airflow, with Slurm over SSH."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.deployment import REPOSITORY
from tests.support.lab import COUNT_RUN

pytestmark = pytest.mark.xdist_group("airflow")

ODD_TEXT = 'it\'s "so", café $(touch x) `y` ;'
CONFS = {
    "green": {"WORDS": ODD_TEXT},
    "on_local": {"cluster": "local"},
    "red": {"CODE": 3},
    "rejected": {"QUEUE": "nowhere"},
    "misspelt": {"CODES": 3},
    "unlisted_cluster": {"cluster": "local", "command": "true"},
}


@pytest.fixture(scope="module")
def outcomes(deployment):
    """One run for each of `CONFS`, side by side."""
    dag_id = deployment.add_experiment(
        "outcomes",
        cluster="slurm",
        clusters={"local": {}},
        params={"CODE": 0, "QUEUE": "debug", "WORDS": {"default": "hello", "pattern": ".*"}},
        resources={"queue": "{{ QUEUE }}"},
        command=COUNT_RUN + 'echo {{ WORDS }} | tee "ré sult.txt"; sleep 2; echo "bad news" >&2; exit $CODE',
        outputs=["*.txt"],
    )
    for run_id, conf in CONFS.items():
        deployment.airflow.trigger(dag_id, conf, run_id)
    return {run_id: deployment.airflow.wait_for_run(dag_id, run_id, timeout=240) for run_id in CONFS}


def result_of(deployment, dag_id, run_id):
    job_set = deployment.ledger.sets.of_run(run_id, dag_id)[0]
    return json.loads(Path(job_set.result_url, "result.json").read_text())


def directory_of(deployment, dag_id, run_id):
    [job_set] = deployment.ledger.sets.of_run(run_id, dag_id)
    return Path(deployment.ledger.sets.placements([job_set.id])[0].directory)


@pytest.mark.parametrize(("run_id", "cluster", "words"), [("green", "slurm", ODD_TEXT), ("on_local", "local", "hello")])
def test_exit_0_is_green_collected_and_cleaned_up(deployment, outcomes, run_id, cluster, words):
    assert outcomes[run_id] == "success"
    result = result_of(deployment, "hpc_outcomes", run_id)
    [job] = result["jobs"]
    assert (result["format"], result["state"], result["run_id"]) == (1, "succeeded", run_id)
    assert (job["cluster"], job["state"], job["exit_code"]) == (cluster, "succeeded", 0)
    assert Path(job["outputs"]["ré sult.txt"]).read_text() == f"{words}\n"
    assert deployment.payload_runs("outcomes").count(job["id"]) == 1
    deployment.airflow.wait_for_task("hpc_outcomes", run_id, "cleanup", "success")
    assert not directory_of(deployment, "hpc_outcomes", run_id).exists()


def test_the_wait_log_tells_the_story_of_its_own_jobs(deployment, outcomes):
    [job], [other] = (deployment.jobs("hpc_outcomes", run_id) for run_id in ("green", "red"))
    log = deployment.airflow.task_log("hpc_outcomes", "green", "wait")
    for line in (f"queued: submitted as {job.batch_id}", f"stdout | {ODD_TEXT}", f"Job {job.id} succeeded"):
        assert line in log
    assert other.id not in log


def test_exit_3_is_red_with_its_logs_collected_and_its_directory_kept(deployment, outcomes):
    assert outcomes["red"] == "failed"
    [job] = result_of(deployment, "hpc_outcomes", "red")["jobs"]
    assert (job["state"], job["reason"], job["exit_code"]) == ("failed", "exit_code", 3)
    assert Path(job["stderr"]).read_text() == "bad news\n"
    log = deployment.airflow.task_log("hpc_outcomes", "red", "wait")
    assert "failed (exit_code, exit code 3)" in log and "  | bad news" in log
    assert deployment.airflow.task("hpc_outcomes", "red", "wait")["try_number"] == 1
    deployment.airflow.wait_for_task("hpc_outcomes", "red", "cleanup", "success")
    assert directory_of(deployment, "hpc_outcomes", "red").exists()


def test_a_rejected_request_is_red_and_quotes_the_scheduler(deployment, outcomes):
    assert outcomes["rejected"] == "failed"
    assert [job.reason for job in deployment.jobs("hpc_outcomes", "rejected")] == ["rejected"]
    assert "invalid partition specified: nowhere" in deployment.airflow.task_log("hpc_outcomes", "rejected", "wait")


@pytest.mark.parametrize(("run_id", "words"), [("misspelt", "Did you mean 'CODE'"), ("unlisted_cluster", "'command'")])
def test_conf_can_set_nothing_but_params(deployment, outcomes, run_id, words):
    assert outcomes[run_id] == "failed"
    assert words in deployment.airflow.task_log("hpc_outcomes", run_id, "submit")
    assert deployment.jobs("hpc_outcomes", run_id) == []


@pytest.mark.parametrize("conf", [{"CODE": "a[$(touch x)]"}, {"QUEUE": "a;b"}, {"cluster": "other"}])
def test_the_form_refuses_a_bad_value_before_any_run(deployment, outcomes, conf):
    reply = deployment.airflow.api.post("/dags/hpc_outcomes/dagRuns", json={"conf": conf, "logical_date": None})
    assert reply.status_code == 400


def test_each_collected_run_updates_the_asset(deployment, outcomes):
    events = deployment.airflow.api.get("/assets/events", params={"source_dag_id": "hpc_outcomes"}).json()
    states = {event["source_run_id"]: event["extra"]["state"] for event in events["asset_events"]}
    assert states == {"green": "succeeded", "on_local": "succeeded", "red": "failed", "rejected": "failed"}


def test_a_broken_file_is_an_import_error_and_the_other_dags_work(deployment):
    airflow, broken, file = deployment.airflow, deployment.experiments / "broken", "experiment_errors.py"
    broken.mkdir()
    (broken / "experiment.yaml").write_text("name: broken\ncommand: 'true'\nresources:\n  waltime: 1h\n")
    try:
        dag_id = deployment.add_experiment("beside_broken", command="true")
        airflow.reparse_until(lambda: "broken/experiment.yaml:4" in airflow.import_errors().get(file, ""), file)
        assert "Did you mean 'walltime'?" in airflow.import_errors()[file]
        assert airflow.wait_for_run(dag_id, airflow.trigger(dag_id)) == "success"
    finally:
        shutil.rmtree(broken)
        airflow.reparse("experiments.py", file)


BY_HAND = """
from airflow.sdk import DAG, task
from airflow_hpc import *

with DAG("by_hand"):
    nap = HpcSubmitOperator(task_id="nap", experiment={"name": "nap", "command": "sleep 600"}, cluster="slurm")
    cancel = HpcControlOperator(task_id="cancel", jobs=nap.output, action="cancel")
    echo = HpcSubmitOperator(
        task_id="echo",
        experiment={"name": "echo", "params": {"RUN": "none"}, "command": "sleep 3; echo $RUN"},
        job_params={"RUN": "{{ run_id }}"},
    )
    poke = HpcJobSensor(task_id="poke", jobs=echo.output, deferrable=False)
    reschedule = HpcJobSensor(task_id="reschedule", jobs=[echo.output], mode="reschedule", poke_interval=2)
    collect = HpcCollectOperator(task_id="collect", jobs=echo.output)
    cleanup = HpcCleanupOperator(task_id="cleanup", jobs=[nap.output, echo.output]).as_teardown()

    @task
    def verify(napping, collected):
        assert [job["state"] for job in HpcHook().jobs(napping)] == ["cancelled"]
        [job] = HpcHook().result(collected["set_id"])["jobs"]
        assert open(job["stdout"]).read() == "mine\\n"

    [poke, reschedule] >> collect
    cancel >> verify(nap.output, collect.output) >> cleanup
"""


BRANCHED = """
from airflow.sdk import DAG, task
from airflow_hpc import experiment_group

with DAG("branched"):
    task.branch(lambda: None, task_id="choose")() >> experiment_group({"name": "not_taken", "command": "false"})
"""


def test_hand_written_dags(deployment):
    airflow = deployment.airflow
    deployment.add_dag("by_hand", BY_HAND)
    deployment.add_dag("estimate_pi", (REPOSITORY / "dags" / "estimate_pi.py").read_text())
    deployment.add_dag("branched", BRANCHED)
    runs = [(dag_id, airflow.trigger(dag_id, run_id="mine")) for dag_id in ("by_hand", "estimate_pi", "branched")]
    assert [airflow.wait_for_run(*run, timeout=240) for run in runs] == ["success"] * 3
    [total] = result_of(deployment, "estimate_pi", "mine")["jobs"]
    assert total["metrics"]["pi"]["value"] == pytest.approx(3.14159, rel=0.02)
