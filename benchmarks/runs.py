"""Whole runs on Airflow, against a bare sbatch loop, psij-python and stock SSH operators."""

import statistics
import subprocess
import sys
import time
from datetime import datetime
from functools import cache

from benchmarks.rig import ratio, timed

PSIJ = "psij-python==0.9.11"
STOCK_RUNS = 24
STOCK_DAG = """
from airflow.providers.ssh.operators.ssh import SSHOperator
from airflow.sdk import DAG

with DAG("stock", max_active_runs=1000, default_args={"ssh_conn_id": "stock", "cmd_timeout": 600}):
    here = "export PATH=BIN_DIR:$PATH; d='ROOT/{{ run_id }}'; "
    submit = here + 'mkdir "$d" && cd "$d" && sbatch --parsable -o out --wrap true >id'
    wait = here + 'while squeue -h -j $(cat "$d/id") | grep -q .; do sleep 0.5; done'
    (
        SSHOperator(task_id="submit", command=submit)
        >> SSHOperator(task_id="wait", command=wait)
        >> SSHOperator(task_id="collect", command=here + 'cat "$d/out"')
        >> SSHOperator(task_id="cleanup", command=here + 'rm -r "$d"')
    )
"""
PSIJ_PROGRAM = """
from pathlib import Path
from psij import Job, JobExecutor, JobSpec, JobState
from psij.executors.batch.slurm import SlurmExecutorConfig

config = SlurmExecutorConfig(work_directory=Path.cwd(), queue_polling_interval=1, initial_queue_polling_delay=1)
executor = JobExecutor.get_instance("slurm", config=config)
jobs = [Job(JobSpec(executable="/bin/true")) for _ in range(COUNT)]
for job in jobs:
    executor.submit(job)
assert all(job.wait().state == JobState.COMPLETED for job in jobs)
"""


def run_seconds(airflow, dag_id, runs=1):
    """From the first trigger until Airflow has ended the last run."""
    began = time.time()
    ended = []
    for run_id in [airflow.trigger(dag_id) for _ in range(runs)]:
        # Asked seldom, since the API server shares the two cores.
        while not (run := airflow.api.get(f"/dags/{dag_id}/dagRuns/{run_id}").json())["end_date"]:
            time.sleep(1)
        assert run["state"] == "success", run
        ended.append(datetime.fromisoformat(run["end_date"]).timestamp())
    return max(ended) - began


def experiment(deployment, name, **keys):
    if (deployment.experiments / name).exists():
        return f"hpc_{name}"
    return deployment.add_experiment(name, cluster="sweeps" if "sweep" in keys else "slurm", command="true", **keys)


def stock_dag(rig, deployment):
    source = STOCK_DAG.replace("BIN_DIR", str(rig.slurm.bin_dir)).replace("ROOT", str(rig.folder()))
    return "stock" if (deployment.dags / "stock.py").exists() else deployment.add_dag("stock", source)


@cache
def one_job_seconds(deployment):
    # The first deferral loads the provider into the triggerer, which no later run pays for.
    sweep_seconds(deployment, 2, "separate")
    dag_id = experiment(deployment, "one")
    return statistics.median(run_seconds(deployment.airflow, dag_id) for _ in range(5))


@cache
def sbatch_loop_seconds(rig, count):
    loop = f"for i in $(seq {count}); do sbatch --wrap true >/dev/null; done"
    return timed(rig.over_ssh, f"{loop}\nwhile squeue -h --me | grep -q .; do sleep 0.2; done")


@cache
def psij_python(rig):
    """In an environment of its own, since its pins clash with Airflow's."""
    subprocess.run([sys.executable, "-m", "venv", folder := rig.folder()], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", PSIJ], check=True)
    return folder / "bin" / "python"


@cache
def stock_jobs_a_minute(rig, deployment):
    return STOCK_RUNS * 60 / run_seconds(deployment.airflow, stock_dag(rig, deployment), STOCK_RUNS)


def sweep_seconds(deployment, count, way, **keys):
    dag_id = experiment(deployment, f"{way}{count}", sweep={"N": list(range(count))}, submit_as=way, **keys)
    return run_seconds(deployment.airflow, dag_id)


def one_job(rig, _scale):
    deployment = rig.deployment()
    dag_id = stock_dag(rig, deployment)
    stock = statistics.median(run_seconds(deployment.airflow, dag_id) for _ in range(5))
    ours = one_job_seconds(deployment)
    yield f"ours {ours:.1f} s, stock DAG {stock:.1f} s (medians of 5): {ratio(ours / stock, at_most=1.25)}"


def sweep(rig, scale):
    deployment, count = rig.deployment(), round(500 * scale)
    one, floor = one_job_seconds(deployment), sbatch_loop_seconds(rig, count)
    psij = timed(rig.over_ssh, f"{psij_python(rig)} - <<'END'{PSIJ_PROGRAM.replace('COUNT', str(count))}END")
    stock = stock_jobs_a_minute(rig, deployment)
    yield f"{count} jobs: sbatch loop {floor:.1f} s, psij-python {psij:.1f} s, stock DAG {stock:.0f} jobs a minute"
    for way in ("separate", "array"):
        whole = sweep_seconds(deployment, count, way)
        net = whole - one
        yield f"{count} {way}: {whole:.1f} s, net {net:.1f} s; to the loop {ratio(net / floor, at_most=1.25)}"
        yield f"{count} {way}: to psij-python {ratio(net / psij, at_most=1)}"
        yield f"{count} {way}: rate to stock operators {ratio(count * 60 / whole / stock, at_least=20)}"


def packed(rig, scale):
    deployment, count = rig.deployment(), round(10_000 * scale)
    one, loop_rate = one_job_seconds(deployment), 500 / sbatch_loop_seconds(rig, 500)
    whole = sweep_seconds(deployment, count, "packed", workers={"count": 2, "resources": {"cpus": 2}})
    rate = count / (whole - one)
    yield (
        f"{count} points: {whole:.1f} s, net {rate:.0f} a second; sbatch loop {loop_rate:.0f} a second: "
        f"{ratio(rate / loop_rate, at_least=5)}"
    )
