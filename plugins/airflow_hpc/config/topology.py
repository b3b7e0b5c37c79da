"""Set-ups that work on one machine, and lose jobs on several."""

from collections.abc import Mapping

from airflow_hpc.config.settings import Settings, option
from airflow_hpc.model.cluster import Cluster


def topology_warnings(settings: Settings, clusters: Mapping[str, Cluster]) -> list[str]:
    executors = [name.strip() for name in (option("core", "executor") or "LocalExecutor").split(",")]
    remote = next((name for name in executors if not name.endswith("LocalExecutor")), None)
    if remote is None:
        return []
    risks = []
    if settings.ledger_url.startswith("sqlite"):
        risks.append("the ledger is SQLite, so each machine has its own. Set [hpc] ledger_url to PostgreSQL")
    if "://" not in settings.results_url.removeprefix("file://"):
        risks.append(
            "the results store is a local folder. Unless every machine mounts it, set [hpc] results_url "
            "to a shared store such as s3://"
        )
    risks += [
        f"the cluster '{name}' is reached without SSH, so each machine sees only its own jobs and files. "
        "Give it an ssh_conn_id"
        for name, cluster in clusters.items()
        if cluster.is_this_machine
    ]
    return [f"{remote} runs tasks on several machines, but {risk}." for risk in risks]
