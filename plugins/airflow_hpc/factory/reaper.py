"""The periodic DAG that reaps."""

from datetime import timedelta

from airflow.sdk import DAG, BaseNotifier, Param

from airflow_hpc.hooks.bundle import publish_clusters
from airflow_hpc.operators.reap import ReapOperator


def reaper_dag(*, schedule: str | timedelta | None = "*/5 * * * *", notifier: BaseNotifier | None = None) -> DAG:
    """Returns the DAG `hpc_reaper`, which finds jobs that stall, stick or outlive their run.

    :param schedule: how often the reaper makes a pass.
    :param notifier: an Airflow notifier, called after a pass that found trouble. Its templates can use `hpc_report`
        and `hpc_findings`.
    """
    publish_clusters()
    with DAG(
        "hpc_reaper",
        description="Finds HPC jobs that stall, stick or outlive their run.",
        schedule=schedule,
        catchup=False,
        max_active_runs=1,
        is_paused_upon_creation=False,
        tags={"hpc"},
        params={"dry_run": Param(False, type="boolean", description="List the actions, and change nothing.")},
    ) as dag:
        # It must get a worker also when thousands of tasks are waiting for one.
        ReapOperator(task_id="reap", notifier=notifier, priority_weight=1_000_000)
    return dag
