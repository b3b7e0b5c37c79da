"""The topology of docker-compose.yaml as plain processes, with S3 in place of its shared volume."""

import json
import signal
import subprocess
import sys
import time

import pytest

from airflow_hpc.engine.results.store import ResultFolder
from tests.support.deployment import POLL_INTERVAL_S, Deployment
from tests.support.programs import require
from tests.support.redis import Redis
from tests.support.s3 import BUCKET
from tests.support.slurm import SlurmCluster
from tests.support.sshd import Sshd
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("own-airflow"), pytest.mark.timeout(900)]
WORKERS = ("worker-1", "worker-2")
WORKER_FLAGS = ["--skip-serve-logs", "--without-gossip", "--without-mingle", "--concurrency", "2"]
POLLS = 8
# The first job is accepted, and the reply is held back for as long as the file `hang` is there.
SBATCH = """\
#!/bin/sh
reply=$({sbatch} "$@") || exit
if [ -e {root}/hang ]; then touch {root}/accepted; fi
while [ -e {root}/hang ]; do sleep 0.2; done
echo "$reply"
"""
DAG = """
from airflow.sdk import DAG
from airflow_hpc import experiment_group

def job(name, command, **keys):
    start = 'echo "$HPC_JOB_ID" >>{root}/machines.runs; until [ -e {root}/go ]; do sleep 0.5; done; '
    return {{"name": name, "cluster": "slurm", "command": start + command, **keys}}

with DAG("chain"):
    squares = experiment_group(job("squares", "echo $((N * N)) >n", sweep={{"N": [1, 2, 3]}}, outputs=["n"]))
    experiment_group(job("gather", "cat */n | tee all.txt", outputs=["all.txt"]), inputs_from=squares)

with DAG("beside"):
    experiment_group(job("beside", "true", inputs=["beside.txt"]))
"""


@pytest.fixture
def machines(tmp_path, postgres, s3):
    for name in ("redis-server", "slurmctld", "sshd"):
        require(name)
    with Redis(tmp_path / "redis") as redis, SlurmCluster(tmp_path / "slurm") as slurm, Sshd(tmp_path / "sshd") as sshd:
        root = tmp_path / "project"
        env = {
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__CELERY__BROKER_URL": redis.url,
            "AIRFLOW__CELERY__RESULT_BACKEND": f"db+{postgres.new_database()}",
            "AIRFLOW__CELERY__SYNC_PARALLELISM": 1,
            "AIRFLOW__LOGGING__BASE_LOG_FOLDER": root / "airflow" / "logs",
            # So that a second trigger needs the second triggerer.
            "AIRFLOW__TRIGGERER__CAPACITY": 1,
            "AIRFLOW__HPC__RESULTS_URL": f"s3://{BUCKET}/hpc",
            "AIRFLOW__HPC__INSTALLATION": "several",
        }
        deployment = Deployment(root, postgres, slurm, sshd, env)
        (root / "sbatch").write_text(SBATCH.format(sbatch=slurm.bin_dir / "sbatch", root=root))
        (root / "sbatch").chmod(0o755)
        deployment.configure("slurm", submit_command=str(root / "sbatch"))
        (deployment.dags / "machines.py").write_text(DAG.format(root=root))
        (deployment.dags / "beside.txt").touch()
        with deployment:
            for name in WORKERS:
                start_worker(deployment, name)
            yield deployment


def own_home(deployment, name):
    (deployment.root / name).mkdir()
    return {"AIRFLOW_HOME": str(deployment.root / name)}


def start_worker(deployment, name):
    command = ["celery", "worker", "--celery-hostname", name, *WORKER_FLAGS]
    deployment.airflow.start_component(name, command, own_home(deployment, name))


def triggerer_of(airflow, dag_id, task_id):
    return (airflow.task(dag_id, "run", task_id)["triggerer_job"] or {}).get("id")


def assert_one_query_per_interval(slurm):
    """A busy machine can only make it slower, so only a second poller fails this."""
    began, queries = time.monotonic(), len(slurm.calls("squeue"))
    wait_until(lambda: len(slurm.calls("squeue")) >= queries + POLLS, 300, "more polls")
    assert time.monotonic() - began >= (POLLS - 2) * POLL_INTERVAL_S


