"""The servers that the benchmarks share."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.lab import Lab
from tests.support.postgres import Postgres
from tests.support.slurm import SlurmCluster
from tests.support.sshd import Sshd

NO_LIMITS = {"max_queued": 20_000, "max_active": 20_000, "submits_per_cycle": 20_000}


class Rig(ExitStack):
    def __enter__(self):
        super().__enter__()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="hpc-bench-")))
        self.root.chmod(0o755)
        # Slurm refills a backlog about once a second, so with fewer pretend CPUs they are what is measured.
        # With many more, launches time out on two cores.
        self.slurm = self.enter_context(SlurmCluster(self.root / "slurm", cpus=64, MessageTimeout=30))
        self.sshd = self.enter_context(Sshd(self.root / "sshd"))
        os.environ["AIRFLOW_HOME"] = str(self.folder())
        # Importing Airflow turns on every library's log, in this process and in the probes that it starts.
        os.environ["AIRFLOW__LOGGING__LOGGING_LEVEL"] = "ERROR"
        os.environ["AIRFLOW_CONN_CLUSTER"] = self.sshd.connection()
        self._airflow, self._deployment = self.enter_context(ExitStack()), None
        return self

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.root))

    def deployment(self):
        """Airflow on PostgreSQL, with LocalExecutor."""
        if self._deployment is None:
            root = self.folder()
            root.chmod(0o755)
            postgres = self._airflow.enter_context(Postgres(root / "postgres"))
            env = {
                "AIRFLOW_CONN_STOCK": self.sshd.connection(host_key=self.sshd.host_key),
                "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.2,
            }
            self._deployment = self._airflow.enter_context(Deployment(root, postgres, self.slurm, self.sshd, env))
            # Each polls as often as its peer does: the stock DAG, and psij-python.
            self._deployment.configure("slurm", limits=NO_LIMITS, poll_interval=0.5, reaper={})
            self._deployment.configure("sweeps", like="slurm", poll_interval=1)
        return self._deployment

    def stop_airflow(self):
        """So that it takes no CPU from what does without it."""
        self._airflow.close()
        self._deployment = None

    @contextmanager
    def lab(self):
        self.stop_airflow()
        with Lab(self.folder()) as lab:
            cluster = {"scheduler": "slurm", "bin_dir": str(self.slurm.bin_dir), "ssh_conn_id": "cluster"}
            lab.configure(**cluster, limits=NO_LIMITS, reaper={"heartbeat": 60})
            yield lab

    def ssh_command(self):
        sshd = self.sshd
        options = ["-F", "/dev/null", "-i", str(sshd.key_file), "-o", f"UserKnownHostsFile={sshd.known_hosts}"]
        return ["ssh", *options, "-p", str(sshd.port), f"{sshd.user}@127.0.0.1"]

    def over_ssh(self, script):
        script = f"set -e; export PATH={self.slurm.bin_dir}:$PATH; cd {self.folder()}\n{script}"
        return subprocess.run(
            [*self.ssh_command(), "sh"], input=script, text=True, check=True, stdout=subprocess.PIPE
        ).stdout


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def ratio(value, at_most=None, at_least=None):
    if not (at_most or at_least):
        return f"{value:.2f}x"
    is_met = value <= at_most if at_most else value >= at_least
    goal = f"at most {at_most}" if at_most else f"at least {at_least}"
    return f"{value:.2f}x (goal: {goal}, {'met' if is_met else 'NOT met'})"


def under(value, limit, unit, digits=2):
    return f"{value:.{digits}f} {unit} (goal: under {limit}, {'met' if value < limit else 'NOT met'})"
