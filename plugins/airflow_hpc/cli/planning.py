"""The plan for a command's experiment file and options."""

from collections.abc import Sequence
from pathlib import Path

from airflow_hpc.cli.arguments import assignments
from airflow_hpc.config.clusters import find_cluster, load_clusters
from airflow_hpc.config.experiments import load_experiment
from airflow_hpc.config.settings import load_settings
from airflow_hpc.engine.plan import Plan, all_points, make_plan
from airflow_hpc.model.params import choose_values


def plan_for(file: Path, params: Sequence[str] | None, cluster: str | None) -> Plan:
    """Whoever runs a command can edit the file too, so `cluster` need not be one that it lists."""
    settings, definition = load_settings(), load_experiment(file)
    experiment = definition.experiment
    if cluster is None:
        definition.check_clusters(load_clusters(settings), experiment.cluster)
    clusters = {name: find_cluster(settings, name) for name in ([cluster] if cluster else experiment.cluster)}
    return make_plan(
        definition, all_points(experiment, choose_values(experiment.params, assignments(params))), clusters
    )
