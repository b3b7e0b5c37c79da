"""The clusters that the conformance suite runs on.

HPC_TEST_CLUSTER=FILE:NAME runs it on that cluster of that clusters.yaml, and on nothing else.
"""

import os

import pytest

from airflow_hpc.conformance.rig import named_cluster
from tests.conformance.saga import use_saga
from tests.support.fake_pbs import FakePbs

TARGETS = [
    "local",
    "slurm",
    "pbspro",
    "pbspro-no-history",
    "torque",
    "gridengine",
    pytest.param("saga-fork", marks=pytest.mark.thorough),
    pytest.param("saga-ssh", marks=pytest.mark.thorough),
    "saga-slurm",
]
REAL_CLUSTER = os.environ.get("HPC_TEST_CLUSTER")


@pytest.fixture(params=["real"] if REAL_CLUSTER else TARGETS)
def target(request, lab, tmp_path):
    """A lab whose cluster `test` is the target."""
    name = request.param
    if name == "real":
        lab.clusters.clear()
        lab.configure(**named_cluster(REAL_CLUSTER, tmp_path))
    elif name == "slurm":
        request.getfixturevalue("slurm_lab")
    elif name == "gridengine":
        # As root, who alone may read the test's folder. The tests under native/ have ordinary users.
        site = request.getfixturevalue("gridengine")
        lab.configure(**site.cluster("root") | {"work_root": str(lab.work_root)})
    elif name.startswith("saga-"):
        use_saga(request, lab, name.removeprefix("saga-"))
    elif name != "local":
        pbs = FakePbs(tmp_path / "pbs", name.partition("-")[0], history="no-history" not in name)
        request.addfinalizer(pbs.stop)
        lab.configure(scheduler=pbs.dialect, bin_dir=str(pbs.bin_dir))
    return lab
