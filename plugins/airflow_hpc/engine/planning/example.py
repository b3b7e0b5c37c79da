"""One job of a plan as it would be submitted, with stand-ins for the tokens that it would get."""

from collections.abc import Callable

from airflow_hpc.backends.base import Submission
from airflow_hpc.backends.registry import dialect_for
from airflow_hpc.engine.planning.plan import Plan
from airflow_hpc.engine.planning.variants import pilot_variant
from airflow_hpc.model.allocation import Allocation, Cargo
from airflow_hpc.model.job import Job, job_id
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.tokens import TOKEN_LENGTH


def example_of(plan: Plan, position: int, folder_name: Callable[[JobSet], str]) -> tuple[Job, Submission]:
    experiment, place, token = plan.experiment, plan.clusters[0], "x" * TOKEN_LENGTH
    point, number = plan.points[position], plan.variant_of[position]
    job = Job(job_id(token, position), token, position, place.name, number, params=point.params, repeat=point.repeat)
    job.attempt.walltime_limit_s, variable = place.variants[number].walltime_s, place.variants[number].index_variable
    job.segment = 0 if experiment.checkpoint else None
    alike = [each for each, variant in zip(plan.points, plan.variant_of, strict=True) if variant == number]
    if experiment.submit_as == "packed":
        allocation = Allocation(token, token, place.name, len(place.variants) - 1, Cargo.WORKER)
    elif experiment.submit_as == "array" and dialect_for(place.cluster).index_expression and len(alike) > 1:
        indices = [int(each.params[variable]) if variable else index for index, each in enumerate(alike)]
        allocation = Allocation(token, token, place.name, number, Cargo.ARRAY, indices)
    else:
        allocation = Allocation(token, token, place.name, number, Cargo.JOB)
    job_set = JobSet(token, experiment.name, Owner("", "", "", ""), experiment, len(plan.points), 0)
    directory = f"{place.cluster.work_root}/{folder_name(job_set)}"
    variant = place.variants[allocation.variant]
    if pilot := place.surroundings.pilot:
        job_set.experiment, variant = f"pilot_{pilot}", pilot_variant(place.cluster, place.cluster.pilots[pilot])
        directory = f"{place.cluster.work_root}/{folder_name(job_set)}"
    return job, Submission(allocation, job_set, directory, variant)
