"""The client against a small server that misbehaves on request. `test_trigger_airflow.py` has the real one."""

import asyncio
import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from airflow_hpc.benchmarks.reports.summary import regressions
from airflow_hpc.cli.main import app
from airflow_hpc.client.order import say
from airflow_hpc.model.params import Param
from airflow_hpc.model.result import REPORTS
from tests.benchmarks.results import job, judged, run

DAG = "/api/v2/dags/hpc_demo"
FORM = {
    "N": {"value": 1, "schema": {"type": "integer", "maximum": 9}},
    "X": {"value": 1.0, "schema": {"type": "number"}},
    "FAST": {"value": False, "schema": {"type": "boolean"}},
    "TAG": {"value": "", "schema": {"type": ["string", "null"], "pattern": Param(default="").text_pattern}},
    "BY_HAND": {"value": "a", "schema": {"type": ["string", "null"], "enum": ["a", None]}},
    "cluster": {"value": "a", "schema": {"type": "string", "enum": ["a", "b"]}},
}
DROP = (0, None)


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs, self.state, self.paused, self.verdict = {}, "success", False, "succeeded"
        self.files = {"junit.xml": b"<theirs/>", "jobs/0/outputs/a b#%?.csv": b"1,2"}
        self.faults = {}
        """By method and end of the path: replies that go out first, after the request has had its effect."""

    def answer(self, method, path, body):
        run_id, files = path.rpartition("/")[2], "/hpc/api/sets/s/files"
        result = {"experiment": "demo", "run_id": "r", "state": self.verdict, "jobs": []}
        if (method, path) == ("POST", f"{DAG}/dagRuns"):
            if body["dag_run_id"] in self.runs:
                return 409, {"detail": "exists"}
            self.runs[body["dag_run_id"]] = {"state": self.state, "conf": body["conf"]}
            return 200, self.runs[body["dag_run_id"]] | {"state": "queued"}
        if path.startswith(DAG) and run_id in self.runs:
            self.runs[run_id] |= body or {}
            return 200, self.runs[run_id]
        if path.startswith("/hpc/api/runs/"):
            one = {"id": "s", "counts": {"queued": 2}, "collected": bool(self.verdict), "state": self.verdict}
            return 200, {"sets": [one]}
        known = {
            "/auth/token": {"access_token": "fresh"},
            DAG: {"is_paused": self.paused},
            f"{DAG}/details": {"is_paused": self.paused, "is_stale": False, "params": FORM},
            files: {"files": list(self.files)},
            f"{files}/result.json": result,
            **{f"{files}/{name}": content for name, content in self.files.items()},
        }
        return (200, known[path]) if path in known else (404, {"detail": "Not Found"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent, path = self.rfile.read(int(self.headers.get("Content-Length", 0))), unquote(self.path)
        status, body = self.server.answer(self.command, path, sent and json.loads(sent))
        for (method, end), replies in self.server.faults.items():
            if method == self.command and path.endswith(end) and replies:
                status, body = replies.pop(0)
        if status:
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content) + 100 * (content == b"cut short")))
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.chdir(tmp_path)
        monkeypatch.delenv("AIRFLOW_HPC_TOKEN", raising=False)
        monkeypatch.setenv("AIRFLOW__HPC__CLUSTERS_FILE", "none.yaml")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for name, value in {"URL": server.url, "USERNAME": "ci", "PASSWORD": "hunter2"}.items():
            monkeypatch.setenv(f"AIRFLOW_HPC_{name}", value)
        yield server
        server.shutdown()


@pytest.fixture
def an_hour_passes_after(monkeypatch):
    """On the client's clock, once it has said these words. A real deadline could pass before it gets that far."""

    def arrange(words):
        def say_and_jump(message):
            say(message)
            if words in message:
                asyncio.get_running_loop().time = lambda: time.monotonic() + 3600

        for module in ("api", "run"):
            monkeypatch.setattr(f"airflow_hpc.client.{module}.say", say_and_jump)

    return arrange


def trigger(arguments="", code=0):
    ran = CliRunner().invoke(app, ["trigger", "demo", *arguments.split()], catch_exceptions=False)
    assert ran.exit_code == code, ran.output
    assert "hunter2" not in ran.output
    return ran


