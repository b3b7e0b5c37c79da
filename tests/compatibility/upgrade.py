"""Upgrades a real Airflow while its jobs are queued and running. It takes a few minutes, and needs the git history.

    python -m tests.compatibility.upgrade COMMIT [sqlite]

That commit runs an experiment to its end, then starts separate, array and packed runs, and is stopped. This checkout
must carry them through to cleanup, and judge their metrics against the history.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.airflow import COMPONENTS, PLUGINS
from tests.support.deployment import REPOSITORY, Deployment
from tests.support.lab import COUNT_RUN
from tests.support.postgres import Postgres
from tests.support.slurm import SlurmCluster
from tests.support.sshd import Sshd
from tests.support.waiting import wait_until

WAYS = ("separate", "array", "packed")
POINTS, EARLIER_RUNS = 4, 5
_COMMAND = COUNT_RUN + '[ "$N" = 0 ] || until [ -e "$RUNS.go" ]; do sleep 0.3; done; echo "speed 100" | tee out'


def use_release(airflow, plugins):
    airflow.env |= {"PYTHONPATH": str(plugins), "AIRFLOW__CORE__PLUGINS_FOLDER": str(plugins)}


def ask(airflow, *words):
    command = [sys.executable, "-m", "airflow_hpc.cli", *words]
    return subprocess.run(command, env=airflow.env, cwd=airflow.root, capture_output=True, check=True).stdout


def start_runs(deployment):
    """Each has a job that has ended, some that run, and some that wait."""
    airflow, metrics = deployment.airflow, {"speed": {"pattern": r"speed (\d+)"}}
    keys = {"cluster": "slurm", "command": _COMMAND, "sweep": {"N": list(range(POINTS))}, "outputs": ["out"]}
    dags = [deployment.add_experiment(way, submit_as=way, metrics=metrics, **keys) for way in WAYS]
    (gate := deployment.root / "array.runs.go").touch()
    earlier = [airflow.trigger("hpc_array") for _ in range(EARLIER_RUNS)]
    assert {airflow.wait_for_run("hpc_array", run, 400) for run in earlier} == {"success"}
    gate.unlink()
    runs = {}
    for dag in reversed(dags):
        runs[dag] = airflow.trigger(dag)
        airflow.wait_for_task(dag, runs[dag], "wait", "deferred")
    return runs


def upgrade(deployment, runs):
    airflow = deployment.airflow
    for name in reversed(COMPONENTS):
        airflow.stop_component(name)
    before = {topic: ask(airflow, *topic.split()) for topic in ("usage --json", "history array")}
    jobs = json.loads(ask(airflow, "jobs", "--json"))
    states = Counter((job["experiment"], job["state"]) for job in jobs if job["run_id"] in runs.values())
    print(f"At the upgrade: {dict(states)}", flush=True)
    assert {"running", "queued", "succeeded"} <= {state for _, state in states}
    use_release(airflow, PLUGINS)
    assert all(ask(airflow, *topic.split()) == before[topic] for topic in before)
    (deployment.root / "packed.runs.go").touch()  # These end while nobody watches.
    for name in COMPONENTS:
        airflow.start_component(name)


def see_them_end(deployment, runs):
    airflow = deployment.airflow
    for way in WAYS:
        (deployment.root / f"{way}.runs.go").touch()
    assert {dag: airflow.wait_for_run(dag, run, 400) for dag, run in runs.items()} == dict.fromkeys(runs, "success")
    jobs = json.loads(ask(airflow, "jobs", "--json"))
    assert {(job["state"], job["attempts"]) for job in jobs} == {("succeeded", 1)}
    assert sorted(run for way in WAYS for run in deployment.payload_runs(way)) == sorted(job["id"] for job in jobs)
    for dag, run in runs.items():
        [result] = airflow.root.glob(f"hpc-results/*/{run}-*/result.json")
        for job in json.loads(result.read_text())["jobs"]:
            assert Path(job["outputs"]["out"]).read_text() == "speed 100\n"
            assert job["metrics"]["speed"]["baseline"] == (100 if dag == "hpc_array" else None)
    wait_until(lambda: not deployment.slurm.run("squeue", "-h"))
    assert list((deployment.root / "scratch").iterdir()) == []
    print(f"All {len(jobs)} jobs ran once, succeeded, and were collected and cleaned up.")


def main(commit, ledger="postgres"):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as database:
        root = Path(folder)
        archive = subprocess.run(["git", "archive", commit, "plugins"], cwd=REPOSITORY, capture_output=True, check=True)
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=root, check=True)
        with (
            Postgres(Path(database)) as postgres,
            SlurmCluster(root / "slurm", cpus=6) as slurm,
            Sshd(root / "sshd") as sshd,
        ):
            # The deployment's own ledger is migrated as it is opened.
            url = postgres.new_database() if ledger == "postgres" else f"sqlite:///{root}/ledger.db"
            deployment = Deployment(root / "project", postgres, slurm, sshd, {"AIRFLOW__HPC__LEDGER_URL": url})
            use_release(deployment.airflow, root / "plugins")
            with deployment:
                runs = start_runs(deployment)
                upgrade(deployment, runs)
                see_them_end(deployment, runs)


if __name__ == "__main__":
    main(*sys.argv[1:])
