"""The examples' payloads, run by hand at a small size, satisfy their own checks and metrics."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from airflow_hpc.benchmarks.reading import read_job
from airflow_hpc.config.experiments import load_experiment
from tests.benchmarks.files import Files

EXAMPLES = Path(__file__).parents[2] / "include" / "experiments"
NEEDS_MPI = pytest.mark.skipif(not shutil.which("mpicc"), reason="needs MPI")


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("stream", {"N": "10001", "THREADS": "2"}),
        ("nightly", {"MEGABYTES": "2", "FILES": "10"}),
        pytest.param("mpi_scaling", {"STEPS": "1000000", "RANKS": "4"}, marks=NEEDS_MPI),
    ],
)
def test_example(name, params, tmp_path):
    shutil.copytree(EXAMPLES / name, tmp_path, dirs_exist_ok=True)
    spec = load_experiment(tmp_path).experiment
    command = ["sh", "-c", spec.command or f"./{spec.script}"]
    environment = os.environ | spec.env | params
    stdout = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    files = Files(stdout, outputs={output.path: (tmp_path / output.path).read_text() for output in spec.outputs})
    reading = read_job(spec.checks, spec.metrics, files)
    assert reading.problems + reading.notes == []
    assert all(reading.values[metric].value > 0 for metric in spec.metrics)
