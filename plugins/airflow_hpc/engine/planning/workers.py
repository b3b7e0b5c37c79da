"""The workers that a run's jobs go into: its own, or a pilot's."""

import re
from collections.abc import Iterator, Sequence

from airflow_hpc.config.experiments import Definition
from airflow_hpc.engine.planning.variants import pilot_variant
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.model.experiment import MAX_JOBS, Experiment
from airflow_hpc.model.job_set import Variant
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import Idioms, Request


def are_shared(experiment: Experiment, requests: Sequence[Request]) -> bool:
    """Otherwise each job fills one of the run's own workers."""
    given = experiment.workers.resources
    sizes = {request.in_a_share().resources.model_copy(update={"walltime": None}) for request in requests}
    return len(sizes) > 1 or bool(given.nodes or given.cpus or given.ranks or given.gpus or given.memory)


def own_worker(definition: Definition, asked: Sequence[Resources], throttle: int | None) -> Resources:
    """It is as large as the largest job, unless it is given more, and then it runs several at a time."""
    given = definition.experiment.workers.resources
    if len({(one.queue, one.account) for one in asked}) > 1:
        raise definition.error(("submit_as",), "packed jobs share workers, so their queue and account must agree.")
    keys = ("nodes", "cpus", "ranks", "gpus", "memory", "walltime")
    largest = {key: max(getattr(one, key) or 0 for one in asked) for key in keys}
    largest["cpus"] = max(one.cpus or one.ranks or 1 for one in asked)
    for key, needed in largest.items():
        if 0 < (getattr(given, key) or 0) < needed:
            raise definition.error(("workers", "resources", key), "a worker has less than one of its jobs asks for.")
    room = [getattr(given, k) // largest[k] for k in ("cpus", "gpus", "memory") if getattr(given, k) and largest[k]]
    lanes = min(min(room, default=1), throttle or MAX_JOBS)
    scaled = {key: value * (1 if key in ("nodes", "walltime") else lanes) or None for key, value in largest.items()}
    scaled["cpus"] = scaled["cpus"] if scaled["cpus"] != 1 else None
    return given.over(asked[0].model_copy(update=scaled))


def check_pilot(
    definition: Definition, name: str, cluster: Cluster, variants: Sequence[Variant], idioms: Idioms
) -> Iterator[str]:
    """Refuses a job that can never fit. Yields warnings of what its workers' request decides in the job's place."""
    experiment = definition.experiment
    pilot, there = experiment.on(name).pilot or "", experiment.clusters.get(name)
    key = ("clusters", name, "pilot") if there and there.pilot else ("pilot",)
    if pilot not in cluster.pilots:
        hint = did_you_mean(pilot, cluster.pilots) or f" Its pilots are: {', '.join(cluster.pilots) or 'none'}."
        raise definition.error(key, f"the cluster {name} has no pilot '{pilot}'.{hint}")
    worker = pilot_variant(cluster, cluster.pilots[pilot])
    for variant in variants:
        if lack := variant.shape.lack_in(worker.shape):
            raise definition.error(key, f"a job can never run in the pilot {pilot}: {lack}.")
        for what, asked, given in (
            ("queue", variant.queue, worker.queue),
            ("account", variant.account, worker.account),
        ):
            if asked and asked != given:
                yield str(definition.error(key, f"the jobs run in the pilot's {what}, and not in {asked}."))
        for line in variant.directives:
            options = re.split(r"\s+(?=-)", line.strip())[1:]
            if line not in worker.directives and not all(re.match(idioms.for_a_share, one) for one in options):
                yield str(definition.error(key, f"the pilot's own request decides, so '{line}' may have no effect."))
