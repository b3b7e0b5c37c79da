"""A real Airflow on loopback: API server, scheduler with LocalExecutor, DAG processor and triggerer."""

import base64
import json
import os
import secrets
import signal
import subprocess
import sys
import uuid
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import httpx

from tests.support.processes import Daemon, Server, kill, processes_with, send_signal, tail
from tests.support.waiting import free_port, is_listening, wait_until

PLUGINS = Path(__file__).parents[2] / "plugins"
USERS = ("admin", "viewer")
COMPONENTS = {
    "api-server": ["api-server"],
    "dag-processor": ["dag-processor"],
    "scheduler": ["scheduler", "--skip-serve-logs"],
    "triggerer": ["triggerer", "--skip-serve-logs"],
}
_AIRFLOW = [sys.executable, "-m", "airflow"]
# Inherited by all that the components start, so that `stop` finds orphans and detached jobs too.
_MARK = "TEST_AIRFLOW_ROOT"

_SETTINGS = {
    "core": {
        "executor": "LocalExecutor",
        "parallelism": 8,
        "load_examples": False,
        # The first question to a DAG processor costs it seconds of CPU, and a file that times out is not parsed again.
        "dagbag_import_timeout": 240,
        "dags_are_paused_at_creation": False,
        "plugins_folder": PLUGINS,
        "hostname_callable": "socket.gethostname",
        "min_serialized_dag_update_interval": 0,
        "simple_auth_manager_users": ",".join(f"{user}:{user}" for user in USERS),
    },
    "api": {"host": "127.0.0.1"},
    "scheduler": {
        "scheduler_idle_sleep_time": 0.5,
        "max_tis_per_query": 0,
        "max_dagruns_per_loop_to_schedule": 100,
        "task_instance_heartbeat_timeout": 15,
        "task_instance_heartbeat_timeout_detection_interval": 2,
        "trigger_timeout_check_interval": 2,
        "parsing_cleanup_interval": 5,
    },
    "triggerer": {"job_heartbeat_sec": 2, "triggerer_health_check_threshold": 15},
    # A file is parsed when it is new or has changed, and otherwise left alone.
    "dag_processor": {
        "refresh_interval": 1,
        "bundle_refresh_check_interval": 1,
        "min_file_process_interval": 3600,
        "dag_file_processor_timeout": 300,
        "print_stats_interval": 0,
        "stale_dag_threshold": 10,
    },
    "workers": {
        "min_heartbeat_interval": 2,
        "max_failed_heartbeats": 10,
        "execution_api_timeout": 30,
        "execution_api_retry_wait_max": 2,
    },
}


