"""A project like the repository's own, on a real Airflow, with the clusters `local` and `slurm` (over SSH)."""

import json
import shutil
from pathlib import Path

from airflow_hpc.ledger.ledger import Ledger
from tests.support.airflow import Airflow
from tests.support.waiting import wait_until

REPOSITORY = Path(__file__).parents[2]
POLL_INTERVAL_S = 1


class Deployment:
    """The reaper's DAG is there without its schedule. Jobs find in `$RUNS` a file named for their experiment."""

    def __init__(self, root: Path, postgres, slurm, sshd, env=None):
        self.root, self.slurm, self.sshd = root, slurm, sshd
        self.dags, self.experiments = root / "dags", root / "include" / "experiments"
        self.experiments.mkdir(parents=True)
        self.dags.mkdir()
        for name in ("experiments.py", "experiment_errors.py"):
            shutil.copy(REPOSITORY / "dags" / name, self.dags)
        reaper = "from airflow_hpc import reaper_dag\n\ndag = reaper_dag(schedule=None)\n"
        (self.dags / "hpc_reaper.py").write_text(reaper)
        self.clusters = {}
        self.configure(
            "slurm",
            scheduler="slurm",
            ssh_conn_id="cluster",
            bin_dir=str(slurm.bin_dir),
            work_root=str(root / "scratch"),
            poll_interval=POLL_INTERVAL_S,
            limits={"max_queued": 500, "max_active": 500},
            reaper={"heartbeat": 1},
        )
        self.ledger_url = postgres.new_database()
        ours = {"AIRFLOW__HPC__LEDGER_URL": self.ledger_url, "AIRFLOW_CONN_CLUSTER": sshd.connection()}
        self.airflow = Airflow(root / "airflow", self.dags, postgres.new_database(), ours | (env or {}))
        self.ledger = Ledger(self.ledger_url)

    def __enter__(self):
        self.airflow.__enter__()
        return self

    def __exit__(self, *error):
        self.airflow.__exit__(*error)
        self.ledger.database.close()

    def configure(self, name, like=None, **keys):
        """Adds a cluster, perhaps `like` another, or changes keys of one."""
        self.clusters[name] = self.clusters.get(like or name, {}) | keys
        partial = self.root / "include" / "clusters.partial"
        partial.write_text(json.dumps(self.clusters, indent=1))
        partial.replace(partial.with_suffix(".yaml"))

    def store_connection(self, conn_id, sshd):
        """In Airflow's database."""
        stored = json.loads(sshd.connection())
        stored |= {"connection_id": conn_id, "extra": json.dumps(stored["extra"])}
        self.airflow.api.post("/connections", json=stored).raise_for_status()

    def write_experiment(self, name, **keys):
        env = {"RUNS": str(self.root / f"{name}.runs"), **keys.pop("env", {})}
        (self.experiments / name).mkdir(exist_ok=True)
        (self.experiments / name / "experiment.yaml").write_text(json.dumps({"name": name, "env": env, **keys}))

    def add_experiment(self, name, **keys):
        """Returns its DAG's id, once Airflow has it."""
        self.write_experiment(name, **keys)
        self.airflow.reparse_until(lambda: self.airflow.has_dag(f"hpc_{name}"), "experiments.py")
        return f"hpc_{name}"

    def add_dag(self, dag_id, source):
        (self.dags / f"{dag_id}.py").write_text(source)
        self.airflow.wait_for_dag(dag_id)
        return dag_id

    def payload_runs(self, name):
        runs = self.root / f"{name}.runs"
        return runs.read_text().split() if runs.exists() else []

    def jobs(self, dag_id, run_id):
        sets = self.ledger.sets.of_run(run_id, dag_id)
        return [job for s in sets for job in self.ledger.jobs.of_set(s.id)]

    def in_slurm(self, job):
        """The states of all batch jobs that were ever submitted from the job's set."""
        lines = self.slurm.run("squeue", "-h", "-t", "all", "-o", "%T %Z").splitlines()
        return [line.split()[0] for line in lines if job.set_id in line]

    def wait_for_jobs(self, dag_id, run_id, *states, timeout=120):
        """Until the run has jobs, and all are in one of the states."""

        def reached():
            jobs = self.jobs(dag_id, run_id)
            return all(job.state in states for job in jobs) and jobs

        return wait_until(reached, timeout, f"the jobs of {dag_id} {run_id} to be {states}")