def failure():
    return ElementTree.parse("junit.xml").find("testsuite/testcase/failure").attrib


def test_params_take_the_types_of_the_form(server):
    ran = trigger("-p N=5 -p X=2 -p FAST=True -p TAG=007 --cluster b --label commit=123 --rerun-failed old")
    conf = server.runs[ran.stdout.strip()]["conf"]
    expected = {"N": 5, "X": 2.0, "FAST": True, "TAG": "007", "cluster": "b", "rerun_failed": "old"}
    assert json.dumps(conf) == json.dumps(expected | {"labels": {"commit": "123"}})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-p n=1", "Did you mean 'N'"),
        ("-p N=1.5", "not a whole number"),
        ("-p N=10", "more than the maximum"),
        ("-p TAG=$(id)", "may hold only letters"),
        ("--cluster c", "Its clusters are: a, b"),
        ("--run-id ../x", "--run-id takes"),
        ("--run-id=", "--run-id takes"),
        ("--url localhost", "such as https://"),
        ("--url http://ci:hunter2@127.0.0.1:1", "cannot hold a login"),
        ("--download junit.xml/results", "Cannot write"),
    ],
)
def test_bad_input_starts_nothing(server, arguments, message):
    assert message in trigger(f"--junit junit.xml {arguments}", code=2).stderr
    assert message in failure()["message"]
    assert not server.runs


def test_credentials_are_needed(server, monkeypatch):
    monkeypatch.delenv("AIRFLOW_HPC_PASSWORD")
    assert "AIRFLOW_HPC_TOKEN" in trigger(code=2).stderr
    monkeypatch.setenv("AIRFLOW_HPC_TOKEN", "hunter2\nmore")
    assert "the token alone" in trigger(code=2).stderr


@pytest.mark.parametrize("reply", [DROP, (504, b"timeout")])
def test_a_lost_reply_starts_one_run(server, reply):
    server.faults["POST", "/dagRuns"] = [reply]
    assert "out of reach" in trigger("--wait").stderr
    assert len(server.runs) == 1


def test_attaching_needs_the_same_conf(server):
    trigger("--run-id r -p N=2 --label commit=a")
    assert "Attached" in trigger("--run-id r -p N=2 -p X=1 --cluster a --label commit=a --wait").stderr
    assert "N is 2, not 1" in trigger("--run-id r --label commit=a", code=2).stderr
    assert "labels is" in trigger("--run-id r -p N=2 --label commit=b", code=2).stderr
    assert server.runs["r"]["state"] == "success"


def test_a_paused_dag_is_named(server, an_hour_passes_after):
    an_hour_passes_after("Jobs: ")
    server.state, server.faults["GET", DAG] = "queued", [(200, {"is_paused": True})] * 9
    assert "is paused: no task starts" in trigger("--wait --timeout 1m", code=4).stderr
    server.paused = True
    assert "is paused" in trigger(code=2).stderr
    assert len(server.runs) == 1


@pytest.mark.parametrize(("option", "state"), [("", "failed"), ("--keep-running", "running")])
def test_the_deadline_cancels_the_run(server, an_hour_passes_after, option, state):
    an_hour_passes_after("Jobs: ")
    server.state = "running"
    assert "Jobs: 2 queued" in trigger(f"--run-id r --junit junit.xml --timeout 1m {option}", code=4).stderr
    assert (server.runs["r"]["state"], failure()["type"]) == (state, "deadline")


@pytest.mark.parametrize("limit", ["--retry-for 0.3s", "--timeout 30s"])
def test_a_server_that_is_out_of_reach(server, an_hour_passes_after, limit):
    an_hour_passes_after("out of reach")
    server.faults["POST", "/auth/token"] = [DROP] * 99
    said = trigger(f"--junit junit.xml {limit}", code=3).stderr
    assert ("The deadline of 30s has passed" in said) == ("--timeout" in limit)
    assert failure()["type"] == "unreachable"


def test_a_run_that_is_lost_from_sight_is_named(server):
    server.state, server.faults["GET", DAG] = "running", [(503, b"")] * 99
    assert "attach to it with --run-id ci-" in trigger("--wait --retry-for 0.3s", code=3).stderr


