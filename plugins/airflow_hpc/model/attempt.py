"""One start of a job's script, or of a worker.

Times named `…_at` are epoch seconds. Times named `…_clock` are on the cluster's own clock, which runs only between
clean observations. Deadlines are measured on it, so that an outage ages no job.
"""

from dataclasses import dataclass
from typing import Any


@dataclass
class Attempt:
    number: int = 1
    submit_tries: int = 0
    token: str | None = None
    """Names its directory. A token is handed to the scheduler at most once."""

    allocation: str | None = None
    """The token of the one that it runs in. A packed job has none until a worker claims it."""
    array_index: int | None = None
    batch_id: str | None = None
    """The scheduler's id for its part of that allocation: the whole, or one member of an array."""
    queue: str | None = None
    account: str | None = None
    nodes: int | None = None
    cpus: int | None = None
    walltime_limit_s: int | None = None
    memory_limit_bytes: int | None = None
    """Per node."""
    hosts: list[str] | None = None

    heartbeat: int = 0
    heartbeat_at: float | None = None
    output_bytes: int = 0
    life_clock: float = 0
    output_clock: float = 0
    missing_clock: float | None = None
    missing_polls: int = 0

    submitted_at: float | None = None
    started_at: float | None = None
    ended_at: float | None = None
    exit_code: int | None = None
    walltime_s: int | None = None
    cpu_s: int | None = None
    memory_bytes: int | None = None
    virtual_memory_bytes: int | None = None

    def __eq__(self, other: object) -> bool:
        # This and `copy` are many times as fast as those of dataclasses, and a cycle uses both on every live attempt.
        return isinstance(other, Attempt) and self.__dict__ == other.__dict__

    def copy(self, **changes: Any) -> "Attempt":
        twin = object.__new__(Attempt)
        twin.__dict__ = self.__dict__ | changes
        return twin
