"""One dialect for each scheduler. The names here are all that another package needs to write one."""

from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.evidence import Answer, Phase, Receipt, Reply, Status
from airflow_hpc.model.launch import Launch
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.schedulers.arrays import ScriptArray, read_array
from airflow_hpc.schedulers.base import COMMAND, Envelope, HistoryError, Idioms, Queue, Request, Share, Signs
from airflow_hpc.schedulers.dialect import Dialect
from airflow_hpc.schedulers.registry import dialect_named

__all__ = [
    "COMMAND",
    "Action",
    "Answer",
    "ClusterError",
    "Dialect",
    "Envelope",
    "FreeNode",
    "HistoryError",
    "Idioms",
    "InputError",
    "Launch",
    "Phase",
    "Queue",
    "Reason",
    "Receipt",
    "Reply",
    "Request",
    "Resources",
    "ScriptArray",
    "Share",
    "Signs",
    "Status",
    "dialect_named",
    "read_array",
    "read_status",
]


def read_status(dialect: str, stdout: bytes) -> list[Status]:
    """One record for each job in a status reply. For `pbspro` and `torque`, that is `qstat -f` text."""
    return dialect_named(dialect).read_status(Reply(0, stdout))
