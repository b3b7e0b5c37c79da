import json

import pytest
from typer.testing import CliRunner

from airflow_hpc.cli.main import app
from tests.benchmarks import outputs


def invoke(*arguments):
    return CliRunner().invoke(app, ["metrics", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def output(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__HPC__CLUSTERS_FILE", str(tmp_path / "none.yaml"))
    (tmp_path / "out").write_text(outputs.STREAM)
    return tmp_path / "out"


def test_json_and_table(output):
    assert json.loads(invoke("stream", output, "--json").stdout)["triad"] == {"value": 130, "unit": "MB/s"}
    assert invoke("STREAM", output).stdout.split()[-4:] == ["triad", "130.0", "MB/s", "higher"]


def test_what_is_left_out_is_a_warning(output):
    output.write_text(outputs.STREAM.replace("130.0", "inf"))
    result = invoke("stream", output, "--json")
    assert (result.exit_code, list(json.loads(result.stdout))) == (0, ["copy"])
    assert "triad is 'inf'" in result.stderr


def test_an_invalid_output_exits_1(output):
    result = invoke("hpl", output, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no HPL results" in result.stderr


def test_bad_input_exits_2(output):
    for arguments, words in [(["streem", output], "Did you mean 'stream'"), (["stream", f"{output}2"], "No such file")]:
        result = invoke(*arguments)
        assert (result.exit_code, words in result.stderr) == (2, True)
