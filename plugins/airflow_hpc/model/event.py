"""A line of the ledger's log of what happened."""

from dataclasses import dataclass

from airflow_hpc.model.states import State


@dataclass(frozen=True)
class Event:
    id: int
    at: float
    set_id: str
    job_id: str | None
    """Or a worker's. `None` for the whole set."""
    cluster: str
    attempt: int | None
    from_state: State | None
    to_state: State | None
    why: str
    actor: str
    finding: str | None
    """The reaper's rule behind it, if any."""
