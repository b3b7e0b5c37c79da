"""HPC_TEST_CLUSTER=FILE:NAME runs the comparison on that cluster, and on nothing else."""

import os
import tempfile
from pathlib import Path

import pytest

from airflow_hpc.config.clusters import read_clusters
from tests.support.accounts import USERS
from tests.support.centre import PROGRAMS, Centre
from tests.support.lab import Lab
from tests.support.programs import require, require_root

REAL_CLUSTER = os.environ.get("HPC_TEST_CLUSTER")


def real_clusters():
    """For each of the test's users, the file's cluster of that name, or else the one that is named."""
    file, _, name = REAL_CLUSTER.rpartition(":")
    clusters = read_clusters(Path(file), Path.cwd())
    return {user: clusters.get(user, clusters[name]).model_dump(exclude_unset=True) for user in USERS}


@pytest.fixture(scope="package")
def centre():
    if REAL_CLUSTER:
        pytest.skip("runs on the test site only")
    require_root()
    for name in PROGRAMS:
        require(name)
    # Not under pytest's own folder, which is closed to other users.
    with tempfile.TemporaryDirectory(prefix="centre-") as root, Centre(Path(root)) as running:
        yield running


def lab_at(root, clusters):
    lab = Lab(root)
    lab.clusters.clear()
    for name, keys in clusters.items():
        lab.configure(name, **keys)
    return lab


@pytest.fixture
def centre_lab(centre, tmp_path):
    """Its cluster `test` is the test site, for the user whose shell is bash."""
    with lab_at(tmp_path, {"test": centre.cluster("bashuser")}) as lab:
        yield lab
