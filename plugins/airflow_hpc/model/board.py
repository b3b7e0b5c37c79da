"""What a pool's workers are told. It is made anew from the ledger each time, so a lost one does no harm."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_hpc.model.job import Job
from airflow_hpc.model.shape import Shape

EVERY_WORKER = "*"


@dataclass(frozen=True)
class Queue:
    """A run's offered jobs of one shape, in the order in which they are claimed."""

    set_id: str
    directory: str
    priority: int
    shape: Shape
    jobs: Sequence[Job]
    on_board: bool = True
    """The workers of a run that an earlier release staged read no board, and find all of its jobs in one queue."""
    warn_before: int | None = None
    """For jobs with a checkpoint. 0 is the default."""


@dataclass(frozen=True)
class Board:
    directories: Sequence[str]
    """Those that the pool's workers were submitted from."""
    queues: Sequence[Queue]
    idle_timeout: float
    abandoned_after: float
    keep: Sequence[str] = ()
    """The allocations that stay although they are idle, or `EVERY_WORKER`."""
    drain: Sequence[str] = ()
    """Those that end the jobs that they have, and leave."""
