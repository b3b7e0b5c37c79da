"""The real engine on a project of its own, driven step by step and without Airflow's scheduler."""

import asyncio
import atexit
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from airflow_hpc.config.experiments import definition_from
from airflow_hpc.config.settings import Settings
from airflow_hpc.engine import submit
from airflow_hpc.engine.cleanup import clean_up
from airflow_hpc.engine.collect import collect
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import control, stop_set
from airflow_hpc.engine.cycle import run_cycle
from airflow_hpc.engine.plan import all_points, make_plan
from airflow_hpc.engine.reap import reap
from airflow_hpc.hooks.connections import connect
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Kind, Owner
from airflow_hpc.model.params import choose_values
from airflow_hpc.model.states import Action
from tests.support.waiting import pause_after

QUICK = {"poll_interval": 0.2, "reaper": {"heartbeat": 1}}
COUNT_RUN = 'echo "$HPC_JOB_ID" >>"$RUNS"\n'


@cache
def _shared_run_folder():
    folder = tempfile.mkdtemp(prefix="hpc-run-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


class Lab:
    """Every job finds in `$RUNS` a file outside its directory. `COUNT_RUN` adds a line to it."""

    def __init__(self, root: Path, ledger_url=None):
        self.root, self.folder = root, root / "include" / "experiments" / "test"
        self.folder.mkdir(parents=True)
        # `run` keeps an empty Airflow database here, which takes seconds to make.
        (root / "hpc-run").symlink_to(_shared_run_folder())
        self.work_root, self.runs_file = root / "work root", root / "runs"
        self.settings = Settings(
            home=root,
            clusters_file=root / "include" / "clusters.yaml",
            ledger_url=ledger_url or f"sqlite:///{root}/hpc-ledger.db",
            results_url=str(root / "hpc-results"),
            installation=str(root),
        )
        self.ledger = Ledger(self.settings.ledger_url)
        self.engine = Engine("test", connect, self.settings, self.ledger)
        self.clusters, self.sets = {}, []
        self._runner, self._numbers = asyncio.Runner(), itertools.count()
        self.configure(scheduler="local")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for job_set in self.sets:
            with suppress(HpcError):
                self.run(stop_set(self.engine, job_set.id, "the test is over", timeout=3))
        self.run(self.engine.__aexit__())
        self._runner.close()
        self.ledger.database.close()

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def configure(self, name="test", **keys):
        """Adds a cluster, or changes keys of one. A key that is `None` is taken out."""
        cluster = self.clusters.get(name) or {"work_root": str(self.work_root), **QUICK}
        reaper = cluster.get("reaper", {}) | keys.pop("reaper", {})
        self.clusters[name] = {k: v for k, v in (cluster | keys | {"reaper": reaper}).items() if v is not None}
        self.settings.clusters_file.write_text(json.dumps(self.clusters, indent=1))

    def write(self, name, content, executable=False):
        """A file beside the experiment."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o755 if executable else 0o644)
        return path

    def plan(self, command=None, values=None, **keys):
        env = {"RUNS": str(self.runs_file), **keys.pop("env", {})}
        keys = {"name": "test", "cluster": "test", "command": command, "env": env, **keys}
        definition = definition_from(keys, self.folder)
        experiment = definition.experiment
        points = all_points(experiment, choose_values(experiment.params, values or {}))
        return make_plan(definition, points, {name: self.engine.cluster(name) for name in experiment.cluster})

    def owner(self, **fields):
        return Owner(
            **{"installation": self.settings.installation, "dag_id": "dag", "task_id": "submit", "user": "tester"}
            | {"run_id": f"run{next(self._numbers)}", **fields}
        )

    def stage(self, command=None, owner=None, **keys):
        """Records and stages an experiment, given by its keys. The next cycle submits it."""
        plan = self.plan(command, **keys)
        job_set = self.run(submit.record_set(self.engine, plan, owner or self.owner(), {}))
        self.sets.append(job_set)
        self.run(submit.stage_set(self.engine, job_set, plan))
        return job_set

    def submit(self, command=None, **keys):
        job_set = self.stage(command, **keys)
        self.run(submit.submit_now(self.engine, job_set))
        return job_set

    def jobs(self, job_set):
        return [job for job in self.ledger.jobs.of_set(job_set.id) if job.kind is not Kind.WORKER]

    def job(self, job_set):
        [job] = self.jobs(job_set)
        return job

    def directory(self, job_set):
        return Path(self.ledger.sets.placements([job_set.id])[0].directory)

    def attempt_folder(self, job):
        return self.directory(self.ledger.sets.get(job.set_id)) / "attempts" / job.token

    def payload_runs(self):
        return self.runs_file.read_text().split() if self.runs_file.exists() else []

    def story(self, job):
        return "\n".join(f"{event.to_state}: {event.why}" for event in self.ledger.events.of_job(job))

    def poll(self):
        """One cycle on each cluster that is due. Returns whether any was."""
        return any([self.run(run_cycle(self.engine, name)) for name in self.clusters])  # noqa: C419

    def poll_for(self, seconds):
        deadline = time.monotonic() + seconds
        self.poll_until(lambda: time.monotonic() > deadline, seconds + 60)

    def poll_until(self, condition, timeout=90):
        began = time.monotonic()
        while not (outcome := condition()):
            if time.monotonic() > began + timeout:
                errors = [state.error for state in self.ledger.leases.states().values()]
                stories = [self.story(job) for s in self.sets for job in self.ledger.jobs.of_set(s.id)[-5:]]
                raise AssertionError("\n\n".join([f"Timed out. Cluster errors: {errors}", *stories]))
            if not self.poll():
                pause_after(began)
        return outcome

    def wait_for(self, job_set, *states, timeout=90):
        """Until every job is in one of the states."""
        self.poll_until(lambda: all(job.state in states for job in self.jobs(job_set)), timeout)
        return self.jobs(job_set)

    def finish(self, job_set, timeout=90):
        self.poll_until(lambda: all(job.state.is_final for job in self.ledger.jobs.of_set(job_set.id)), timeout)
        return self.jobs(job_set)

    def collect(self, job_set):
        return self.run(collect(self.engine, job_set.id))

    def result(self, command=None, **keys):
        """Submits, waits and collects."""
        job_set = self.submit(command, **keys)
        self.finish(job_set)
        return self.collect(job_set)

    def clean_up(self, job_set):
        self.run(clean_up(self.engine, job_set.id))

    def control(self, action, jobs, timeout=60):
        return self.run(control(self.engine, jobs, Action(action), timeout))

    def reap(self, run_states=None, dry_run=False):
        """`run_states` is by run id. Other runs are running."""
        states = run_states or {}
        return self.run(reap(self.engine, lambda runs: {run: states.get(run[1], "running") for run in runs}, dry_run))

    @property
    def env(self):
        """For a process that shares this ledger and these clusters."""
        return os.environ | {
            "AIRFLOW_HOME": str(self.root),
            "AIRFLOW__HPC__CLUSTERS_FILE": str(self.settings.clusters_file),
            "AIRFLOW__HPC__LEDGER_URL": self.settings.ledger_url,
        }

    def cli(self, *arguments, **env):
        command = [sys.executable, "-m", "airflow_hpc.cli", *map(str, arguments)]
        return subprocess.run(command, env=self.env | env, cwd=self.root, capture_output=True, text=True, check=False)
