"""Set-ups that work on one machine, and lose jobs on several."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from airflow_hpc.config.settings import Settings, option
from airflow_hpc.model.cluster import Cluster


class Risk(NamedTuple):
    problem: str
    fix: str


def topology_warnings(settings: Settings, clusters: Mapping[str, Cluster]) -> list[str]:
    return [f"{risk.problem} {risk.fix}" for risk in topology_risks(settings, clusters)]


def topology_risks(settings: Settings, clusters: Mapping[str, Cluster]) -> list[Risk]:
    # A name may have a team before `=`, an alias before `:`, and a module.
    executors = re.findall(r"(\w+)\s*(?:[,;]|$)", option("core", "executor") or "")
    remote = next((name for name in executors if name != "LocalExecutor"), None)
    if remote is None:
        return []
    risks = _risks(settings, clusters)
    return [Risk(f"{remote} runs tasks on several machines, but {problem}.", fix) for problem, fix in risks]


def _risks(settings: Settings, clusters: Mapping[str, Cluster]) -> Iterator[tuple[str, str]]:
    if settings.ledger_url.startswith("sqlite"):
        yield "the ledger is SQLite, so each machine has its own", "Set [hpc] ledger_url to PostgreSQL."
    if "://" not in settings.results_url:
        yield (
            "the results store is a local folder",
            "Set [hpc] results_url to a shared store such as s3://, "
            "or write the folder as a file:// URL if every machine mounts it.",
        )
    if settings.installation == str(settings.home):
        yield (
            "machines with different AIRFLOW_HOME paths count as different installations, and leave each other's "
            "jobs alone",
            "Set [hpc] installation to one name on all of them.",
        )
    for name, cluster in clusters.items():
        if cluster.is_this_machine and cluster.scheduler == "local":
            yield (
                f"the cluster '{name}' is whichever machine runs a task, and the others cannot see its jobs",
                "Give it an ssh_conn_id.",
            )
        elif cluster.is_this_machine:
            yield (
                f"the cluster '{name}' is reached without SSH",
                "Unless every machine is one of its login nodes, give it an ssh_conn_id.",
            )
