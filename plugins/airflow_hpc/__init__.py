"""Run batch jobs on HPC clusters from Apache Airflow. What is not named here is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from airflow_hpc.factory.experiment import build_dag, experiment_group
    from airflow_hpc.factory.folder import experiment_dags, raise_experiment_errors
    from airflow_hpc.factory.reaper import reaper_dag
    from airflow_hpc.hooks.hpc import HpcHook
    from airflow_hpc.operators.cleanup import HpcCleanupOperator
    from airflow_hpc.operators.collect import HpcCheckOperator, HpcCollectOperator
    from airflow_hpc.operators.control import HpcControlOperator
    from airflow_hpc.operators.submit import HpcSubmitOperator
    from airflow_hpc.sensors.job import HpcJobSensor

__all__ = [
    "HpcCheckOperator",
    "HpcCleanupOperator",
    "HpcCollectOperator",
    "HpcControlOperator",
    "HpcHook",
    "HpcJobSensor",
    "HpcSubmitOperator",
    "build_dag",
    "experiment_dags",
    "experiment_group",
    "raise_experiment_errors",
    "reaper_dag",
]

# Imported on first use, because Airflow takes seconds to load and most commands do without it.
_MODULES = {
    "HpcCheckOperator": "operators.collect",
    "HpcCleanupOperator": "operators.cleanup",
    "HpcCollectOperator": "operators.collect",
    "HpcControlOperator": "operators.control",
    "HpcHook": "hooks.hpc",
    "HpcJobSensor": "sensors.job",
    "HpcSubmitOperator": "operators.submit",
    "build_dag": "factory.experiment",
    "experiment_dags": "factory.folder",
    "experiment_group": "factory.experiment",
    "raise_experiment_errors": "factory.folder",
    "reaper_dag": "factory.reaper",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
