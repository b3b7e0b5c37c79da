"""The Airflow DAG that finds jobs that stall, stick or outlive their run."""

from airflow_hpc import reaper_dag

dag = reaper_dag()
