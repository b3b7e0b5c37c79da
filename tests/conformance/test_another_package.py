"""A dialect that is installed from outside the tree is found, and is held to the exported suite."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

_CLUSTER = "{0}: {{scheduler: {0}, work_root: {1}/work, poll_interval: 0.2}}\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Runs a module of Python's in a folder that has the package, and a cluster for each of its dialects."""
    root = tmp_path_factory.mktemp("outside")
    source = shutil.copytree(Path(__file__).with_name("outside"), root / "source")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", root / "packages", source], check=True)
    for name in ("spool", "careless", "broken"):
        with (root / "clusters.yaml").open("a") as file:
            file.write(_CLUSTER.format(name, root))

    def run(name, *arguments):
        env = os.environ | {
            "PYTHONPATH": f"{root}/packages{os.pathsep}{os.environ['PYTHONPATH']}",
            "HPC_TEST_CLUSTER": f"clusters.yaml:{name}",
            "AIRFLOW__HPC__CLUSTERS_FILE": f"{root}/clusters.yaml",
            "AIRFLOW_HOME": str(root),
            "PYTEST_ADDOPTS": "",
        }
        done = subprocess.run([sys.executable, "-m", *arguments], cwd=root, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    run.work_root = root / "work"
    return run


@pytest.mark.xdist_group("outside")
def test_its_dialect_passes_the_suite_and_leaves_nothing(site):
    code, said = site("spool", "pytest", "--pyargs", "airflow_hpc.conformance")
    assert code == 0 and "11 passed" in said, said
    assert list(site.work_root.iterdir()) == []


@pytest.mark.xdist_group("outside")
def test_a_faulty_dialect_fails_it(site):
    code, said = site("careless", "pytest", "--pyargs", "airflow_hpc.conformance", "-k", "test_success")
    assert code == 1 and "id_expression must give" in said, said


@pytest.mark.xdist_group("outside")
def test_a_dialect_that_cannot_be_loaded_stops_only_its_own_cluster(site):
    code, said = site("broken", "airflow_hpc.cli", "doctor", "broken")
    assert code and "'broken' cannot be loaded from hpc_spool:Missing" in said, said
    code, said = site("spool", "airflow_hpc.cli", "doctor", "spool")
    assert code == 0, said
