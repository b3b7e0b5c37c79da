import tempfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from airflow_hpc.cli.main import app
from tests.support.login_node import LoginNode
from tests.support.programs import require


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path / "airflow"))

    def invoke(*arguments, clusters_file=""):
        # A command sets it, so it must be put back.
        monkeypatch.setenv("AIRFLOW__HPC__CLUSTERS_FILE", clusters_file)
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.fixture(scope="module")
def running_node():
    require("sshd")
    # Not under pytest's own folder: a socket's path is limited to about 100 bytes.
    with tempfile.TemporaryDirectory(prefix="login-") as root, LoginNode(Path(root)) as node:
        yield node


@pytest.fixture
def node(running_node):
    running_node.reset()
    return running_node
