"""`kill -9` of the triggerer and of the workers, while a run is at each of its stages."""

import json
import signal
from pathlib import Path

import psutil
import pytest

from tests.support.processes import kill
from tests.support.snares import Snares
from tests.support.sshd import Sshd
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("airflow"), pytest.mark.timeout(900)]

# The task that a worker is running when the run is caught. The others are in the triggerer.
IN_A_WORKER = {
    "worker_staging": "submit",
    "worker_submitting": "submit",
    "worker_waiting": "wait",
    "worker_collection": "collect",
    "worker_cleanup": "cleanup",
}
NAMES = [*IN_A_WORKER, "triggerer_submitting", "triggerer_waiting"]
DAGS = """
from airflow.sdk import DAG
from airflow_hpc import experiment_group

for keys in {experiments!r}:
    with DAG(keys["name"]):
        experiment_group(keys, group_id="job", deferrable=keys["name"] != "worker_waiting")
"""


@pytest.fixture(scope="module")
def snares(deployment):
    """Each run has a cluster of its own, since a cycle that hangs holds up its cluster."""
    snares = Snares(deployment.root / "snares", deployment.slurm.bin_dir / "sbatch")
    with Sshd(deployment.root / "snared-sshd", SetEnv=f"PATH={snares.path}") as sshd:
        deployment.store_connection("snared", sshd)
        keys = {"ssh_conn_id": "snared", "submit_command": str(snares.sbatch), "command_timeout": 900}
        for name in NAMES:
            deployment.configure(name, like="slurm", work_root=str(deployment.root / "snared"), **keys)
        try:
            yield snares
        finally:
            snares.release()


@pytest.fixture(scope="module")
def verdicts(deployment, snares):
    airflow, leases = deployment.airflow, deployment.ledger.leases
    (deployment.dags / "kills.py").write_text(DAGS.format(experiments=[snares.experiment(n, n) for n in NAMES]))
    leases.set("triggerer_submitting", drained=True)
    for name in NAMES:
        airflow.trigger(name, run_id="run")
    for name in ("triggerer_submitting", "triggerer_waiting"):
        airflow.wait_for_task(name, "run", "job.wait", "deferred", timeout=300)
    leases.set("triggerer_submitting", drained=False)
    wait_until(lambda: snares.caught() == set(NAMES), 300, lambda: set(NAMES) - snares.caught())

    tasks = [psutil.Process(airflow.task_pid(name, "run", f"job.{task}")) for name, task in IN_A_WORKER.items()]
    kill([task.parent() for task in tasks] + tasks)
    airflow.stop_component("triggerer", signal.SIGKILL)
    snares.release()
    airflow.start_component("triggerer")
    return {name: airflow.wait_for_run(name, "run", timeout=400) for name in NAMES}


@pytest.mark.parametrize("name", NAMES)
def test_the_job_runs_once_and_its_run_ends_green_and_tidy(deployment, snares, verdicts, name):
    assert verdicts[name] == "success"
    [job], [job_set] = deployment.jobs(name, "run"), deployment.ledger.sets.of_run("run", name)
    assert (job.state, job.attempt.number, snares.payload_runs().count(job.id)) == ("succeeded", 1, 1)
    assert deployment.in_slurm(job) == ["COMPLETED"]
    [result] = json.loads(Path(job_set.result_url, "result.json").read_text())["jobs"]
    assert Path(result["outputs"]["out.txt"]).read_text() == f"{job.id}\n"
    assert list(Path(job_set.result_url).rglob("*.part")) == []
    assert list((deployment.root / "snared").glob(f"{name}-*")) == []
    if name in IN_A_WORKER:
        assert deployment.airflow.task(name, "run", f"job.{IN_A_WORKER[name]}")["try_number"] > 1
