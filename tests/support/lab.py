"""The conformance suite's rig, on this machine unless a test says otherwise, with the reaper and the commands."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from airflow_hpc.conformance.rig import Rig
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.reaper.reap import reap
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import HpcError

QUICK = {"poll_interval": 0.2, "reaper": {"heartbeat": 1}}
COUNT_RUN = 'echo "$HPC_JOB_ID" >>"$RUNS"\n'


@cache
def _shared_run_folder():
    folder = tempfile.mkdtemp(prefix="hpc-run-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def _empty_ledger():
    """Copying it is quicker than migrating each lab's own."""
    with tempfile.TemporaryDirectory() as folder:
        Ledger(f"sqlite:///{folder}/ledger.db").database.close()
        return Path(folder, "ledger.db").read_bytes()


class Lab(Rig):
    """Every job finds in `$RUNS` a file outside its directory. `COUNT_RUN` adds a line to it."""

    def __init__(self, root: Path, ledger_url=None):
        if not (ledger_url or (ledger := root / "hpc-ledger.db").exists()):
            root.mkdir(parents=True, exist_ok=True)
            ledger.write_bytes(_empty_ledger())
        super().__init__(root, ledger_url)
        # `run` keeps an empty Airflow database here, which takes seconds to make.
        (root / "hpc-run").symlink_to(_shared_run_folder())
        self.work_root, self.runs_file = root / "work root", root / "runs"
        self.configure(scheduler="local")

    def leave_clusters(self):
        for job_set in self.sets:
            with suppress(HpcError):
                self.run(stop_set(self.engine, job_set.id, "the test is over", timeout=3))
        self._stop_pilots()

    def _stop_pilots(self):
        with suppress(HpcError):
            for name in self.clusters:
                for pilot in self.ledger.pilots.on(name):
                    self.ledger.pilots.set(name, pilot, max=0)
                if workers := self.workers(name, live=True):
                    self.control("cancel", workers, timeout=10)

    def workers(self, cluster="test", live=False):
        """Those of the cluster's pilots."""
        homes = [place.set_id for place in self.ledger.sets.present_on(cluster) if place.pilot and place.pool]
        found = (worker for home in homes for worker in self.ledger.workers.of_set(home))
        return [worker for worker in found if not (live and worker.state.is_final)]

    def configure(self, name="test", **keys):
        self.clusters[name] = self.clusters.get(name) or {"work_root": str(self.work_root), **QUICK}
        super().configure(name, **keys)

    def plan(self, command=None, values=None, points=None, secret_values=None, **keys):
        env = {"RUNS": str(self.runs_file), **keys.pop("env", {})}
        plan = super().plan(command, values, points, env=env, **keys)
        plan.secrets = secret_values or {}
        return plan

    def attempt_folder(self, job):
        return self.directory(self.ledger.sets.get(job.set_id)) / "attempts" / job.token

    def payload_runs(self):
        return self.runs_file.read_text().split() if self.runs_file.exists() else []

    def wait_for(self, job_set, *states, timeout=90):
        """Until every job is in one of the states."""
        self.poll_until(lambda: all(job.state in states for job in self.jobs(job_set)), timeout)
        return self.jobs(job_set)

    def result(self, command=None, **keys):
        """Submits, waits and collects."""
        job_set = self.submit(command, **keys)
        self.finish(job_set)
        return self.collect(job_set)

    def reap(self, run_states=None, dry_run=False):
        """`run_states` is by the id of a run or a task. The others are running."""
        states = run_states or {}

        def answer(keys):
            return {key: states.get(key.task_id or key.run_id, "running") for key in keys}

        return self.run(reap(self.engine, answer, dry_run))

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
