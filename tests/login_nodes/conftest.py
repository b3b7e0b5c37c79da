import pytest

from tests.support.login_nodes import LoginNodes
from tests.support.programs import require


@pytest.fixture
def way():
    return "ssh_conn_id"


@pytest.fixture
def nodes(lab, monkeypatch, way):
    """`one` and `two`, of the cluster `test`."""
    require("sshd")
    with LoginNodes(lab, monkeypatch, way) as started:
        yield started


@pytest.fixture
def slurm_nodes(lab, nodes, slurm):
    lab.configure(bin_dir=str(slurm.bin_dir))
    return nodes
