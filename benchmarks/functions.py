"""Mapped calls of `@task.hpc` in a warm pilot, against plain `@task` and submitit's `map_array`."""

from benchmarks.peers import python_with
from benchmarks.pilots import CORES, warm_pilot
from benchmarks.rig import ratio
from benchmarks.runs import run_seconds

SUBMITIT = "submitit==1.5.4"
DAGS = """
from airflow.sdk import DAG, task

for name, decorator in (("plain", task), ("calls", task.hpc(cluster="pilots", pilot="bench"))):
    with DAG(name, max_active_tasks=1000):

        @decorator
        def square(x):
            return x * x

        square.expand(x=list(range(COUNT)))
"""
SUBMITIT_PROGRAM = """
import time
import submitit

executor = submitit.SlurmExecutor(folder="logs")
executor.update_parameters(time=5, array_parallelism=COUNT)
began = time.perf_counter()
jobs = executor.map_array(lambda x: x * x, range(COUNT))
assert [job.result() for job in jobs] == [x * x for x in range(COUNT)]
print(time.perf_counter() - began)
"""


def mapped(rig, scale):
    count = max(2, round(200 * scale))
    with warm_pilot(rig, CORES) as deployment:
        deployment.add_dag("calls", DAGS.replace("COUNT", str(count)))
        plain, ours = (run_seconds(deployment.airflow, dag_id) for dag_id in ("plain", "calls"))
    (program := rig.folder() / "peer.py").write_text(SUBMITIT_PROGRAM.replace("COUNT", str(count)))
    submitit = float(rig.over_ssh(f"{python_with(rig, SUBMITIT)} {program} 2>/dev/null").split()[-1])
    yield f"{count} calls: {ours:.1f} s; plain @task {plain:.1f} s; ours {ratio(ours / plain, at_most=1.5)}"
    yield f"{count} calls: submitit {submitit:.1f} s; ours {ratio(ours / submitit)}"
