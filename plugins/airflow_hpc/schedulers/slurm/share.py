"""The room that a job takes in a worker. Slurm also takes totals, and figures for each task, cpu or GPU."""

import math
from collections.abc import Mapping

from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import Share
from airflow_hpc.schedulers.slurm.options import Option, size


def share_of(last: Mapping[str, Option], asked: Resources) -> Share:
    """`last` are the options in force, by name. Tasks that name no nodes get one."""

    def count(name: str) -> int:
        text = last[name].value.rpartition(":")[2].partition("-")[0] if name in last else ""
        return int(text) if text.isdecimal() and len(text) < 7 else 0

    nodes = asked.nodes or count("nodes") or 1
    gpus = asked.gpus or math.ceil(count("gpus") / nodes)
    tasks = count("ntasks") or count("ntasks-per-gpu") * gpus * nodes
    ranks = asked.ranks or math.ceil(tasks / nodes)
    gpus = gpus or count("gpus-per-task") * (ranks or 1)
    cpus = max(asked.cpus or 0, ranks * (count("cpus-per-task") or 1), count("cpus-per-gpu") * gpus)
    per_unit = (("mem-per-cpu", cpus or 1), ("mem-per-gpu", gpus))
    memory = asked.memory or max((size(last[name]) or 0) * units if name in last else 0 for name, units in per_unit)
    figures = {"ranks": ranks, "cpus": cpus, "gpus": gpus, "memory": memory}
    figures["nodes"] = nodes if tasks or nodes > 1 else 0
    resources = asked.model_copy(update={name: figure for name, figure in figures.items() if figure})
    if not nodes <= tasks < nodes * ranks:
        return Share(resources)
    layout = ",".join(str(tasks // nodes + (node < tasks % nodes)) for node in range(nodes))
    return Share(resources, {"SLURM_NTASKS": str(tasks), "SLURM_NPROCS": str(tasks), "SLURM_TASKS_PER_NODE": layout})
