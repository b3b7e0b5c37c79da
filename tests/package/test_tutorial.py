"""docs/tutorial.md, followed block by block with the installed wheel, on real sshd, Slurm and Airflow.

The reader's own host, repository, port and password are put in. The only other change is a shorter poll interval.
"""

import re
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import httpx
import psutil
import pytest

from tests.support.installation import REPOSITORY
from tests.support.login_node import LoginNode
from tests.support.programs import require
from tests.support.repository import Repository
from tests.support.waiting import free_port, wait_until

pytestmark = [pytest.mark.xdist_group("own-airflow"), pytest.mark.timeout(900)]

PAGE = (REPOSITORY / "docs" / "tutorial.md").read_text()
BLOCKS = re.findall(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', PAGE, re.MULTILINE | re.DOTALL)
# In what the page shows of the output, these differ from reader to reader.
VARYING = re.compile(
    r"(?<=Password: )\w+|(?<=seconds )[\d.]+|\(slurm.*\)|, long|70001 ran on n1|/scratch/me|/home/me.*/"
)


class Reader:
    def __init__(self, root, installed, node, stack):
        self.repository, self._stack, self.port = Repository(root / "pi"), stack, free_port()
        self.folder, self.printed, self.exit_codes = self.repository.path, "", []
        self._exports = ""
        self.repository.git("init", "--quiet", "--bare", root / "pi.git")
        self.repository.git("remote", "add", "origin", root / "pi.git")
        self.repository.git("config", "user.name", "test")
        self.repository.git("config", "user.email", "test@localhost")
        self._own = {
            "https://git.example.org/me/pi.git": str(root / "pi.git"),
            "127.0.0.1:8080": f"127.0.0.1:{self.port}",
            "airflow-hpc up": f"exec airflow-hpc up --port {self.port}",
            "--script job.sh": "--script job.sh --poll-interval 0.5s",
        }
        # Whatever host it is given, this ssh goes to the test's own.
        options = " ".join(f"-o{name}={value}" for name, value in node.ssh_options().items())
        programs = {
            "ssh": f'exec {require("ssh")} -F /dev/null -oHostName=127.0.0.1 {options} "$@"',
            "airflow": f'exec {installed.bin}/python -m airflow "$@"',  # Airflow is lent, without its command.
        }
        (root / "bin").mkdir()
        for name, line in programs.items():
            (root / "bin" / name).write_text(f"#!/bin/sh\n{line}\n")
            (root / "bin" / name).chmod(0o755)
        self._env = installed.env | {"PATH": f"{root / 'bin'}:{installed.bin}:/usr/bin:/bin", "no_proxy": "127.0.0.1"}

    def follow(self, language, title, text):
        for theirs, own in self._own.items():
            text = text.replace(theirs, own)
        if title:
            (self.folder / title).write_text(text)
            if "/" not in title:
                self.repository.commit()
                self.repository.git("push", "--quiet", "origin", "main")
        elif language == "text":
            for line in text.splitlines():
                assert re.search(".*".join(map(re.escape, VARYING.split(line))), self.printed), self.printed
        elif "airflow-hpc up" in text:
            self._start_airflow(text)
        else:
            self._type(text)

    def _type(self, text):
        command = ["bash", "-ec", self._exports + text]
        done = subprocess.run(command, cwd=self.folder, env=self._env, capture_output=True, text=True)
        self._exports += "".join(re.findall(r"^export .*\n", text, re.MULTILINE))
        self.printed = done.stdout + done.stderr
        self.exit_codes.append(done.returncode)
        assert done.returncode == 0 or "git commit" in text, self.printed

    def _start_airflow(self, text):
        command, pipe = ["bash", "-ec", text], subprocess.PIPE
        self.up = subprocess.Popen(command, cwd=self.folder, env=self._env, stdout=pipe, text=True)
        self._stack.callback(self.stop_airflow)
        self.printed = ""
        while "Ctrl-C" not in self.printed:
            self.printed += (line := self.up.stdout.readline())
            assert line, self.printed
        password = self._own[re.search(r"Password: (\w+)", PAGE)[1]] = re.search(r"Password: (\w+)", self.printed)[1]
        url = f"http://127.0.0.1:{self.port}"
        self.api = self._stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))
        token = self.api.post("/auth/token", json={"username": "admin", "password": password}).json()["access_token"]
        self.api.headers["Authorization"] = f"Bearer {token}"

        def dags():
            return {dag["dag_id"]: dag["is_paused"] for dag in self.api.get("/api/v2/dags").json()["dags"]}

        wait_until(lambda: dags() == {"hpc_job": True, "hpc_reaper": False}, 300, lambda: f"the DAGs: {dags()}")

    def stop_airflow(self):
        if self.up.returncode is None:
            self.up.send_signal(signal.SIGINT)
            self.up.communicate()


@pytest.fixture
def reader(install, slurm, tmp_path):
    require("sshd")
    with ExitStack() as stack:
        # Not under pytest's own folder: a socket's path is limited to about 100 bytes.
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="login-")))
        node = stack.enter_context(LoginNode(root))
        (root / "scratch").mkdir()
        node.on_login(slurm.bin_dir, SCRATCH=root / "scratch")
        yield Reader(tmp_path, install("wheel"), node, stack)


def test_the_tutorial_works_as_written_and_up_serves_on_loopback_and_stops_whole(reader):
    for block in BLOCKS:
        reader.follow(*block)
    assert reader.exit_codes[-2:] == [0, 1]
    assert "source.commit from" in reader.printed
    [failure] = ElementTree.parse(reader.folder / "junit.xml").iter("failure")
    assert "digits" in failure.get("message")

    api = reader.api
    dag = api.get("/api/v2/dags/hpc_job").json()
    assert not dag["is_paused"] and dag["next_dagrun_run_after"].endswith("T02:00:00Z")
    assert [plugin["name"] for plugin in api.get("/api/v2/plugins").json()["plugins"]].count("hpc") == 1
    assert api.get("/api/v2/plugins/importErrors").json()["import_errors"] == []
    assert api.get("/api/v2/importErrors").json()["import_errors"] == []
    page = api.get("/hpc/")
    assert (page.status_code, page.headers["content-type"].partition(";")[0]) == (200, "text/html")

    started = psutil.Process(reader.up.pid).children(recursive=True)
    pids = {process.pid for process in started}
    listening = {one.laddr for one in psutil.net_connections() if one.status == "LISTEN" and one.pid in pids}
    assert listening == {("127.0.0.1", reader.port)}
    reader.stop_airflow()
    assert reader.up.returncode == 0
    assert psutil.wait_procs(started, timeout=10)[1] == []
