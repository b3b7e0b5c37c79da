import os
import subprocess
import sys

import pytest

from airflow_hpc.config.settings import load_settings
from airflow_hpc.model.errors import InputError

CFG = "[hpc]\nledger_url = postgresql://u:a%%40b@db/hpc\ninstallation = lab\nresults_url =\n"


@pytest.fixture
def cfg(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    return tmp_path / "airflow.cfg"


@pytest.mark.parametrize(
    "text", [CFG, "\ufeff" + CFG.replace("\n", "\r\n"), CFG.replace("installation", "INSTALLATION")]
)
def test_the_file_gives_options_and_an_empty_one_is_the_default(cfg, text):
    cfg.write_bytes(text.encode())
    settings = load_settings()
    assert (settings.ledger_url, settings.installation) == ("postgresql://u:a%40b@db/hpc", "lab")
    assert settings.results_url == str(cfg.parent / "hpc-results")
    assert "a%40b" not in repr(settings)


def test_the_environment_beats_the_file(cfg, monkeypatch):
    cfg.write_text(CFG)
    monkeypatch.setenv("AIRFLOW__HPC__INSTALLATION", "other")
    assert load_settings().installation == "other"


def test_a_command_in_the_environment_beats_the_file_as_in_airflow(cfg):
    cfg.write_text(CFG)
    code = "from airflow_hpc.config.settings import load_settings; print(load_settings().ledger_url)"
    env = os.environ | {"AIRFLOW__HPC__LEDGER_URL_CMD": "printf postgresql://vault/hpc"}
    output = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert output.split()[-1] == "postgresql://vault/hpc"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ledger_url = hush\n", "airflow.cfg:1: "),
        (b"[hpc]\n\nhush\n", "airflow.cfg:3: "),
        (CFG.encode("utf-16"), "airflow.cfg: this is not UTF-8"),
    ],
)
def test_a_broken_file_is_named_and_not_quoted(cfg, content, message):
    cfg.write_bytes(content)
    with pytest.raises(InputError, match=message) as error:
        load_settings()
    assert "hush" not in str(error.value).removeprefix(str(cfg))
