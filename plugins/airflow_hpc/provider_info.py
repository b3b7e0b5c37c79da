"""What Airflow lists about this provider."""

from typing import Any


def _option(description: str, example: str, sensitive: bool = False) -> dict[str, Any]:
    return {
        "description": description,
        "version_added": "0.1.0",
        "type": "string",
        "example": example,
        "default": "",
        "sensitive": sensitive,
    }


def get_provider_info() -> dict[str, Any]:
    return {
        "package-name": "airflow-provider-hpc",
        "name": "HPC",
        "description": "Batch jobs on Slurm, PBS, Torque and Grid Engine clusters.",
        "task-decorators": [{"name": "hpc", "class-name": "airflow_hpc.decorators.hpc.hpc_task"}],
        "config": {
            "hpc": {
                "description": "Batch jobs on HPC clusters.",
                "options": {
                    "clusters_file": _option(
                        "The file that describes the clusters. By default, include/clusters.yaml beside the DAGs "
                        "folder, or else in a DAG bundle. If it is not set, a command takes the file of the "
                        "project that its argument or the current directory is in.",
                        "/etc/hpc/clusters.yaml",
                    ),
                    "ledger_url": _option(
                        "The ledger's database, SQLite or PostgreSQL. By default, hpc-ledger.db in AIRFLOW_HOME. "
                        "It is a secret, so ledger_url_cmd and ledger_url_secret work too.",
                        "postgresql://hpc@db/hpc",
                        sensitive=True,
                    ),
                    "results_url": _option(
                        "The results store: a folder or an fsspec URL. By default, hpc-results in AIRFLOW_HOME. "
                        "It is written into results, so it cannot hold a password.",
                        "s3://results/hpc",
                    ),
                    "installation": _option(
                        "Tells this Airflow from others that share its ledger. Give all its machines the same name. "
                        "By default, the path of AIRFLOW_HOME. The reaper and the HPC page see only the jobs of their "
                        "own installation, so change it only when no job is in flight.",
                        "production",
                    ),
                },
            }
        },
    }
