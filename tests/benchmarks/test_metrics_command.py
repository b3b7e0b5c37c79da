import json

import pytest
import typer
from typer.testing import CliRunner

from airflow_hpc.cli.metrics import metrics
from airflow_hpc.model.errors import InputError
from tests.benchmarks import outputs


def invoke(*arguments):
    app = typer.Typer()
    app.command()(metrics)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out").write_text(outputs.STREAM)
    return tmp_path / "out"


def test_json_and_table(output):
    assert json.loads(invoke("stream", output, "--json").stdout)["triad"] == {"value": 130, "unit": "MB/s"}
    assert invoke("STREAM", output).stdout.split()[-4:] == ["triad", "130.0", "MB/s", "higher"]


def test_an_invalid_output_exits_1(output):
    result = invoke("hpl", output, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no HPL results" in result.stderr


def test_bad_input(output):
    with pytest.raises(InputError, match="Did you mean 'stream'"):
        invoke("streem", output)
    with pytest.raises(InputError, match="No such file"):
        invoke("stream", output.with_name("absent"))
