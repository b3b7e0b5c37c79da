"""One DAG for each experiment file in a folder."""

import os
from pathlib import Path

from airflow.sdk import DAG, get_parsing_context

from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.config.experiments import Definition, load_all
from airflow_hpc.config.settings import load_settings
from airflow_hpc.engine.plan import check_plans
from airflow_hpc.factory.experiment import build_dag
from airflow_hpc.model.errors import InputError


def experiment_dags(folder: str | os.PathLike[str]) -> list[DAG]:
    """For each `<folder>/*/experiment.yaml` that loads. `raise_experiment_errors` reports the others."""
    return [build_dag(definition) for definition in _needed(Path(folder))]


def _needed(folder: Path) -> list[Definition]:
    """A task needs only its own DAG."""
    dag_id = get_parsing_context().dag_id
    return load_all([folder], only_name=dag_id and dag_id.removeprefix("hpc_"))[0]


def raise_experiment_errors(folder: str | os.PathLike[str]) -> None:
    """Call it in a DAG file of its own: Airflow stops every DAG of a file that has an import error."""
    definitions, errors = load_all([Path(folder)])
    try:
        clusters = load_clusters(load_settings())
    except InputError as error:
        errors.append(error)
    else:
        for definition in definitions:
            try:
                check_plans(definition, clusters, most_points=1)
            except InputError as error:
                errors.append(error)
    if errors:
        raise InputError("\n".join(map(str, errors)))
