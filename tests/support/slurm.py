"""A real Slurm cluster on loopback."""

import contextlib
import getpass
import os
import shlex
import signal
import subprocess
from pathlib import Path

import psutil

from tests.support.processes import Daemon, Server, kill, processes_with, tail
from tests.support.programs import program
from tests.support.waiting import free_port, is_listening, wait_until

COMMANDS = ("sbatch", "squeue", "scancel", "scontrol", "sacct", "sinfo", "srun")

_CONFIG = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={root}/munge.socket,cred_expire={requeue_delay}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/spool{per_node}
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd-%n.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,default_queue_depth=1000{more_scheduling}
ReturnToService=2
KillWait=2
MessageTimeout=4
MaxJobCount=50000
MaxArraySize=10001
{settings}
{nodes}
PartitionName=debug Nodes=ALL Default=YES State=UP
PartitionName=closed Nodes=ALL State=DRAIN
"""

_SHIM = """\
#!/bin/sh
export SLURM_CONF={config}
printf '%s\\n' "{name} $*" >> {log}
exec {path} "$@"
"""


class SlurmCluster(Server):
    """Memory is not counted, so any request up to 1 TB is accepted. `settings` are lines of slurm.conf."""

    nodes = ("localhost",)
    requeue_delay = 120
    more_scheduling = ""
    more_of_a_node = ""

    def __init__(self, root: Path, cpus=256, **settings):
        self.root, self.cpus, self.settings = root, cpus, settings
        self.bin_dir = root / "bin"
        self.config_file = root / "slurm.conf"
        self.env = {**os.environ, "SLURM_CONF": str(self.config_file)}
        self._calls = root / "calls.log"
        self._daemons = {}
        self._port = free_port()

    def start(self):
        self._write_files()
        self._start_munge()
        self._start_slurm()

    def _start_slurm(self):
        self.start_controller()
        for daemon in [self.start_node(node) for node in self.nodes]:
            daemon.wait_until(lambda: self.run("sinfo", "-h", "-p", "debug", "-o", "%t").strip() == "idle")

    def start_node(self, node):
        return self._spawn("slurmd", "-D", "-N", node)

    def stop(self):
        try:
            if any(name.startswith("slurmd") and name != "slurmdbd" for name in self._daemons):
                self.start_controller()
                self.cancel_all()
        finally:
            while self._daemons:
                self._daemons.popitem()[1].stop(signal.SIGKILL)
            kill(self._step_daemons() + processes_with("SLURM_CONF", str(self.config_file)))

    def run(self, command, *arguments):
        """The output of a Slurm command, which must succeed. It does not count among `calls`."""
        words = [*self.inside(), program(command), *map(str, arguments)]
        done = subprocess.run(words, env=self.env, cwd=self.root, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} exited {done.returncode}: {done.stderr}")
        return done.stdout

    def inside(self):
        """What goes before a command, so that it runs on the cluster."""
        return []

    def calls(self, command=None):
        """The command lines that went through `bin_dir`, oldest first."""
        lines = self._calls.read_text(errors="replace").splitlines()
        return [line for line in lines if command in (None, line.partition(" ")[0])]

    def start_controller(self):
        if "slurmctld" not in self._daemons:
            self._spawn("slurmctld", "-D").wait_until(lambda: is_listening(self._port))
            self.run("sinfo")

    def stop_controller(self):
        self._daemons.pop("slurmctld").stop()

    def kill_controller(self):
        """As in a crash, Slurm forgets what it has not saved yet: up to the last five seconds."""
        self._daemons.pop("slurmctld").stop(signal.SIGKILL)

    def cancel_all(self):
        def none_left():
            if live := self.run("squeue", "-h", "-o", "%F").split():
                self.run("scancel", "--quiet", *live)
            return not live

        wait_until(none_left, 120, lambda: f"all jobs to end.\n{tail(self.root / 'slurmctld.log')}")

    def _step_daemons(self):
        """They leave slurmd's tree and overwrite their environment, but each listens in our spool."""
        found = []
        for socket in psutil.net_connections("unix"):
            if socket.pid and socket.laddr.startswith(f"{self.root}/spool/"):
                with contextlib.suppress(psutil.NoSuchProcess):
                    daemon = psutil.Process(socket.pid)
                    found += [daemon, *daemon.children(recursive=True)]
        return found

    def _write_files(self):
        for folder in ("bin", "state", "spool"):
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        self._calls.touch()
        self.config_file.write_text(
            _CONFIG.format(
                root=self.root,
                per_node="/%n" * (len(self.nodes) > 1),  # It holds sockets, whose paths must be short.
                user=getpass.getuser(),
                requeue_delay=self.requeue_delay,
                more_scheduling=self.more_scheduling,
                controller_port=self._port,
                nodes="\n".join(
                    f"NodeName={node} NodeAddr=127.0.0.1 Port={free_port()} CPUs={self.cpus} RealMemory=1048576"
                    + self.more_of_a_node
                    for node in self.nodes
                ),
                settings="\n".join(f"{key}={value}" for key, value in self.settings.items()),
            )
        )
        (self.root / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        config, log = shlex.quote(str(self.config_file)), shlex.quote(str(self._calls))
        for name in COMMANDS:
            shim = self.bin_dir / name
            shim.write_text(_SHIM.format(config=config, log=log, name=name, path=program(name)))
            shim.chmod(0o755)

    def _start_munge(self):
        key, socket = self.root / "munge.key", self.root / "munge.socket"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        socket.unlink(missing_ok=True)
        self._spawn(
            "munged",
            "--foreground",
            "--force",
            f"--key-file={key}",
            f"--socket={socket}",
            f"--pid-file={self.root}/munge.pid",
            f"--seed-file={self.root}/munge.seed",
        ).wait_until(socket.exists)

    def _spawn(self, command, *arguments, name=None):
        name = name or command
        words = [*self.inside(), program(command), *arguments]
        self._daemons[name] = Daemon(words, self.root / f"{name}.log", env=self.env)
        return self._daemons[name]
