"""Which containers the doctor tries on a cluster."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from airflow_hpc.config.experiments import experiment_from, load_all


def containers_to_try(project: Path, cluster: str, images: Sequence[str]) -> list[dict[str, Any]]:
    """The keys of a trial job for each of `images`, or else for each container that an experiment has there."""
    if images:
        named = (experiment_from({"name": "doctor", "command": "true", "container": image}) for image in images)
        return [{"container": experiment.container} for experiment in named]
    definitions, _ = load_all([project / "include" / "experiments"])
    experiments = (part.experiment for definition in definitions for part in definition.parts())
    trials: dict[str, dict[str, Any]] = {}
    for around in (experiment.on(cluster) for experiment in experiments if cluster in experiment.allowed_clusters):
        if around.container:
            container = around.container.model_copy(update={"script": "inside"})
            keys = {"container": container, "modules": around.modules, "env": around.env}
            trials.setdefault(repr((container, around.modules)), keys)
    return list(trials.values())
