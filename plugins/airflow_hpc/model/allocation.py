"""One batch job, as it is handed to the scheduler."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Cargo(StrEnum):
    """What an allocation carries."""

    JOB = "job"
    ARRAY = "array"
    WORKER = "worker"
    """And so whatever packed jobs that worker claims."""


@dataclass(frozen=True)
class Allocation:
    """It is in the ledger before the submit command runs, and is never changed.

    The scheduler queues, starts and ends each member of an array by itself, so those facts are with the attempts.
    """

    token: str
    """Names the directory that it is submitted from, by which we know it in the scheduler's queue."""
    set_id: str
    cluster: str
    variant: int
    """Which of its set's requests it makes."""
    cargo: Cargo
    indices: Sequence[int] = ()
    """Of an array's members, in ascending order."""
