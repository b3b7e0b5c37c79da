"""One DAG for each experiment file in a folder."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from airflow.sdk import DAG, get_parsing_context

from airflow_hpc.compat.parsing import message_first
from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.config.experiments import Definition, Unloadable, load_all
from airflow_hpc.config.settings import load_settings
from airflow_hpc.engine.planning.plan import check_plans
from airflow_hpc.factory import memory
from airflow_hpc.factory.experiment import dag_of, dag_without_tasks, stand_in_dag
from airflow_hpc.factory.tasks import LAST_TASKS
from airflow_hpc.hooks.bundle import check_is_published, clusters_file_in_bundle, publish_clusters
from airflow_hpc.model.errors import InputError


def experiment_dags(folder: str | os.PathLike[str]) -> list[DAG]:
    """Returns a DAG for each `<folder>/*/experiment.yaml` that loads. `raise_experiment_errors` reports the others.

    An experiment that has stopped loading keeps its DAG for as long as it has runs in flight.
    """
    own, source = get_parsing_context().dag_id, memory.source_of(folder)
    # A task needs only its own DAG.
    definitions, errors = load_all([Path(folder)], only_name=own and own.removeprefix("hpc_"))
    dags = _accepted_dags(definitions, errors, dag_of)
    for dag in dags.values():
        _register(dag)
    loaded = [definition.experiment for definition in definitions if definition.experiment.dag_id in dags]
    memory.remember_dags(source, {each.dag_id: each for each in loaded})
    for dag_id, built in memory.built_here().items() if own not in dags else ():
        if dag_id not in dags and built.source == source and memory.needs_stand_in(dag_id, LAST_TASKS):
            problem = "\n".join(map(str, errors)) or f"No experiment file in {folder} has this name."
            dags[dag_id] = stand_in_dag(Unloadable(built.name, problem, built.graph), built.timeout)
    return list(dags.values())


def _accepted_dags(
    definitions: Sequence[Definition], errors: list[InputError], build: Callable[..., DAG]
) -> dict[str, DAG]:
    """What Airflow refuses goes to `errors`. Left to Airflow, it would stop every DAG of the file."""
    dags = {}
    for definition in definitions:
        try:
            dag = build(definition, auto_register=False)
            dag.validate()  # type: ignore[no-untyped-call]
        except Exception as error:
            errors.append(definition.error((), f"Airflow cannot make a DAG of this: {error}"))
        else:
            dags[dag.dag_id] = dag
    return dags


def _register(dag: DAG) -> None:
    dag.auto_register = True
    with dag:
        pass


def raise_experiment_errors(folder: str | os.PathLike[str]) -> None:
    """Raises the errors of the experiments in `folder` that do not load, so that Airflow shows an import error.

    Call it in a DAG file of its own, because Airflow stops every DAG of a file that has an import error.
    """
    publish_clusters()
    definitions, errors = load_all([Path(folder)])
    _accepted_dags(definitions, errors, dag_without_tasks)
    try:
        settings = load_settings()
        in_bundle = clusters_file_in_bundle(settings)
        clusters = load_clusters(replace(settings, clusters_file=in_bundle or settings.clusters_file))
        if in_bundle:
            check_is_published(in_bundle)
    except InputError as error:
        errors.append(error)
    else:
        for definition in definitions:
            try:
                check_plans(definition, clusters, most_points=1)
            except InputError as error:
                errors.append(error)
    if errors:
        every = InputError("\n".join(map(str, errors)))
        raise every from message_first(every)
