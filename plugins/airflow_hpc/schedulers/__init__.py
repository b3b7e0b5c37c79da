"""One dialect for each scheduler. `read_status` is the only public name."""

from importlib import import_module

from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.evidence import Reply, Status
from airflow_hpc.schedulers.base import Dialect
from airflow_hpc.schedulers.saga import Saga

__all__ = ["read_status"]

_CLASSES = {"pbspro": "PbsPro", "torque": "Torque", "slurm": "Slurm", "saga": "Saga", "local": "Local"}


def dialect_named(name: str) -> Dialect:
    if name not in _CLASSES:
        raise InputError(f"There is no scheduler {name!r}.{did_you_mean(name, _CLASSES)}")
    dialect: Dialect = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])()
    return dialect


def dialect_for(cluster: Cluster) -> Dialect:
    return Saga(cluster.saga_url) if cluster.saga_url else dialect_named(cluster.scheduler)


def read_status(dialect: str, stdout: bytes) -> list[Status]:
    """One record for each job in a status reply. For `pbspro` and `torque`, that is `qstat -f` text."""
    return dialect_named(dialect).read_status(Reply(0, stdout))
