"""`airflow-hpc render`."""

from typing import Annotated

import typer

from airflow_hpc.cli.arguments import ClusterName, ExperimentFile, Params
from airflow_hpc.cli.output import warn
from airflow_hpc.model.errors import InputError


def render(
    file: ExperimentFile,
    params: Params = None,
    cluster: ClusterName = None,
    job: Annotated[int, typer.Option(min=0, help="Which job of a sweep.")] = 0,
) -> None:
    """Print the batch script, the variables and the script that a job would get."""
    from airflow_hpc.cli.planning import plan_for
    from airflow_hpc.engine.batches import Batch
    from airflow_hpc.model.job import TOKEN_LENGTH, Job, JobSet, Kind, Owner, job_id
    from airflow_hpc.remote.layout import point_text, set_folder_name
    from airflow_hpc.schedulers import dialect_for

    plan = plan_for(file, params, cluster)
    if job >= len(plan.points):
        raise InputError(f"The jobs are numbered from 0 to {len(plan.points) - 1}.")
    for warning in plan.warnings:
        warn(warning)
    experiment, place, token = plan.experiment, plan.clusters[0], "x" * TOKEN_LENGTH
    dialect, point, variant = dialect_for(place.cluster), plan.points[job], plan.variant_of[job]
    is_packed = experiment.submit_as == "packed"
    members = plan.variant_of.count(variant) if experiment.submit_as == "array" and dialect.index_expression else 1
    job_set = JobSet(token, experiment.name, Owner("", "", "", ""), experiment, len(plan.points), 0)
    kind = Kind.WORKER if is_packed else Kind.BATCH
    example = Job(job_id(token, job), token, job, place.name, kind, point.params, point.repeat, variant)
    example.slot, example.walltime_limit_s = 0 if members > 1 else None, place.variants[variant].walltime_s
    directory = f"{place.cluster.work_root}/{set_folder_name(job_set)}"
    batch = Batch(job_set, directory, place.variants[-1 if is_packed else variant], token, [example] * members)
    sections = {
        f"the batch script on {place.name}": batch.script(dialect),
        "which starts the job with": place.texts["start"],
        f"the variables of job {job}": point_text(example),
        "the script": plan.scripts[variant],
    }
    typer.echo(
        "\n".join(f"# ---- {title}\n{text}" for title, text in sections.items()).encode(errors="surrogateescape")
    )
