"""What the ledger keeps of a request, and the request of a pilot's workers."""

import hashlib

from airflow_hpc.backends.registry import dialect_for
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.job_set import Variant
from airflow_hpc.model.pilot import Pilot
from airflow_hpc.model.shape import Shape
from airflow_hpc.schedulers.base import COMMAND, Request


def variant_of(request: Request) -> Variant:
    asked = request.resources
    cpus = min((asked.nodes or 1) * (asked.cpus or asked.ranks or 1), 2**31 - 1)  # The ledger holds no more.
    walltime_s = max(1, round(asked.walltime)) if asked.walltime else None
    return Variant(
        *(request.directives, asked.queue, asked.account, asked.nodes or 1, cpus, walltime_s, asked.memory),
        ranks=asked.ranks,
        gpus=asked.gpus,
        exclusive=bool(asked.exclusive),
        name=request.name,
        index_variable=request.array.variable if request.array else None,
        throttle=request.array.throttle if request.array else None,
        overruled=request.overruled,
    )


def pilot_variant(cluster: Cluster, pilot: Pilot, size: Shape | None = None) -> Variant:
    """At full size, or with the nodes and cpus of `size`."""
    resources = pilot.resources
    if size:
        ranks = resources.ranks and min(resources.ranks, size.cpus)
        resources = resources.model_copy(update={"nodes": size.nodes, "cpus": size.cpus, "ranks": ranks})
    return variant_of(dialect_for(cluster).request("", COMMAND, resources, cluster.defaults, pilot.scheduler_args))


def pool_digest(cluster: Cluster, full: Variant) -> str:
    """It changes with whatever a pilot's workers cannot follow while they run."""
    facts = (full.directives, full.shape, cluster.scheduler, cluster.work_root, cluster.reaper.heartbeat)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
