import json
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


def test_a_secret_comes_from_airflows_secrets_backend(cfg):
    vault = """
from airflow.secrets.base_secrets import BaseSecretsBackend

class Vault(BaseSecretsBackend):
    def get_config(self, key):
        return f"postgresql://vault/{key}"
"""
    cfg.with_name("vault.py").write_text(vault)
    cfg.write_text("[secrets]\nbackend = vault.Vault\n[hpc]\nledger_url_secret = ledger\n")
    code = "from airflow_hpc.config.settings import load_settings; print(load_settings().ledger_url)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=cfg.parent, text=True)
    assert output.split()[-1] == "postgresql://vault/ledger"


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


GIT = {"name": "git", "classpath": "airflow.providers.git.bundles.git.GitDagBundle", "kwargs": {}}
FOLDER = {"name": "dags-folder", "classpath": "airflow.dag_processing.bundles.local.LocalDagBundle", "kwargs": {}}


@pytest.mark.parametrize(
    ("bundles", "option", "is_beside_dags", "in_bundle"),
    [
        ([FOLDER], "", False, False),
        ([FOLDER, GIT], "", False, True),
        ([FOLDER | {"kwargs": {"path": "/srv/dags"}}], "", False, True),
        ([GIT], "/etc/clusters.yaml", False, False),
        ([GIT], "", True, False),
    ],
)
def test_the_clusters_come_from_a_bundle_only_if_no_file_is_at_hand(cfg, bundles, option, is_beside_dags, in_bundle):
    cfg.write_text(f"[dag_processor]\ndag_bundle_config_list = {json.dumps(bundles)}\n[hpc]\nclusters_file = {option}")
    if is_beside_dags:
        (cfg.parent / "include").mkdir()
        (cfg.parent / "include" / "clusters.yaml").touch()
    assert load_settings().clusters_in_bundle is in_bundle
