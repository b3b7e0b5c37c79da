"""The package, installed as users install it, in an environment that cannot see the checkout."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from functools import cache
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support.processes import STARTUP
from tests.support.programs import require
from tests.support.waiting import free_port, wait_until

pytestmark = [pytest.mark.xdist_group("own-airflow"), pytest.mark.timeout(900)]
REPOSITORY = Path(__file__).parents[2]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def committed_copy(folder):
    """A repository of the working tree as it is now."""
    git = [require("git"), "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for name in output_of(*git, "ls-files", "-zco", "--exclude-standard", cwd=REPOSITORY).split("\0")[:-1]:
        if os.path.lexists(REPOSITORY / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name, follow_symlinks=False)
    for command in (["init"], ["add", "--all"], ["commit", "--message", "Copy"]):
        output_of(*git, *command, cwd=folder)
    return folder


def lend_dependencies(environment):
    """All of this environment's packages, but for the one under test and whatever changes the import path."""
    (lent := environment / "lent").mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "hpc" not in entry.name and entry.suffix != ".pth":
            (lent / entry.name).symlink_to(entry)
    [site_packages] = environment.glob("lib/*/site-packages")
    (site_packages / "lent.pth").write_text(f"{lent}\n")


class Installation:
    def __init__(self, root, way):
        self.project, self.bin = root / "project", root / "venv" / "bin"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "PYTHON"))}
        self.env |= {"AIRFLOW_HOME": str(root / "home"), "PYTHONPATH": str(STARTUP)}
        self.project.mkdir()
        venv.create(root / "venv", symlinks=True)
        lend_dependencies(root / "venv")
        found = self.run("python", "-c", "import importlib.util as u; print(u.find_spec('airflow_hpc'))")
        assert found == "None\n"

        source = committed_copy(root / "source")
        requirement = f"git+{source.as_uri()}"
        if way == "wheel":
            # By way of the source distribution, so that a file missing from that shows too.
            output_of(sys.executable, "-m", "build", "--outdir", root / "dist", source)
            [requirement] = (root / "dist").glob("*.whl")
        self.run("python", "-m", "pip", "install", "--no-deps", requirement)
        shutil.rmtree(source)
        self.run("airflow-hpc", "init", ".")

    def run(self, program, *arguments):
        return output_of(self.bin / program, *arguments, env=self.env, cwd=self.project)


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    return cache(lambda way: Installation(tmp_path_factory.mktemp(way), way))


@pytest.fixture(params=["wheel", "git"])
def installed(request, install):
    return install(request.param)


def test_every_file_of_the_package_is_installed(installed):
    def files(package):
        return {p.relative_to(package) for p in package.rglob("*") if p.is_file() and "__pycache__" not in p.parts}

    package = Path(installed.run("python", "-c", "import airflow_hpc; print(*airflow_hpc.__path__)").strip())
    assert package.is_relative_to(installed.bin.parent)
    assert files(package) == files(REPOSITORY / "plugins" / "airflow_hpc")


def test_a_new_project_runs(installed):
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
    """For the wheel, `up` shows the same."""
    installed = install("git")
    everyone = "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS=True"
    printed = installed.run(require("env"), everyone, installed.bin / "python", "-c", PAGE_PROBE)
    assert printed.splitlines()[-1] == "1 [] <Response [200 OK]>"


def test_up_serves_the_page_and_the_project_on_loopback_and_stops_whole(install):
    installed, port = install("wheel"), free_port()
    command = [installed.bin / "airflow-hpc", "up", "--port", str(port)]
    with (
        subprocess.Popen(command, env=installed.env, cwd=installed.project, stdout=subprocess.PIPE, text=True) as up,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as api,
    ):
        try:
            password = next(line.split()[1] for line in up.stdout if line.startswith("Password:"))
            token = api.post("/auth/token", json={"username": "admin", "password": password}).json()["access_token"]
            api.headers["Authorization"] = f"Bearer {token}"
            assert [plugin["name"] for plugin in api.get("/api/v2/plugins").json()["plugins"]].count("hpc") == 1
            assert api.get("/api/v2/plugins/importErrors").json()["import_errors"] == []
            page = api.get("/hpc/")
            assert (page.status_code, page.headers["content-type"].partition(";")[0]) == (200, "text/html")

            def dags():
                return {dag["dag_id"] for dag in api.get("/api/v2/dags").json()["dags"]}

            wait_until(lambda: dags() == {"hpc_hello", "hpc_reaper"}, 300, lambda: f"the DAGs. There are: {dags()}")
            assert api.get("/api/v2/importErrors").json()["import_errors"] == []
            runs = "/api/v2/dags/hpc_hello/dagRuns"
            api.post(runs, json={"dag_run_id": "first", "logical_date": None}).raise_for_status()
            wait_until(lambda: api.get(f"{runs}/first").json()["end_date"], 240, "the run to end")
            assert api.get(f"{runs}/first").json()["state"] == "success"

            started = psutil.Process(up.pid).children(recursive=True)
            pids = {process.pid for process in started}
            listening = {c.laddr for c in psutil.net_connections() if c.status == "LISTEN" and c.pid in pids}
            assert listening == {("127.0.0.1", port)}
        finally:
            up.send_signal(signal.SIGINT)
            up.communicate()
    assert up.returncode == 0
    assert psutil.wait_procs(started, timeout=10)[1] == []
