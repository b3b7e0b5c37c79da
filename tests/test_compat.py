"""Each use of Airflow's internals, against the installed Airflow and with no server. An upgrade fails here first."""

import ast
import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import asyncssh
import pytest
import structlog
from airflow import sdk
from airflow.api_fastapi import app as airflow_app
from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager
from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
from airflow.dag_processing.bundles.base import get_bundle_base_folder, get_bundle_version_path
from airflow.dag_processing.dagbag import DagBag
from airflow.sdk._shared.observability.metrics import stats
from airflow.sdk.exceptions import AirflowRuntimeError, ErrorType
from airflow.sdk.execution_time import comms, task_runner
from airflow.sdk.execution_time.supervisor import process_log_messages_from_subprocess
from airflow.sdk.log import logging_processors
from fastapi import FastAPI
from fastapi.testclient import TestClient

import airflow_hpc
from airflow_hpc.client.run import Run
from airflow_hpc.compat import auth, metrics, parsing, supervisor
from airflow_hpc.compat.ssh_hook import SshHook
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.operators.base import fail

PACKAGE = Path(airflow_hpc.__file__).parent
PUBLIC = {f"airflow.sdk.{name}" for name in sdk.__all__} | {
    "airflow.providers.common.compat.connection",
    "airflow.providers.standard.triggers.temporal",
    "airflow.sdk.exceptions",
    "airflow.sdk.plugins_manager.AirflowPlugin",
    "airflow.triggers.base",
}
OUTAGE = comms.ErrorResponse(error=ErrorType.API_SERVER_ERROR, detail={"message": "refused"})


def imports_of(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            yield from (name.value for name in node.args[:1] if isinstance(name, ast.Constant))


def private_imports(source):
    """The import contracts cannot say this: they see a package that is not ours as one module."""
    of_airflow = (name for name in imports_of(source) if name.partition(".")[0] == "airflow")
    return [name for name in of_airflow if name not in PUBLIC and name.rpartition(".")[0] not in PUBLIC]


def test_only_compat_imports_what_is_not_public():
    files = [file for file in PACKAGE.rglob("*.py") if file.parent != PACKAGE / "compat"]
    assert {str(file): names for file in files if (names := private_imports(file.read_text()))} == {}
    sample = "import airflow.models\nfrom airflow.sdk import DAG, log\nimport_module('airflow.settings')"
    assert private_imports(sample) == ["airflow.models", "airflow.sdk.log", "airflow.settings"]


@pytest.fixture
def line(monkeypatch):
    """Plays the supervisor, in Airflow's own messages. It answers with `reply`, and raises an error as Airflow does."""

    def send(msg):
        line.asked.append(msg)
        if isinstance(line.reply, comms.ErrorResponse):
            raise AirflowRuntimeError(line.reply)
        return line.reply

    assert "SUPERVISOR_COMMS" in task_runner.__annotations__
    line = SimpleNamespace(send=send, asked=[], reply=None)
    monkeypatch.setattr(task_runner, "SUPERVISOR_COMMS", line, raising=False)
    return line


def test_variables(line):
    supervisor.write_variable("a.b", "text", "why")
    line.reply = comms.VariableResult(key="a.b", value="text")
    assert supervisor.read_variable("a.b") == "text"
    line.reply = comms.VariableKeysResult(keys=["a.b"], total_entries=1)
    assert supervisor.variable_keys("a.") == ["a.b"]
    put, get, keys = line.asked
    assert (put.key, put.value, put.description, get.key, keys.prefix) == ("a.b", "text", "why", "a.b", "a.")
    line.reply = comms.ErrorResponse(error=ErrorType.VARIABLE_NOT_FOUND)
    assert supervisor.read_variable("a.b") is None
    line.reply = OUTAGE
    with pytest.raises(supervisor.AirflowAwayError, match="refused"):
        supervisor.read_variable("a.b")


def test_a_missing_connection_is_told_from_an_outage(line, monkeypatch):
    line.reply = comms.ErrorResponse(error=ErrorType.CONNECTION_NOT_FOUND)
    assert supervisor.is_connection_missing("c")
    assert line.asked[-1].conn_id == "c"
    line.reply = OUTAGE
    with pytest.raises(supervisor.AirflowAwayError, match="API server"):
        supervisor.is_connection_missing("c")
    monkeypatch.setenv("AIRFLOW_CONN_C", "ssh://127.0.0.1")
    assert not supervisor.is_connection_missing("c")
    monkeypatch.setenv("AIRFLOW_CONN_C", "{")
    with pytest.raises(ValueError, match="AIRFLOW_CONN_C is neither"):
        supervisor.is_connection_missing("c")


@pytest.mark.parametrize(("state", "is_unfinished"), [("deferred", True), (None, True), ("failed", False)])
def test_task_states(line, state, is_unfinished):
    line.reply = comms.TaskStatesResult(task_states={"run": {"wait": state}})
    assert supervisor.task_states("dag", ["run"], "wait") == {"run": {"wait": state}}
    assert supervisor.has_unfinished_tasks("dag", ["wait"]) == is_unfinished
    assert [(each.dag_id, each.run_ids, each.task_ids) for each in line.asked] == [
        ("dag", ["run"], ["wait"]),
        ("dag", None, ["wait"]),
    ]


@pytest.mark.parametrize(("status", "is_unanswered"), [(None, True), (503, True), (404, False)])
def test_a_refusal_is_told_from_an_outage(status, is_unanswered):
    reply = comms.ErrorResponse(error=ErrorType.API_SERVER_ERROR, detail={"status_code": status})
    assert supervisor.is_unanswered(AirflowRuntimeError(reply)) == is_unanswered


DAG_FILE = """
from airflow.sdk import DAG
from airflow_hpc.compat import parsing

with DAG("here") as dag:
    dag.doc_md = f"{parsing.current_dag() is dag} {parsing.dag_file()} {parsing.is_dag_processor()}"
"""


@pytest.mark.parametrize("version", [None, "abc"])
def test_a_dag_file_knows_where_it_is(line, tmp_path, monkeypatch, version):
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(tmp_path))
    folder = get_bundle_version_path("git", version) if version else get_bundle_base_folder("git") / "tracking_repo"
    folder.mkdir(parents=True)
    (file := folder / "here.py").write_text(DAG_FILE)
    bag = DagBag(file)
    assert bag.import_errors == {}
    assert bag.dags["here"].doc_md == f"True {file} {version is None}"
    assert (parsing.current_dag(), parsing.checkouts_folder()) == (None, tmp_path)


