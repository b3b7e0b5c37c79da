"""Experiments that stop loading while they have runs in flight, on a real Airflow."""

import shutil

import pytest

from tests.support.lab import COUNT_RUN

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(900)]

COMMAND = COUNT_RUN + 'until [ -e "${RUNS%/*}/broken.go" ]; do sleep 0.3; done'
IN_FOLDER = ("typo", "no_script", "renamed", "new_form")
DAG_IDS = {name: f"hpc_{name}" for name in (*IN_FOLDER, "built")} | {"grouped": "grouped"}
BY_HAND = """
from pathlib import Path
from airflow.sdk import DAG
from airflow_hpc import build_dag, experiment_group

build_dag(Path(__file__).parents[1] / "elsewhere" / "built")
with DAG("grouped"):
    experiment_group("../elsewhere/grouped")
"""


def stands_in(airflow, dag_id):
    dag = airflow.api.get(f"/dags/{dag_id}").json()
    return "no longer loads" in (dag["description"] or "") and not dag["is_stale"]


@pytest.fixture(scope="module")
def broken(deployment):
    """Each experiment is broken in its own way, once its run waits."""
    airflow, folder, elsewhere = deployment.airflow, deployment.experiments, deployment.root / "elsewhere"
    for name in DAG_IDS:
        deployment.write_experiment(name, cluster="slurm", script="job.sh", inputs=["data"], params={"SIZE": 1})
        (folder / name / "job.sh").write_text(COMMAND)
        (folder / name / "data").touch()
    for name in ("built", "grouped"):
        shutil.move(folder / name, elsewhere / name)
    (deployment.dags / "broken_by_hand.py").write_text(BY_HAND)
    airflow.reparse_until(lambda: airflow.has_dag(f"hpc_{IN_FOLDER[-1]}"), "experiments.py")
    for dag_id in DAG_IDS.values():
        airflow.trigger(dag_id, {"SIZE": 9}, "in_flight")
    for name, dag_id in DAG_IDS.items():
        airflow.wait_for_task(dag_id, "in_flight", "grouped.wait" if name == "grouped" else "wait", "deferred")

    deployment.write_experiment("typo", command="true", resources={"waltime": "1h"})
    (folder / "no_script" / "job.sh").unlink()
    (folder / "renamed" / "experiment.yaml").rename(folder / "renamed" / "experiment.yaml.old")
    deployment.write_experiment("new_form", command="true", params={"SIZE": {"default": 1, "maximum": 2}})
    (elsewhere / "built" / "experiment.yaml").write_text("name: [built\n")
    (elsewhere / "grouped" / "data").unlink()
    airflow.reparse_until(lambda: all(stands_in(airflow, f"hpc_{n}") for n in IN_FOLDER[:3]), "experiments.py")
    airflow.reparse_until(lambda: stands_in(airflow, "hpc_built"), "broken_by_hand.py")
    yield
    (deployment.root / "broken.go").touch()
    for name in IN_FOLDER:
        shutil.rmtree(folder / name)
    (deployment.dags / "broken_by_hand.py").unlink()
    airflow.reparse("experiments.py", "experiment_errors.py")


def test_the_import_error_shows_and_a_new_run_fails_with_it(deployment, broken):
    airflow = deployment.airflow
    file = "experiment_errors.py"
    airflow.reparse_until(lambda: "no 'job.sh'" in airflow.import_errors().get(file, ""), file)
    assert "Did you mean 'walltime'?" in airflow.import_errors()[file]
    assert airflow.wait_for_run("hpc_typo", airflow.trigger("hpc_typo", run_id="new")) == "failed"
    assert "Did you mean 'walltime'?" in airflow.task_log("hpc_typo", "new", "submit")
    assert deployment.jobs("hpc_typo", "new") == []


@pytest.mark.parametrize("name", DAG_IDS)
def test_a_run_in_flight_ends_as_usual(deployment, broken, name):
    (deployment.root / "broken.go").touch()
    assert deployment.airflow.wait_for_run(DAG_IDS[name], "in_flight", timeout=300) == "success"
    [job], [job_set] = (
        deployment.jobs(DAG_IDS[name], "in_flight"),
        deployment.ledger.sets.of_run("in_flight", DAG_IDS[name]),
    )
    assert (job_set.result_state, deployment.payload_runs(name)) == ("succeeded", [job.id])
    assert list((deployment.root / "scratch").glob(f"{name}-*")) == []


def test_the_stand_ins_go_with_the_last_run_and_a_mended_file_counts_again(deployment, broken):
    airflow = deployment.airflow
    (deployment.root / "broken.go").touch()
    for dag_id in DAG_IDS.values():
        airflow.wait_for_run(dag_id, "in_flight", timeout=300)
    deployment.write_experiment("typo", command="true")
    airflow.reparse_until(lambda: not airflow.has_dag("hpc_renamed"), "experiments.py")
    error = airflow.reparse_until(lambda: airflow.import_errors().get("broken_by_hand.py"), "broken_by_hand.py")
    assert "built/experiment.yaml" in error
    mended = airflow.api.get("/dags/hpc_typo").json()
    assert (mended["description"], mended["is_stale"]) == (None, False)
