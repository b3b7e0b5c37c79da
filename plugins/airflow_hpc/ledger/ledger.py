"""The ledger as one object."""

import os
from collections.abc import Callable
from functools import cache

from airflow_hpc.ledger.allocations import Allocations
from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.events import Events
from airflow_hpc.ledger.leases import Leases
from airflow_hpc.ledger.marks import Marks
from airflow_hpc.ledger.pilots import Pilots
from airflow_hpc.ledger.samples import Samples
from airflow_hpc.ledger.sets import Sets
from airflow_hpc.ledger.tracked import Jobs, JobsAndWorkers, Workers
from airflow_hpc.ledger.transitions import Transitions


class Ledger:
    def __init__(self, url: str, now: Callable[[], float] | None = None) -> None:
        self.database = Database(url, now)
        self.now = self.database.now
        self.sets = Sets(self.database)
        self.jobs = Jobs(self.database)
        self.workers = Workers(self.database)
        self.tracked = JobsAndWorkers(self.jobs, self.workers)
        self.allocations = Allocations(self.database)
        self.record = Transitions(self.database).record
        self.events = Events(self.database)
        self.leases = Leases(self.database)
        self.marks = Marks(self.database)
        self.pilots = Pilots(self.database)
        self.samples = Samples(self.database)


def open_ledger(url: str) -> Ledger:
    """Shared within a process, but not with its forks."""
    return _open(url, os.getpid())


@cache
def _open(url: str, _pid: int) -> Ledger:
    return Ledger(url)