def test_a_token_that_expires_during_the_run_leaves_it_going(server, monkeypatch):
    monkeypatch.delenv("AIRFLOW_HPC_PASSWORD")
    monkeypatch.setenv("AIRFLOW_HPC_TOKEN", "hunter2")
    server.state, server.faults["GET", DAG] = "running", [(401, {"detail": "Token Expired"})]
    assert "attach to it with --run-id r" in trigger("--run-id r --wait", code=2).stderr
    assert server.runs["r"]["state"] == "running"


def test_a_proxys_page_and_a_new_signing_key_are_waited_out(server):
    server.faults["GET", "/details"] = [(404, b"<html>"), (403, {"detail": "Invalid JWT token"})]
    assert "Logging in" in trigger().stderr


@pytest.mark.parametrize(("state", "verdict"), [("success", None), ("failed", None), ("failed", "succeeded")])
def test_a_failure_that_the_runs_report_lacks_still_fails_junit(server, state, verdict):
    server.state, server.verdict = state, verdict
    trigger("--junit junit.xml", code=1)
    assert failure()["type"] == "failed"


def test_a_green_run_with_cancelled_jobs_fails(server):
    server.verdict = "cancelled"
    assert json.loads(trigger("--json", code=1).stdout)["state"] == "cancelled"


@pytest.mark.parametrize("option", ["--wait", "--json"])
@pytest.mark.parametrize("shows_logs", [True, False])
def test_a_regression_is_told_once(server, option, shows_logs):
    result = run(job(metrics={"triad": judged(50, "regressed")}), state="failed")
    [told], server.state, server.verdict = regressions(result), "failed", "failed"
    raised = {"exc_type": "AirflowFailException", "exc_value": f"The run failed.\n{told}"}
    server.faults = {
        ("GET", "result.json"): [(200, result.model_dump(mode="json"))],
        ("GET", "state=failed"): [(200, {"task_instances": [{"task_id": "check", "try_number": 1}]})] * shows_logs,
        ("GET", "check/logs/1"): [(200, {"content": [{"error_detail": [raised]}]})],
    }
    said = trigger(option, code=1).output
    assert (said.count(told), "Task check failed" in said) == (1, shows_logs)


def test_a_download_that_is_cut_short_is_repeated(server, tmp_path):
    server.faults["GET", ".csv"] = [(200, b"cut short")]
    trigger("--download out")
    folder = tmp_path / "out"
    assert {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()} == server.files


def test_a_download_of_a_rerun_has_the_files_of_the_jobs_that_passed_earlier(server, tmp_path):
    steps = {"solve": {"state": "succeeded", "set_id": "s", "url": "somewhere", "earlier_set_ids": ["old"]}}
    result = {"experiment": "demo", "run_id": "r", "state": "succeeded", "jobs": [], "steps": steps}
    server.files = {"jobs/0/stdout": b"second"}
    server.faults = {("GET", f"s/all-steps/{name}"): [(200, result)] for name in REPORTS} | {
        ("GET", "s/files/result.json"): [(200, result)],
        ("GET", "old/files"): [(200, {"files": ["jobs/0/stdout"]})],
        ("GET", "old/files/jobs/0/stdout"): [(200, b"first")],
    }
    trigger("--download out")
    logs = {str(path.relative_to(tmp_path)): path.read_text() for path in tmp_path.rglob("stdout")}
    assert logs == {"out/solve/jobs/0/stdout": "second", "out/solve/earlier/old/jobs/0/stdout": "first"}


@pytest.mark.parametrize("name", ["../elsewhere/a", "{root}/elsewhere/a", "link/a"])
def test_a_download_stays_in_its_folder(server, tmp_path, name):
    for folder in ("out", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "out" / "link").symlink_to(tmp_path / "elsewhere")
    server.files[name.format(root=tmp_path)] = b"x"
    assert "outside out" in trigger("--download out", code=1).stderr
    assert not list((tmp_path / "elsewhere").iterdir())


def test_it_imports_no_airflow(server):
    command = [sys.executable, "-X", "importtime", "-m", "airflow_hpc.cli", "trigger", "demo", "--junit", "junit.xml"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "httpx" in packages
    assert packages.isdisjoint({"airflow", "sqlalchemy"})
