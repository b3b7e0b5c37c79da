"""The two nodes of the PBS stand-in. Both are this machine, and they take jobs however full they are."""

import itertools
import re
from dataclasses import dataclass

HOSTS = ("vm", "vm2")
CPUS, GPUS = 8, 2


@dataclass(frozen=True)
class Share:
    """What a job has on each of its nodes."""

    nodes: int = 1
    cpus: int = 1
    ranks: int = 1
    gpus: int = 0

    @classmethod
    def of(cls, resources):
        text = resources.get("select") or resources.get("nodes") or "1"
        each = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)\b", text)}
        nodes = int(count[0]) if (count := re.match(r"\d+", text)) else 1
        cpus, gpus = each.get("ncpus") or each.get("ppn", 1), each.get("ngpus") or each.get("gpus", 0)
        return cls(nodes, cpus, each.get("mpiprocs") or each.get("ppn", 1), gpus)

    @property
    def hosts(self):
        return list(itertools.islice(itertools.cycle(HOSTS), self.nodes))

    def node_file(self):
        return "".join(f"{host}\n" * self.ranks for host in self.hosts)

    def variables(self, torque):
        if torque:
            return {"PBS_NUM_NODES": str(self.nodes), "PBS_NUM_PPN": str(self.cpus), "PBS_VNODENUM": "0"}
        return {"NCPUS": str(self.cpus)}


def node_records(running, torque):
    for host in HOSTS:
        jobs = [job for job in running for name in job.share.hosts if name == host]
        cpus, gpus = sum(job.share.cpus for job in jobs), sum(job.share.gpus for job in jobs)
        if torque:
            ends = itertools.accumulate(job.share.cpus for job in jobs)
            slots = [f"{end - job.share.cpus}-{end - 1}/{job.id}" for job, end in zip(jobs, ends, strict=True)]
            state = "free" if cpus < CPUS else "job-exclusive"
            yield record(host, {"state": state, "np": CPUS, "jobs": ",".join(slots) or None, "gpus": GPUS}, indent=5)
        else:
            attributes = {
                "state": "free" if cpus < CPUS else "job-busy",
                "resources_available.host": host,
                "resources_available.ncpus": CPUS,
                "resources_available.ngpus": GPUS,
                "resources_assigned.ncpus": cpus,
                "resources_assigned.ngpus": gpus,
            }
            yield record(host, attributes, indent=5)


def record(heading, attributes, indent=4):
    lines = [f"{' ' * indent}{name} = {value}\n" for name, value in attributes.items() if value is not None]
    return "".join([f"{heading}\n", *lines, "\n"])
