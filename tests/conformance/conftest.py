"""The clusters that the conformance suite runs on.

HPC_TEST_CLUSTER=FILE:NAME runs it on that cluster of that clusters.yaml, and on nothing else.
"""

import os
from pathlib import Path

import pytest

from airflow_hpc.config.clusters import read_clusters
from tests.conformance.saga import use_saga
from tests.support.fake_pbs import FakePbs

TARGETS = ["local", "slurm", "pbspro", "pbspro-no-history", "torque", "saga-fork", "saga-ssh", "saga-slurm"]
REAL_CLUSTER = os.environ.get("HPC_TEST_CLUSTER")


@pytest.fixture(params=["real"] if REAL_CLUSTER else TARGETS)
def target(request, lab, tmp_path):
    """A lab whose cluster `test` is the target."""
    name = request.param
    if name == "real":
        file, _, cluster = REAL_CLUSTER.rpartition(":")
        lab.clusters.clear()
        lab.configure(**read_clusters(Path(file), tmp_path)[cluster].model_dump(exclude_unset=True))
    elif name == "slurm":
        request.getfixturevalue("slurm_lab")
    elif name.startswith("saga-"):
        use_saga(request, lab, name.removeprefix("saga-"))
    elif name != "local":
        pbs = FakePbs(tmp_path / "pbs", name.partition("-")[0], history="no-history" not in name)
        request.addfinalizer(pbs.stop)
        lab.configure(scheduler=pbs.dialect, bin_dir=str(pbs.bin_dir))
    return lab
