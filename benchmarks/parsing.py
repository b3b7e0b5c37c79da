"""Parsing experiment files into DAGs, against hand-written DAGs of the same shape."""

import shutil
import statistics
import subprocess
import sys

from benchmarks.rig import ratio
from tests.support.deployment import REPOSITORY

EXPERIMENT = """\
name: e{number}
command: ./solver --n "$N"
params: {{N: 1000}}
resources: {{nodes: 1, cpus: 4, memory: 2GB, walltime: "00:10:00"}}
outputs: ["*.csv"]
checks: [{{pattern: Converged}}]
"""
HAND_WRITTEN = """\
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset, Param

with DAG("h{number}", params={{"N": Param(1000, type="integer")}}, tags={{"hpc"}}, default_args={{"retries": 3}}):
    submit = BashOperator(task_id="submit", bash_command="sbatch job")
    wait = BashOperator(task_id="wait", bash_command=submit.output)
    collect = BashOperator(task_id="collect", bash_command=submit.output, outlets=[Asset("h{number}")])
    check = BashOperator(task_id="check", bash_command=submit.output)
    cleanup = BashOperator(task_id="cleanup", bash_command=submit.output).as_teardown()
    wait >> collect >> cleanup
    [wait, collect] >> check
"""
# What Airflow's DAG processor does with a file, less starting a process for it. Imports are made beforehand.
PROBE = """
import sys, time
import airflow.providers.standard.operators.bash, airflow_hpc.factory.folder
from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.serialized_objects import DagSerialization

began = time.perf_counter()
bag = DagBag(sys.argv[1])
assert len([DagSerialization.to_dict(dag) for dag in bag.dags.values()]) == int(sys.argv[2]) and not bag.import_errors
print(time.perf_counter() - began)
"""


def parse(rig, scale):
    rig.stop_airflow()
    count, project, by_hand = round(500 * scale), rig.folder(), rig.folder()
    (project / "dags").mkdir()
    for name in ("experiments.py", "experiment_errors.py"):
        shutil.copy(REPOSITORY / "dags" / name, project / "dags")
    for number in range(count):
        folder = project / "include" / "experiments" / f"e{number}"
        folder.mkdir(parents=True)
        (folder / "experiment.yaml").write_text(EXPERIMENT.format(number=number))
        (by_hand / f"h{number}.py").write_text(HAND_WRITTEN.format(number=number))

    def seconds(folder):
        done = subprocess.run([sys.executable, "-c", PROBE, folder, str(count)], stdout=subprocess.PIPE, check=True)
        return float(done.stdout.splitlines()[-1])

    ours, peer = map(
        statistics.median, zip(*((seconds(project / "dags"), seconds(by_hand)) for _ in range(3)), strict=True)
    )
    yield f"{count} files: {ours:.2f} s, hand-written {peer:.2f} s: {ratio(ours / peer, at_most=1.5)}"