@pytest.mark.thorough
def test_a_worker_and_a_triggerer_die_and_every_job_runs_once(machines, s3):
    airflow, root, slurm = machines.airflow, machines.root, machines.slurm

    # A worker dies between Slurm's accepting a job and our hearing of it.
    (root / "hang").touch()
    airflow.trigger("chain", run_id="run")
    wait_until((root / "accepted").exists, 300, "the first sbatch")
    task_instance = airflow.task("chain", "run", "squares.submit")["id"]
    [doomed] = [name for name in WORKERS if task_instance in airflow.component_log(name)]
    airflow.signal_component(doomed, signal.SIGSTOP)
    airflow.signal_component(doomed, signal.SIGKILL)
    (root / "hang").unlink()
    # Its successor has a new home, as on a new machine.
    start_worker(machines, "worker-3")
    wait_until(lambda: triggerer_of(airflow, "chain", "squares.wait"), 300, "the first trigger")
    assert airflow.wait_for_task("chain", "run", "squares.submit", "success", timeout=300)
    assert airflow.task("chain", "run", "squares.submit")["try_number"] > 1

    # Each triggerer holds one trigger.
    second = ["triggerer", "--skip-serve-logs", "--capacity", "10"]
    airflow.start_component("triggerer-2", second, own_home(machines, "triggerer-2"))
    airflow.trigger("beside", run_id="run")
    survivor = wait_until(lambda: triggerer_of(airflow, "beside", "beside.wait"), 300, "a trigger")
    assert triggerer_of(airflow, "chain", "squares.wait") not in (None, survivor)
    for dag_id in ("chain", "beside"):
        machines.wait_for_jobs(dag_id, "run", "running", timeout=300)
    assert_one_query_per_interval(slurm)

    airflow.stop_component("triggerer", signal.SIGKILL)
    wait_until(lambda: triggerer_of(airflow, "chain", "squares.wait") == survivor, 300, "the trigger to move")
    assert_one_query_per_interval(slurm)

    # An input goes missing, on workers that share nothing with the DAG processor but the files.
    (machines.dags / "beside.txt").unlink()
    (root / "go").touch()
    assert [airflow.wait_for_run(dag_id, "run", 400) for dag_id in ("beside", "chain")] == ["success"] * 2
    jobs = machines.jobs("chain", "run") + machines.jobs("beside", "run")
    assert sorted(machines.payload_runs("machines")) == sorted(job.id for job in jobs)
    assert len(jobs) == len(slurm.calls("sbatch")) == 5
    assert list((root / "scratch").glob("*/attempts")) == []
    assert "several machines" not in airflow.task_log("chain", "run", "squares.submit")

    # The results are in S3 and nowhere else, and can be had from a machine that ran no task.
    [gather] = [job_set for job_set in machines.ledger.sets.of_run("run", "chain") if job_set.experiment == "gather"]
    [job] = json.loads(s3.files.cat(f"{gather.result_url}/result.json"))["jobs"]
    assert s3.files.cat(job["outputs"]["all.txt"]) == b"1\n4\n9\n"
    assert list(root.rglob("result.json")) == []
    name = job["outputs"]["all.txt"].removeprefix(f"{gather.result_url}/")
    files = f"{airflow.url}/hpc/api/sets/{gather.id}/files"
    assert name in airflow.api.get(files).json()["files"]
    assert airflow.api.get(f"{files}/{name}").content == b"1\n4\n9\n"
    assert airflow.api.get(f"{files}/jobs/0/absent").status_code == 404
    logs = [sys.executable, "-m", "airflow_hpc.cli", "logs", job["id"]]
    assert subprocess.check_output(logs, env=airflow.env | own_home(machines, "laptop"), cwd=root) == b"1\n4\n9\n"


@pytest.mark.parametrize("size", [0, 10, 51 * 2**20], ids=["empty", "small", "in parts"])
def test_a_file_in_s3_is_whole_or_absent(s3, size):
    folder = ResultFolder(f"s3://{BUCKET}/whole-{size}")
    with pytest.raises(ConnectionError), folder.create("jobs/0/broken") as file:
        file.write(bytes(size))
        raise ConnectionError
    with folder.create("jobs/0/a b[1]*.txt") as file:
        file.write(bytes(size))
        assert folder.names() == []
    assert folder.names() == ["jobs/0/a b[1]*.txt"]
    with folder.open("jobs/0/a b[1]*.txt") as file:
        assert file.read() == bytes(size)
