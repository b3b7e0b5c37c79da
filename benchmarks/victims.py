"""A Slurm cluster whose nodes can crash, and the processes of the workers on it."""

import signal
from contextlib import suppress

import psutil

from tests.support.processes import kill, processes_with, send_signal
from tests.support.slurm import SlurmCluster


class TwoNodes(SlurmCluster):
    nodes = ("n1", "n2")
    requeue_delay = 30

    def start_node(self, node, has_rebooted=False):
        return self._spawn("slurmd", "-D", "-N", node, *["-b"] * has_rebooted, name=f"slurmd-{node}")

    def kill_node(self, node):
        """slurmd, its step daemons and all that they run. They are stopped first, so that none sees another die."""
        daemon, stopped = self._daemons.pop(f"slurmd-{node}"), set()
        while more := {*daemon.tree(), *self._step_daemons_of(node), *self.job_processes(node)} - stopped:
            send_signal(more, signal.SIGSTOP)
            stopped |= more
        kill(list(stopped))
        daemon.stop(signal.SIGKILL)

    def resume_nodes(self):
        """As an administrator would: Slurm may drain a node after a crash."""
        for node in set(self.run("sinfo", "-h", "-N", "-t", "drain,down", "-o", "%N").split()):
            with suppress(RuntimeError):  # It may have come back by itself meanwhile.
                self.run("scontrol", "update", f"NodeName={node}", "State=RESUME")

    def job_processes(self, node=None):
        """Also those that have left their step daemon's tree."""
        ours = processes_with("SLURM_CONF", str(self.config_file))
        return [p for p in ours if p.info["environ"].get("SLURMD_NODENAME") in ([node] if node else self.nodes)]

    def _step_daemons_of(self, node):
        spool = f"{self.root}/spool/{node}/"
        for socket in psutil.net_connections("unix"):
            if socket.pid and socket.laddr.startswith(spool):
                with suppress(psutil.NoSuchProcess):
                    daemon = psutil.Process(socket.pid)
                    yield from (daemon, *daemon.children(recursive=True))


def parts_of_workers(slurm: TwoNodes, part: str) -> list[psutil.Process]:
    """Of pilots and of packed runs: each `wrapper`, each `subshell` of one, each `lane`, or each lane's `srun`."""
    found = []
    for process in slurm.job_processes():
        with suppress(psutil.NoSuchProcess):
            if _part(process) == part:
                found.append(process)
    return found


def _part(process: psutil.Process) -> str | None:
    words = process.cmdline()
    is_forked = psutil.Process(process.ppid()).cmdline() == words
    if "--job-name=lane" in words:
        return None if is_forked else "srun"
    if len(words) < 3 or not words[1].endswith("/wrapper.sh"):
        return None
    return {("worker", False): "wrapper", ("worker", True): "subshell", ("lane", False): "lane"}.get(
        (words[2], is_forked)
    )
