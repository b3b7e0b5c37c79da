"""What a wheel and a git URL install. The tutorial's test takes the wheel further."""

import json
import re
from pathlib import Path

import pytest

from tests.support.installation import REPOSITORY
from tests.support.programs import require

pytestmark = [pytest.mark.xdist_group("own-airflow"), pytest.mark.timeout(900)]


@pytest.fixture(params=["wheel", "git"])
def installed(request, install):
    return install(request.param)


def test_every_file_of_the_package_is_installed(installed):
    def files(package):
        return {p.relative_to(package) for p in package.rglob("*") if p.is_file() and "__pycache__" not in p.parts}

    package = Path(installed.run("python", "-c", "import airflow_hpc; print(*airflow_hpc.__path__)").strip())
    assert package.is_relative_to(installed.bin.parent)
    assert files(package) == files(REPOSITORY / "plugins" / "airflow_hpc")


def test_the_licence_is_declared_and_installed(installed):
    [info] = installed.bin.parent.glob("lib/*/site-packages/airflow_provider_hpc-*.dist-info")
    assert "License-Expression: Apache-2.0" in (info / "METADATA").read_text().splitlines()
    assert (info / "licenses" / "LICENSE").read_text() == (REPOSITORY / "LICENSE").read_text()


def test_a_new_project_runs(install):
    installed = install("git")
    result = json.loads(installed.run("airflow-hpc", "run", "include/experiments/hello", "--json"))
    assert [Path(job["outputs"]["square.txt"]).read_text() for job in result["jobs"]] == ["1\n", "4\n"]


def test_airflow_lists_the_provider_and_its_options(installed):
    providers = installed.run("python", "-m", "airflow", "providers", "list", "--output", "plain")
    assert providers.split().count("airflow-provider-hpc") == 1
    options = installed.run("python", "-m", "airflow", "config", "list", "--section", "hpc")
    names = re.findall(r"^(?:# )?(\w+) =", options, re.MULTILINE)
    assert sorted(names) == ["clusters_file", "installation", "ledger_url", "results_url"]


PAGE_PROBE = """
from airflow.api_fastapi.app import create_app
from airflow.utils.db import initdb
from fastapi.testclient import TestClient

initdb()
with TestClient(create_app("core")) as api:
    api.headers["Authorization"] = "Bearer " + api.get("/auth/token").json()["access_token"]
    plugins = [plugin["name"] for plugin in api.get("/api/v2/plugins").json()["plugins"]]
    print(plugins.count("hpc"), api.get("/api/v2/plugins/importErrors").json()["import_errors"], api.get("/hpc/"))
"""


def test_airflow_loads_the_page_once(install):
    """For the wheel, the tutorial's `up` shows the same."""
    installed = install("git")
    everyone = "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS=True"
    printed = installed.run(require("env"), everyone, installed.bin / "python", "-c", PAGE_PROBE)
    assert printed.splitlines()[-1] == "1 [] <Response [200 OK]>"
