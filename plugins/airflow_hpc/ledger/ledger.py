"""The ledger as one object."""

import os
import time
from collections.abc import Callable
from functools import cache

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.events import Events
from airflow_hpc.ledger.jobs import Jobs
from airflow_hpc.ledger.leases import Leases
from airflow_hpc.ledger.samples import Samples
from airflow_hpc.ledger.sets import Sets


class Ledger:
    def __init__(self, url: str, now: Callable[[], float] = time.time) -> None:
        self.now = now
        self.database = Database(url, now)
        self.sets = Sets(self.database)
        self.jobs = Jobs(self.database)
        self.events = Events(self.database)
        self.leases = Leases(self.database)
        self.samples = Samples(self.database)


def open_ledger(url: str) -> Ledger:
    """Shared within a process, but not with its forks."""
    return _open(url, os.getpid())


@cache
def _open(url: str, _pid: int) -> Ledger:
    return Ledger(url)
