"""The plans for a command's experiment file and options."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from airflow_hpc.cli.arguments import assignments
from airflow_hpc.config.clusters import find_cluster, load_clusters
from airflow_hpc.config.experiments import Definition, load_experiment
from airflow_hpc.config.settings import load_settings
from airflow_hpc.engine.planning.plan import Plan, plan_ahead
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.params import choose_values


@dataclass(frozen=True)
class Part:
    """An experiment, or one of its steps."""

    definition: Definition
    clusters: dict[str, Cluster]
    plan: Plan | None


def plan_parts(file: Path, params: Sequence[str] | None, cluster: str | None) -> tuple[dict[str, Scalar], list[Part]]:
    """With the params' values. Whoever runs a command can edit the file too, so `cluster` may be any."""
    settings, whole = load_settings(), load_experiment(file)
    values, parts = choose_values(whole.experiment.all_params, assignments(params)), []
    for definition in whole.parts():
        experiment = definition.experiment
        if cluster is None:
            definition.check_clusters(load_clusters(settings), experiment.cluster)
        clusters = {name: find_cluster(settings, name) for name in ([cluster] if cluster else experiment.cluster)}
        plan = plan_ahead(definition, whole.experiment.values_for(experiment, values), clusters)
        parts.append(Part(definition, clusters, plan))
    return values, parts


def clusters_of_run(run_id: str) -> list[Cluster]:
    """Those that it was on, and that clusters.yaml still has."""
    from airflow_hpc.ledger.ledger import open_ledger  # Checking a file does without the ledger.

    settings = load_settings()
    sets, known = open_ledger(settings.ledger_url).sets, load_clusters(settings)
    placements = sets.placements([job_set.id for job_set in sets.of_run(run_id.strip())])
    return [known[name] for name in {placement.cluster for placement in placements} if name in known]
