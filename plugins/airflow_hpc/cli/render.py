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
    step: Annotated[str | None, typer.Option(help="Which step, if it has steps.")] = None,
) -> None:
    """Print the batch script, the variables and the script that a job would get."""
    from airflow_hpc.backends.registry import dialect_for
    from airflow_hpc.backends.shell.layout import point_text, set_folder_name
    from airflow_hpc.backends.shell.staging import staged_texts
    from airflow_hpc.backends.shell.submitting import batch_script
    from airflow_hpc.cli.planning import plan_parts
    from airflow_hpc.engine.planning.example import example_of

    plans = {part.definition.step_name: part.plan for part in plan_parts(file, params, cluster)[1]}
    if step not in plans:
        names = ", ".join(filter(None, plans))
        raise InputError(f"Choose one of its steps with --step: {names}." if names else "It has no steps.")
    if not (plan := plans[step]):
        raise InputError(f"The templates of {step} are filled from a sweep that is known only at run time.")
    if job >= len(plan.points):
        raise InputError(f"The jobs are numbered from 0 to {len(plan.points) - 1}.")
    for warning in plan.warnings:
        warn(warning)
    place, variant = plan.clusters[0], plan.variant_of[job]
    dialect, (example, submission) = dialect_for(place.cluster), example_of(plan, job, set_folder_name)
    directory = f"{place.cluster.work_root}/{plan.experiment.name}-{example.set_id}"
    texts = staged_texts(place.payload, place.cluster, dialect, directory)
    sections = {
        f"the batch script on {place.name}": batch_script(submission, dialect),
        "which starts the job with": texts["start"] + texts[f"scripts/{variant}.sh"],
        "the modules and variables of every job": texts["environment"],
        **({"the container": texts["container"]} if "container" in texts else {}),
        f"the variables of job {job}": point_text(example),
        "the script": plan.scripts[variant],
    }
    typer.echo(
        "\n".join(f"# ---- {title}\n{text}" for title, text in sections.items()).encode(errors="surrogateescape")
    )
