"""Shows broken experiment and cluster files as an Airflow import error, while the other DAGs go on."""

from pathlib import Path

from airflow_hpc import raise_experiment_errors

raise_experiment_errors(Path(__file__).parents[1] / "include" / "experiments")
