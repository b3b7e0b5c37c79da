"""`airflow-hpc validate`."""

from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.cli.output import warn
from airflow_hpc.cli.project import current_project
from airflow_hpc.model.errors import InputError


def validate(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Experiment or cluster files. By default, all of this project's."),
    ] = None,
) -> None:
    """Check experiment and cluster files, without contacting anything."""
    from airflow_hpc.config.clusters import load_clusters, read_clusters
    from airflow_hpc.config.experiments import load_all
    from airflow_hpc.config.settings import load_settings
    from airflow_hpc.config.topology import topology_warnings
    from airflow_hpc.engine.planning.plan import check_plans

    settings = load_settings()
    cluster_files = [path for path in paths or () if path.stem.lower() == "clusters" and not path.is_dir()]
    for path in cluster_files:
        print(f"{path}: ok, {len(read_clusters(path, settings.home))} cluster(s)")
    clusters = load_clusters(settings)
    project = current_project(settings)
    places = [path for path in paths if path not in cluster_files] if paths else [project / "include" / "experiments"]
    definitions, errors = load_all(places)
    if places and not definitions and not errors:
        raise InputError(f"There is no experiment.yaml in {', '.join(map(str, places))}.")
    for definition in definitions:
        try:
            plans = check_plans(definition, clusters)
        except InputError as error:
            errors.append(error)
            continue
        used = {name: clusters[name] for part in definition.parts() for name in part.experiment.allowed_clusters}
        for warning in dict.fromkeys(
            [*(w for plan in plans for w in plan.warnings), *topology_warnings(settings, used)]
        ):
            warn(warning)
        steps = definition.experiment.steps
        size = f"{len(steps)} step(s)" if steps else f"{len(plans[0].points):,} job(s)"
        print(f"{definition.experiment.name}: ok, {size}")
    if errors:
        raise InputError("\n".join(map(str, errors)))
