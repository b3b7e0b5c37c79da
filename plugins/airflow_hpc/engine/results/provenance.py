"""Each job's `provenance`: what was staged, what it asked for, and what it found on its node."""

from collections.abc import Sequence
from typing import Any

from airflow_hpc.backends.files import Circumstances
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results import sharing
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import Placement, Provenance, Variant
from airflow_hpc.model.steps import StepOfRun


async def provenance_of(
    engine: Engine, placement: Placement, jobs: Sequence[Job], step: StepOfRun | None
) -> dict[str, Provenance]:
    """By job, for those of the placement's cluster. A set that an earlier release has staged has none."""
    staged, here = placement.provenance or {}, [job for job in jobs if job.cluster == placement.cluster]
    if not (here and "scripts" in staged):
        return {}
    tokens = [job.token for job in here if job.token and job.attempt.started_at]
    backend = engine.backend(placement.cluster)
    scheduler, found = await backend.read_circumstances(placement.directory or "", tokens) if tokens else (None, {})
    resources = {number: _resources(placement.variants[number]) for number in {job.variant for job in here}}
    history = {"without": step.ref_params, "with": step.earlier_values} if step else {}
    of_the_step = {"history": history} if any(history.values()) else {}

    def of(job: Job, circumstances: Circumstances) -> Provenance:
        return {
            "hosts": job.attempt.hosts or [],
            **vars(circumstances.node),
            "scheduler": scheduler,
            "modules": circumstances.modules or sharing.EMPTY_LIST,
            "container": staged.get("container"),
            "source": staged.get("source"),
            "script": staged["scripts"][job.variant],
            "inputs": staged.get("resumed", {}).get(str(job.position), staged["inputs"]),
            "params": job.params,
            "resources": resources[job.variant],
            **of_the_step,
        }

    unknown = Circumstances()
    return {job.id: of(job, found.get(job.token or "", unknown)) for job in here}


def _resources(variant: Variant) -> dict[str, Any]:
    """For each node, as an experiment gives them."""
    shape = variant.shape
    asked = {"nodes": shape.nodes, "cpus": shape.cpus, "ranks": variant.ranks, "gpus": variant.gpus}
    asked |= {"memory_bytes": variant.memory_bytes, "walltime_s": variant.walltime_s}
    more = {"queue": variant.queue, "exclusive": variant.exclusive}
    return {name: value for name, value in {**asked, **more}.items() if value}
