"""The records that the ledger keeps. Times named `…_at` are epoch seconds.

Times named `…_clock` are on the cluster's own clock, which runs only between clean observations.
Deadlines are measured on it, so that an outage ages no job.
"""

import re
import secrets
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from airflow_hpc.model.base import Scalar
from airflow_hpc.model.handling import Handling
from airflow_hpc.model.states import Action, Reason, State

TOKEN_LENGTH = 10
_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"
_NAME_WITH_TOKEN = re.compile(rf".*-([{_ALPHABET}]{{{TOKEN_LENGTH}}})")


def new_token() -> str:
    return "".join(_ALPHABET[byte % 32] for byte in secrets.token_bytes(TOKEN_LENGTH))


def restart_token(token: str) -> str:
    """The attempt that follows when the scheduler requeues this one. The wrapper derives it likewise."""
    return f"{token}r"


def batch_name(experiment: str, carrier: str, length: int) -> str:
    stem = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9_]", "", experiment) or "hpc"
    return f"{stem[: length - TOKEN_LENGTH - 1]}-{carrier}"


def token_in(name: str) -> str | None:
    # Torque appends a member's index to its array's name.
    found = _NAME_WITH_TOKEN.fullmatch(name) or _NAME_WITH_TOKEN.fullmatch(re.sub(r"-\d+$", "", name))
    return found[1] if found else None


class Kind(StrEnum):
    BATCH = "batch"
    """A batch job, or a member of an array."""
    PACKED = "packed"
    """Run by a worker."""
    WORKER = "worker"
    """A batch job of ours that runs packed jobs. It has no result of its own."""


@dataclass
class Job:
    """One point of a run, with its current attempt."""

    id: str
    set_id: str
    position: int
    cluster: str
    kind: Kind = Kind.BATCH
    params: dict[str, Scalar] = field(default_factory=dict)
    repeat: int = 0
    variant: int = 0
    version: int = 0
    state: State = State.WAITING
    reason: Reason | None = None
    detail: str | None = None
    paused: bool = False
    """Held or suspended by the user."""

    attempt: int = 1
    retries: int = 0
    reschedules: int = 0
    submit_tries: int = 0
    token: str | None = None
    """Names the attempt's directory. A token is handed to the scheduler at most once."""
    carrier: str | None = None
    """The token in the batch job's name: the attempt's own, its array's or its worker's."""
    slot: int | None = None
    """Its index in an array."""
    batch_id: str | None = None

    request: Action | None = None
    request_reason: Reason | None = None
    request_sent: int = 0
    request_sent_at: float | None = None
    refusal: str | None = None

    state_clock: float = 0
    life_clock: float = 0
    output_clock: float = 0
    missing_clock: float | None = None
    missing_polls: int = 0
    heartbeat: int = 0
    heartbeat_at: float | None = None
    output_bytes: int = 0

    queue: str | None = None
    account: str | None = None
    nodes: int | None = None
    cpus: int | None = None
    walltime_limit_s: int | None = None
    hosts: list[str] | None = None
    exit_code: int | None = None
    submitted_at: float | None = None
    started_at: float | None = None
    ended_at: float | None = None
    walltime_s: int | None = None
    cpu_s: int | None = None
    memory_bytes: int | None = None
    virtual_memory_bytes: int | None = None

    def copy(self, **changes: Any) -> "Job":
        # Ten times as fast as dataclasses.replace, and a cycle copies every live job.
        twin = object.__new__(Job)
        twin.__dict__ = self.__dict__ | changes
        return twin

    @property
    def label(self) -> str:
        values = " ".join(f"{name}={value}" for name, value in self.params.items())
        return f"{self.id} [{values[:200]}]" if values else self.id

    @property
    def outcome(self) -> str:
        """The state in words, such as `failed (exit_code, exit code 3)`."""
        notes = [str(self.reason)] if self.reason else []
        if self.exit_code and self.state.is_final:
            notes.append(f"exit code {self.exit_code}")
        return f"{self.state} ({', '.join(notes)})" if notes else str(self.state)


def job_id(set_id: str, position: int) -> str:
    return f"{set_id}-{position}"


@dataclass(frozen=True)
class Owner:
    """The Airflow task that submitted a set of jobs."""

    installation: str
    dag_id: str
    run_id: str
    task_id: str
    map_index: int = -1
    generation: int = 0
    task_instance: str | None = None
    process: str | None = None
    """`host:pid:start` of the `airflow-hpc` command that runs the DAG, if no scheduler does."""
    user: str | None = None


@dataclass
class JobSet:
    """The jobs of one submit task. They share a directory on each cluster, and one `result.json`."""

    id: str
    experiment: str
    owner: Owner
    handling: Handling
    size: int
    created_at: float
    labels: dict[str, str] = field(default_factory=dict)
    superseded: bool = False
    owner_misses: int = 0
    result_url: str | None = None
    result_state: str | None = None
    collected_at: float | None = None


@dataclass(frozen=True)
class Variant:
    """A distinct script and request. Most sweeps have one."""

    directives: list[str]
    queue: str | None = None
    account: str | None = None
    nodes: int | None = None
    cpus: int | None = None
    walltime_s: int | None = None
    memory_bytes: int | None = None
    """Per node."""


@dataclass
class Placement:
    """A set's directory on one cluster."""

    set_id: str
    cluster: str
    variants: list[Variant]
    lanes: int = 1
    """How many packed jobs a worker runs at a time. The workers' own variant is the last."""
    directory: str | None = None
    """Absolute, and recorded before anything is written there."""
    staged: bool = False
    blocked_until: float | None = None
    """Set while the scheduler says that its queue is full or closed."""
    removed_at: float | None = None


@dataclass(frozen=True)
class Event:
    id: int
    at: float
    set_id: str
    job_id: str | None
    cluster: str
    attempt: int | None
    from_state: State | None
    to_state: State | None
    why: str
    actor: str
    finding: str | None
    """The reaper's rule behind it, if any."""
