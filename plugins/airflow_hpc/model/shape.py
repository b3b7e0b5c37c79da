"""The room that a job takes in a worker, and that a worker or a cluster has."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from airflow_hpc.model.units import format_duration

MEGABYTE = 2**20


class FreeNode(NamedTuple):
    """What a node could give to a batch job now."""

    cpus: int
    gpus: int
    memory_bytes: int | None
    """`None` where the scheduler does not count it."""


@dataclass(frozen=True)
class Shape:
    """All but `nodes` and the walltime are per node. Memory and walltime are 0 where none was asked for."""

    nodes: int = 1
    cpus: int = 1
    ranks: int = 1
    gpus: int = 0
    memory_mb: int = 0
    walltime_s: int = 0
    exclusive: bool = False

    @property
    def cores(self) -> int:
        return self.nodes * self.cpus

    def inside(self, worker: "Shape") -> "Shape":
        """An exclusive job takes all of its nodes' cores."""
        return replace(self, cpus=max(self.cpus, worker.cpus), exclusive=False) if self.exclusive else self

    def lack_in(self, worker: "Shape") -> str | None:
        """Why this job can never run in that worker."""
        for name, label in (("nodes", "node(s)"), ("cpus", "cpu(s) on a node"), ("gpus", "GPU(s) on a node")):
            if getattr(self, name) > getattr(worker, name):
                return f"it asks for {getattr(self, name)} {label}, and a worker has {getattr(worker, name)}"
        if self.memory_mb > worker.memory_mb > 0:
            return f"it asks for {self.memory_mb:,} MB on a node, and a worker has {worker.memory_mb:,} MB"
        if self.walltime_s > worker.walltime_s > 0:
            asked, given = format_duration(self.walltime_s), format_duration(worker.walltime_s)
            return f"its walltime is {asked}, and a worker's is {given}"
        return None

    def copies_in(self, worker: "Shape") -> int:
        """How many such jobs that worker runs at a time."""
        if self.lack_in(worker):
            return 0
        job = self.inside(worker)
        pairs = ((job.cpus, worker.cpus), (job.gpus, worker.gpus), (job.memory_mb, worker.memory_mb))
        return min(has // needs for needs, has in pairs if needs and has) * (worker.nodes // job.nodes)
