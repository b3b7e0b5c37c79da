import tomllib

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from airflow_hpc.cli.main import app
from tests.support.deployment import REPOSITORY

pytestmark = pytest.mark.fast


def test_the_version_is_the_projects():
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    done = CliRunner().invoke(app, ["--version"])
    assert (done.exit_code, done.output) == (0, f"airflow-hpc {version}\n")


def test_no_flag_looks_as_if_it_took_a_value(monkeypatch):
    # `pilots` sets it on the way to `resize`, so it must be put back.
    monkeypatch.setenv("AIRFLOW__HPC__CLUSTERS_FILE", "")
    for command in ["", "pilots resize", *get_command(app).commands]:
        said = CliRunner().invoke(app, [*command.split(), "--help"]).output
        assert "Show this message" in said and "<bool>" not in said, command
