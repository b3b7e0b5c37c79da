"""Rows that cannot be read in full. Each gives a stand-in, so that it breaks no list that it is in.

A stand-in has the columns that could be read, and defaults for the rest. That is enough to show it and to cancel it.
"""

import json
from collections.abc import Iterable
from typing import Any

from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Job, Worker
from airflow_hpc.model.job_set import JobSet, Placement

NOT_JSON = object()


class UnreadableError(HpcError):
    """A row of the ledger is damaged."""


class Unreadable:
    table: str
    columns: list[str]


class UnreadableJob(Job, Unreadable):
    pass


class UnreadableWorker(Worker, Unreadable):
    pass


class UnreadableSet(JobSet, Unreadable):
    table = "hpc_job_sets"


class UnreadablePlacement(Placement, Unreadable):
    table = "hpc_placements"


def read_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return NOT_JSON


def damage_in(*records: object) -> str | None:
    for record in records:
        if isinstance(record, Unreadable):
            return f"the ledger's {record.table} has a row with unreadable {' and '.join(record.columns)}"
    return None


def need_readable(records: Iterable[object]) -> None:
    if damage := damage_in(*records):
        raise UnreadableError(damage)
