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
        "description": "Batch jobs on PBS, Torque and Slurm clusters.",
        "config": {
            "hpc": {
                "description": "Batch jobs on HPC clusters.",
                "options": {
                    "clusters_file": _option(
                        "By default, include/clusters.yaml beside the DAGs folder.", "/etc/hpc/clusters.yaml"
                    ),
                    "ledger_url": _option(
                        "The ledger's database. By default, SQLite under AIRFLOW_HOME.",
                        "postgresql://hpc@db/hpc",
                        sensitive=True,
                    ),
                    "results_url": _option(
                        "A folder or an fsspec URL. By default, hpc-results under AIRFLOW_HOME.",
                        "s3://results/hpc",
                    ),
                    "installation": _option(
                        "Tells this Airflow from others that share its ledger. Give all its machines the same name. "
                        "By default, AIRFLOW_HOME.",
                        "production",
                    ),
                },
            }
        },
    }
