"""One Airflow DAG for each experiment in include/experiments."""

from pathlib import Path

from airflow_hpc import experiment_dags

experiment_dags(Path(__file__).parents[1] / "include" / "experiments")