def test_a_route_learns_its_user_and_asks_the_auth_manager(monkeypatch):
    class ByName(SimpleAuthManager):
        async def get_user_from_token(self, token):
            return SimpleAuthManagerUser(username=token, role="viewer")

    monkeypatch.setattr(airflow_app._AuthManagerState, "instance", ByName())
    app = FastAPI()

    @app.get("/")
    def route(user: auth.GetUserDep):
        may, logs = auth.get_auth_manager().is_authorized_dag, auth.DagAccessEntity.TASK_LOGS
        return [user.get_name(), *(may(method=method, access_entity=logs, user=user) for method in ("GET", "PUT"))]

    assert TestClient(app).get("/").status_code == 401
    assert TestClient(app, cookies={"_token": "me"}).get("/").json() == ["me", True, False]


ON_A_DATABASE = """
import json, os
from airflow_hpc.compat import database, supervisor

database.create_tables()

from airflow.models import Connection, DagModel, DagRun, TaskInstance, Variable
from airflow.models.dagbundle import DagBundleModel
from airflow.models.team import Team
from airflow.utils.session import create_session
from sqlalchemy import insert
from airflow_hpc.compat import auth

with create_session() as session:
    bundle = DagBundleModel(name="bundle")
    bundle.teams.append(Team(name="physics"))
    session.add(bundle)
    session.flush()
    session.add_all([DagModel(dag_id="dag", bundle_name="bundle"), Variable(key="key", val="text")])
    session.add_all([Connection("c", "ssh", host="login"), DagRun("dag", "run", run_type="manual", state="failed")])
    session.flush()
    task = {"dag_id": "dag", "run_id": "run", "task_id": "task", "map_index": 3, "pool": "default_pool"}
    session.execute(insert(TaskInstance).values(**task, state="skipped"))
seen = {
    "host": json.loads(database.connection_as_json("c"))["host"],
    "runs": database.run_states([("dag", "run", None, -1), ("dag", "gone", None, -1), ("dag", "run", "task", 3)]),
    "teams": [auth.dag_details("dag").team_name, auth.teams_of(["dag", "gone"])],
    "outside": supervisor.read_variable("key"),
}
os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
print(json.dumps(seen | {"inside": supervisor.read_variable("key")}))
"""


def test_the_database(tmp_path):
    env = os.environ | {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    ran = subprocess.run([sys.executable, "-c", ON_A_DATABASE], env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout.splitlines()[-1]) == {
        "host": "login",
        "runs": ["failed", None, "skipped"],
        "teams": ["physics", {"dag": "physics"}],
        "outside": None,
        "inside": "text",
    }


def test_the_api_server_marks_its_process_as_one_that_may_reach_the_database():
    """Read, and not imported: that would build the whole server."""
    source = Path(airflow_app.__file__).with_name("main.py").read_text()
    assert 'os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"' in source


def test_a_count_reaches_airflows_metrics(monkeypatch):
    sent = []
    backend = SimpleNamespace(incr=lambda name, count, tags=None, **_: sent.append((name, count, tags)))
    monkeypatch.setattr(stats, "_get_backend", lambda: backend)
    metrics.count("hpc.reaper.expired", 2, {"cluster": "c"})
    assert sent == [("hpc.reaper.expired", 2, {"cluster": "c"})]


def test_the_ssh_hook_takes_the_extras_that_it_is_given(monkeypatch):
    async def connect(host, **options):
        return options

    monkeypatch.setattr(asyncssh, "connect", connect)
    monkeypatch.setenv("AIRFLOW_CONN_C", "ssh://me@127.0.0.1?key_file=stored")
    hook = SshHook("c")
    hook.extras = {"key_file": "given"}
    assert asyncio.run(hook.get_conn())["client_keys"] in ("given", ["given"])


@pytest.mark.parametrize(("error", "is_bad_input"), [(InputError("No."), True), (HpcError("No."), False)])
def test_the_client_finds_an_errors_type_in_the_tasks_log(error, is_bad_input):
    log = structlog.wrap_logger(structlog.ReturnLogger(), logging_processors(json_output=True))
    try:
        fail(error)
    except Exception:
        sent = log.bind(logger_name="task").error("Task failed with exception", exc_info=True)
    file = structlog.testing.LogCapture()
    relay = process_log_messages_from_subprocess((structlog.wrap_logger(None, [file]).bind(),))
    next(relay)
    relay.send(sent)

    async def find(path):
        return {"task_instances": [{"task_id": "submit", "try_number": 1}], "content": file.entries}

    run = Run(SimpleNamespace(find=find), SimpleNamespace(experiment="demo", run_id="run"))
    assert asyncio.run(run.task_errors()) == (["Task submit failed: No."], is_bad_input)
