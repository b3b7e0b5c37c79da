"""DAGs from a real GitDagBundle. The triggerer and the API server have homes of their own, and no checkout."""

import json
import shutil
import subprocess

import pytest

from airflow_hpc.ledger.ledger import Ledger
from tests.support.airflow import Airflow
from tests.support.deployment import REPOSITORY
from tests.support.programs import program, require
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("own-airflow"), pytest.mark.timeout(900)]

EXPERIMENT = "include/experiments/versioned/experiment.yaml"
WITHOUT_CHECKOUT = ("triggerer", "api-server")


def commit(repository, files):
    for name, content in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(content if isinstance(content, str) else json.dumps(content))
    git = [program("git"), "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Change"]):
        subprocess.run([*git, *words], check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    require("git")
    folder = tmp_path / "repository"
    (folder / "dags").mkdir(parents=True)
    for name in ("experiments.py", "experiment_errors.py"):
        shutil.copy(REPOSITORY / "dags" / name, folder / "dags")
    commit(folder, {"dags/reaper.py": "from airflow_hpc import reaper_dag\n\ndag = reaper_dag(schedule=None)\n"})
    return folder


def airflow_on(repository, root, postgres, env):
    arguments = {"repo_url": str(repository), "tracking_ref": "main", "subdir": "dags", "refresh_interval": 2}
    bundle = {"name": "git", "classpath": "airflow.providers.git.bundles.git.GitDagBundle", "kwargs": arguments}
    env = env | {
        "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps([bundle]),
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 8,
        "AIRFLOW__HPC__RESULTS_URL": root / "results",
        "AIRFLOW__HPC__INSTALLATION": "git",
        "AIRFLOW__LOGGING__BASE_LOG_FOLDER": root / "airflow" / "logs",
    }
    airflow = Airflow(root / "airflow", root / "airflow" / "dags", postgres.new_database(), env)
    for name in ("dag-processor", *WITHOUT_CHECKOUT):
        airflow.own_env[name] = {
            "AIRFLOW_HOME": str(root / name),
            "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH": str(root / name / "bundles"),
        }
    return airflow


@pytest.mark.thorough
def test_every_part_of_airflow_follows_the_bundles_clusters(tmp_path, repository, postgres, sshd):
    cluster = {"scheduler": "local", "ssh_conn_id": "far", "work_root": str(tmp_path / "scratch"), "poll_interval": 1}
    command = f"echo started; until [ -e {tmp_path}/go ]; do sleep 0.3; done"
    files = {
        "include/clusters.yaml": {"far": cluster | {"status": "draining"}},
        EXPERIMENT: {"name": "versioned", "cluster": "far", "command": command},
    }
    commit(repository, files)
    ledger_url = postgres.new_database()
    env = {"AIRFLOW__HPC__LEDGER_URL": ledger_url, "AIRFLOW_CONN_FAR": sshd.connection()}
    with airflow_on(repository, tmp_path, postgres, env) as airflow:

        def page(path):
            return airflow.api.get(f"{airflow.url}/hpc/api/{path}").raise_for_status().json()

        def far():
            return next(row for row in page("clusters")["clusters"] if row["name"] == "far")

        airflow.trigger("hpc_versioned", run_id="run")
        airflow.wait_for_task("hpc_versioned", "run", "wait", "deferred", timeout=300)
        wait_until(lambda: "draining" in airflow.task_log("hpc_versioned", "run", "wait"), 120)
        [job] = page("jobs")["jobs"]
        assert (job["waiting_for"], airflow.import_errors()) == ("far is draining", {})

        # The run keeps the commit that it began with, but the clusters are those of the latest.
        commit(repository, {"include/clusters.yaml": {"far": cluster}})
        wait_until(lambda: page(f"jobs/{job['id']}/logs/stdout")["text"] == "started\n", 180, "the job to start")
        wait_until(lambda: far()["status"] == "online")

        commit(repository, {"include/clusters.yaml": {"far": cluster | {"pol_interval": 2}}, EXPERIMENT: "nme: x"})
        errors = wait_until(lambda: airflow.import_errors().get("experiment_errors.py"), 120, "an import error")
        assert "Did you mean 'poll_interval'?" in errors and EXPERIMENT in errors
        wait_until(lambda: airflow.api.get("/dags/hpc_versioned").json()["description"], 120, "the stand-in")
        assert airflow.wait_for_run("hpc_reaper", airflow.trigger("hpc_reaper")) == "success"
        assert (far()["reachable"], far()["reaped_at"] is not None) == (True, True)
        assert "unreachable" not in (far()["reap_summary"] or "")

        (tmp_path / "go").touch()
        assert airflow.wait_for_run("hpc_versioned", "run", timeout=300) == "success"
    ledger = Ledger(ledger_url)
    assert [job_set.result_state for job_set in ledger.sets.of_run("run")] == ["succeeded"]
    ledger.database.close()
    assert list((tmp_path / "scratch").iterdir()) == []
    assert [file for name in WITHOUT_CHECKOUT for file in (tmp_path / name).rglob("*.py")] == []
