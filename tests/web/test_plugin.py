import os
import runpy
import subprocess
import sys
from importlib import metadata

import pytest

from airflow_hpc.plugin import HpcPlugin
from airflow_hpc.web import app
from tests.support.airflow import PLUGINS

WHAT_IT_IMPORTS = """
import sys
from airflow_hpc.plugin import HpcPlugin

for command in ("triggerer", "scheduler"):
    sys.argv = ["airflow", command]
    HpcPlugin().on_load()
    print("loaded:", *(name for name in sys.modules if name.startswith(("airflow_hpc.", "asyncssh"))))
print(HpcPlugin.external_views[0]["href"])
"""


def test_only_the_scheduler_preloads_and_neither_builds_the_page():
    env = os.environ | {"AIRFLOW__API__BASE_URL": "http://127.0.0.1/site/airflow/"}
    output = subprocess.run([sys.executable, "-c", WHAT_IT_IMPORTS], env=env, capture_output=True, text=True).stdout
    elsewhere, scheduler = (set(line.split()[1:]) for line in output.splitlines() if line.startswith("loaded:"))
    assert elsewhere - {"airflow_hpc.provider_info"} == {"airflow_hpc.plugin"}
    assert {"airflow_hpc.operators.submit", "airflow_hpc.sensors.job", "asyncssh"} < scheduler
    assert "airflow_hpc.web" not in scheduler
    assert "Cannot preload" not in output
    assert output.splitlines()[-1] == "/site/airflow/hpc/"


def test_a_page_that_cannot_be_built_does_not_stop_the_api_server(monkeypatch):
    assert [entry["url_prefix"] for entry in HpcPlugin().fastapi_apps] == ["/hpc"]
    monkeypatch.setattr(app, "create_app", lambda: 1 / 0)
    assert HpcPlugin().fastapi_apps == []


@pytest.mark.parametrize("installed", [True, False])
def test_the_file_in_the_plugins_folder_steps_aside_for_the_entry_point(monkeypatch, installed):
    if not installed:
        monkeypatch.setattr(metadata, "entry_points", lambda **_: [])
    assert ("HpcPlugin" in runpy.run_path(str(PLUGINS / "hpc_plugin.py"))) != installed