class Airflow(Server):
    def __init__(self, root: Path, dags_folder, database_url, env=None):
        self.root, self.dags_folder, self.port = root, Path(dags_folder), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._passwords = {user: secrets.token_hex(8) for user in USERS}
        self._components, self._clients = {}, []
        self.own_env = {}
        """What a component has on top of `env`, by its name."""
        self.env = {
            **{key: value for key, value in os.environ.items() if not key.startswith("AIRFLOW")},
            **{
                f"AIRFLOW__{section}__{option}".upper(): str(value)
                for section, options in _SETTINGS.items()
                for option, value in options.items()
            },
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "NO_PROXY": "127.0.0.1",
            "SPT_NOENV": "1",  # Or a new process title overwrites the mark.
            "AIRFLOW_HOME": str(root),
            "AIRFLOW__CORE__DAGS_FOLDER": str(dags_folder),
            "AIRFLOW__CORE__FERNET_KEY": base64.urlsafe_b64encode(os.urandom(32)).decode(),
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(root / "passwords.json"),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database_url,
            "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH": str(root / "bundles"),
            "AIRFLOW__API__PORT": str(self.port),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__API__SECRET_KEY": secrets.token_hex(32),
            "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_hex(64),
            **{key: str(value) for key, value in (env or {}).items()},
        }
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)

    def start(self):
        self.root.mkdir(parents=True, exist_ok=True)
        (self.root / "passwords.json").write_text(json.dumps(self._passwords))
        migration = subprocess.run([*_AIRFLOW, "db", "migrate"], env=self.env, capture_output=True, text=True)
        if migration.returncode:
            raise RuntimeError(f"airflow db migrate failed:\n{(migration.stdout + migration.stderr)[-3000:]}")
        for name in COMPONENTS:
            self._spawn(name)
        self._components["api-server"].wait_until(lambda: is_listening(self.port), 180)
        for name in ("scheduler", "triggerer", "dag-processor"):
            self._components[name].wait_until(lambda name=name: self._is_healthy(name), 180)

    def stop(self):
        for client in self._clients:
            client.close()
        self.__dict__.pop("api", None)
        for name in list(self._components):
            self.stop_component(name, signal.SIGKILL)
        kill(processes_with(_MARK, str(self.root)))

    def start_component(self, name, command=None, env=None):
        """`command` is the words after `airflow`. Only the API server is waited for."""
        self._spawn(name, command, env)
        if name == "api-server":
            self._components[name].wait_until(lambda: is_listening(self.port), 180)

    def stop_component(self, name, sig=signal.SIGTERM):
        self._components.pop(name).stop(sig, grace=20)

    def signal_component(self, name, sig):
        """Signal its whole process tree."""
        send_signal(self._components[name].tree(), sig)

    def component_log(self, name):
        return (self.root / f"{name}.log").read_text(errors="replace")

    def password(self, user):
        return self._passwords[user]

    def client(self, user):
        # The server closes idle connections, and a request that races with that would fail.
        limits = httpx.Limits(keepalive_expiry=1)
        client = httpx.Client(base_url=f"{self.url}/api/v2", timeout=60, limits=limits, trust_env=False)
        self._clients.append(client)
        login = {"username": user, "password": self.password(user)}
        token = client.post(f"{self.url}/auth/token", json=login).raise_for_status().json()["access_token"]
        client.headers["Authorization"] = f"Bearer {token}"
        return client

    @cached_property
    def api(self):
        return self.client("admin")

    def reparse(self, *names):
        """Have these DAG files parsed again, or all, for when a file that they read has changed."""
        for file in [self.dags_folder / name for name in names] or self.dags_folder.rglob("*.py"):
            file.touch()

    def reparse_until(self, check, *names):
        """Airflow misses a change that comes while it is parsing the file."""
        return wait_until(lambda: check() or self.reparse(*names), 120, self.import_errors)

    def import_errors(self):
        """The error of each file that has one, by the file's name."""
        errors = self._call("GET", "/importErrors")["import_errors"]
        return {error["filename"]: error["stack_trace"] for error in errors}

    def has_dag(self, dag_id):
        reply = self.api.get(f"/dags/{dag_id}")
        return reply.is_success and not reply.json()["is_stale"]

    def wait_for_dag(self, dag_id, timeout=240):
        wait_until(
            lambda: self.has_dag(dag_id),
            timeout,
            lambda: f"DAG {dag_id}. Import errors: {self.import_errors()}\n{self._tails('dag-processor')}",
        )

    def trigger(self, dag_id, conf=None, run_id=None):
        self.wait_for_dag(dag_id)
        run_id = run_id or f"run_{uuid.uuid4().hex[:10]}"
        self._call("POST", f"/dags/{dag_id}/dagRuns", dag_run_id=run_id, logical_date=None, conf=conf or {})
        return run_id

    def run_state(self, dag_id, run_id):
        return self._call("GET", _run(dag_id, run_id))["state"]

    def wait_for_run(self, dag_id, run_id, timeout=120):
        return self._wait(lambda: self.run_state(dag_id, run_id), ("success", "failed"), dag_id, run_id, timeout)

    def task(self, dag_id, run_id, task_id):
        """The task instance, as the API describes it."""
        return self._call("GET", f"{_run(dag_id, run_id)}/taskInstances/{task_id}")

    def task_state(self, dag_id, run_id, task_id):
        return self.task(dag_id, run_id, task_id)["state"]

    def wait_for_task(self, dag_id, run_id, task_id, *states, timeout=120):
        return self._wait(lambda: self.task_state(dag_id, run_id, task_id), states, dag_id, run_id, timeout)

    def task_pid(self, dag_id, run_id, task_id):
        """The process that runs the task, once it is running. Its parent is the worker that supervises it."""
        self.wait_for_task(dag_id, run_id, task_id, "running")
        return self.task(dag_id, run_id, task_id)["pid"]

    def task_log(self, dag_id, run_id, task_id):
        """The messages and exceptions of all tries and their triggers, in order of time."""
        files = self._log_folder(dag_id, run_id).glob(f"task_id={task_id}/**/*.log")
        # The last piece is empty, or still being written.
        lines = [line for file in files for line in file.read_text(errors="replace").split("\n")[:-1]]
        records = sorted(map(json.loads, lines), key=lambda record: record.get("timestamp", ""))
        return "\n".join(line for record in records for line in _messages(record))

    def clear(self, dag_id, run_id, task_ids, downstream=True):
        self._call(
            "POST",
            f"/dags/{dag_id}/clearTaskInstances",
            dag_run_id=run_id,
            task_ids=list(task_ids),
            include_downstream=downstream,
            only_failed=False,
            dry_run=False,
        )

    def mark_run(self, dag_id, run_id, state):
        self._call("PATCH", _run(dag_id, run_id), state=state)

    def mark_task(self, dag_id, run_id, task_id, state):
        self._call("PATCH", f"{_run(dag_id, run_id)}/taskInstances/{task_id}", new_state=state)

    def delete_run(self, dag_id, run_id):
        self._call("DELETE", _run(dag_id, run_id))

    def _spawn(self, name, command=None, env=None):
        if name in self._components and self._components[name].process.poll() is None:
            raise RuntimeError(f"{name} is already running.")
        self._components[name] = Daemon(
            [*_AIRFLOW, *(command or COMPONENTS[name])],
            self.root / f"{name}.log",
            cwd=self.root,
            env={**self.env, **self.own_env.get(name, {}), **(env or {}), _MARK: str(self.root)},
        )

    def _is_healthy(self, name):
        return self._call("GET", "/monitor/health")[name.replace("-", "_")]["status"] == "healthy"

    def _call(self, method, path, **body):
        reply = self.api.request(method, path, json=body or None)
        if reply.is_error:
            raise RuntimeError(f"{method} {path} gave {reply.status_code}: {reply.text}")
        return reply.json() if reply.content else None

    def _wait(self, state, wanted, dag_id, run_id, timeout):
        def report():
            tasks = self._call("GET", f"{_run(dag_id, run_id)}/taskInstances")["task_instances"]
            parts = [f"{' or '.join(map(str, wanted))} in {dag_id}/{run_id}. The state is {state()}."]
            for task in tasks:
                log = self.task_log(dag_id, run_id, task["task_id"]).splitlines()
                parts += [f"--- {task['task_id']}: {task['state']}", *log[-15:]]
            return "\n".join([*parts, self._tails("scheduler", "triggerer")])

        return wait_until(lambda: [now for now in [state()] if now in wanted], timeout, report)[0]

    def _log_folder(self, dag_id, run_id):
        return self.root / "logs" / f"dag_id={dag_id}" / f"run_id={run_id}"

    def _tails(self, *names):
        return "\n".join(tail(self.root / f"{name}.log", 15) for name in names)


def _run(dag_id, run_id):
    return f"/dags/{dag_id}/dagRuns/{quote(run_id, safe='')}"


def _messages(record):
    yield str(record.get("event", ""))
    for error in record.get("error_detail") or []:
        yield f"{error['exc_type']}: {error['exc_value']}"
