"""Whole runs on Airflow, against bare sbatch, psij-python and stock SSH operators."""

import statistics
import time
from datetime import datetime
from functools import cache

from benchmarks.peers import python_with
from benchmarks.rig import ratio, timed

PSIJ = "psij-python==0.9.11"
STOCK_RUNS = 24
ONE_JOB_ROUNDS = 3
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


def wait_for_success(airflow, dag_id, run_id):
    """Returns when Airflow ended the run."""
    # Asked seldom, since the API server shares the two cores.
    while not (run := airflow.api.get(f"/dags/{dag_id}/dagRuns/{run_id}").json())["end_date"]:
        time.sleep(1)
    if run["state"] != "success":
        logs = (airflow.task_log(dag_id, run_id, task_id)[-2000:] for task_id in ("submit", "wait", "check"))
        raise RuntimeError("\n".join([f"{dag_id} has failed.", *logs]))
    return datetime.fromisoformat(run["end_date"]).timestamp()


def run_seconds(airflow, dag_id, runs=1):
    """From the first trigger until Airflow has ended the last run."""
    began = time.time()
    run_ids = [airflow.trigger(dag_id) for _ in range(runs)]
    return max(wait_for_success(airflow, dag_id, run_id) for run_id in run_ids) - began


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


def sbatch_seconds(rig, submit):
    return timed(rig.over_ssh, f"{submit} >/dev/null\nwhile squeue -h --me | grep -q .; do sleep 0.2; done")


@cache
def stock_jobs_a_minute(rig, deployment):
    return STOCK_RUNS * 60 / run_seconds(deployment.airflow, stock_dag(rig, deployment), STOCK_RUNS)


def sweep_seconds(deployment, count, way):
    dag_id = experiment(deployment, f"{way}{count}", sweep={"N": list(range(count))}, submit_as=way)
    return run_seconds(deployment.airflow, dag_id)


def one_job(rig, _scale):
    deployment = rig.deployment()
    sweep_seconds(deployment, 2, "separate")
    dag_ids = experiment(deployment, "one"), stock_dag(rig, deployment)
    rounds = []
    for _ in range(ONE_JOB_ROUNDS):
        pairs = [[run_seconds(deployment.airflow, dag_id) for dag_id in dag_ids] for _ in range(5)]
        rounds.append([statistics.median(side) for side in zip(*pairs, strict=True)])
    figures = ", ".join(f"{ours:.1f} s to {stock:.1f} s" for ours, stock in rounds)
    worst = max(ours / stock for ours, stock in rounds)
    yield f"ours to the stock DAG (medians of 5): {figures}; at worst {ratio(worst, at_most=1.25)}"


def sweep(rig, scale):
    deployment, count = rig.deployment(), max(2, round(500 * scale))
    one, python = one_job_seconds(deployment), python_with(rig, PSIJ)
    loop = sbatch_seconds(rig, f"for i in $(seq {count}); do sbatch --wrap true; done")
    array = sbatch_seconds(rig, f"sbatch --array=1-{count} --wrap true")
    psij = timed(rig.over_ssh, f"{python} - <<'END'{PSIJ_PROGRAM.replace('COUNT', str(count))}END")
    stock = stock_jobs_a_minute(rig, deployment)
    yield (
        f"{count} jobs: sbatch loop {loop:.1f} s, sbatch --array {array:.1f} s, psij-python {psij:.1f} s, "
        f"stock DAG {stock:.0f} jobs a minute"
    )
    for way, peer, floor in (("separate", "the loop", loop), ("array", "sbatch --array", array)):
        whole = sweep_seconds(deployment, count, way)
        net = whole - one
        yield f"{count} {way}: {whole:.1f} s, net {net:.1f} s; to {peer} {ratio(net / floor, at_most=1.2)}"
        yield f"{count} {way}: to psij-python {ratio(net / psij, at_most=1)}"
        yield f"{count} {way}: rate to stock operators {ratio(count * 60 / whole / stock, at_least=20)}"
