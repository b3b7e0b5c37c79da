"""Jobs, and the workers that run packed ones."""

from dataclasses import dataclass, field
from typing import Any, Self

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.checkpoint import folder_of_segments
from airflow_hpc.model.states import Action, Reason, State


@dataclass
class Tracked:
    """What the poll cycle moves through the states, and what a user can act on: a job or a worker."""

    id: str
    set_id: str
    position: int
    cluster: str
    variant: int = 0
    version: int = 0
    """Rises with every change to it or to its attempt."""
    attempt: Attempt = field(default_factory=Attempt)
    """The current one."""

    state: State = State.WAITING
    state_clock: float = 0
    reason: Reason | None = None
    detail: str | None = None
    paused: bool = False
    """Held or suspended by the user."""

    request: Action | None = None
    request_reason: Reason | None = None
    request_sent: int = 0
    request_sent_at: float | None = None
    refusal: str | None = None

    def copy(self, **changes: Any) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = {**self.__dict__, "attempt": self.attempt.copy(), **changes}
        return twin

    @property
    def token(self) -> str | None:
        return self.attempt.token

    @property
    def folder(self) -> str | None:
        """The one among its set's attempts that has its logs and its working directory."""
        return self.attempt.token

    @property
    def batch_id(self) -> str | None:
        return self.attempt.batch_id

    @property
    def exit_code(self) -> int | None:
        return self.attempt.exit_code

    @property
    def runs_in_a_worker(self) -> bool:
        """Otherwise the scheduler starts it."""
        return False

    @property
    def kind(self) -> str:
        """For the page, which calls it `batch`, `packed` or `worker`."""
        return "packed" if self.runs_in_a_worker else "batch" if isinstance(self, Job) else "worker"

    @property
    def is_in_doubt(self) -> bool:
        """Its submit command may have run, and we have no id from it."""
        return self.attempt.batch_id is None and self.attempt.allocation is not None and not self.runs_in_a_worker

    @property
    def outcome(self) -> str:
        """The state in words, such as `failed (exit_code, exit code 3)`."""
        notes = [str(self.reason)] if self.reason else []
        if self.exit_code and self.state.is_final:
            notes.append(f"exit code {self.exit_code}")
        return f"{self.state} ({', '.join(notes)})" if notes else str(self.state)


@dataclass
class Job(Tracked):
    """One point of a run."""

    params: dict[str, Scalar] = field(default_factory=dict)
    repeat: int = 0
    packed: bool = False
    retries: int = 0
    reschedules: int = 0
    segment: int | None = None
    """Set if it has a checkpoint. It counts on from that of the job which it resumes."""
    first_segment: int = 0

    @property
    def folder(self) -> str | None:
        return self.attempt.token if self.segment is None else folder_of_segments(self.position)

    @property
    def has_a_checkpoint(self) -> bool:
        """Whether a segment has come to its end, and the job has not."""
        return self.state is not State.SUCCEEDED and (bool(self.segment) or self.reason is Reason.OUT_OF_SEGMENTS)

    @property
    def runs_in_a_worker(self) -> bool:
        return self.packed

    @property
    def label(self) -> str:
        values = " ".join(f"{name}={value}" for name, value in self.params.items())
        return f"{self.id} [{values[:200]}]" if values else self.id


@dataclass
class Worker(Tracked):
    """Holds an allocation, and runs its pool's jobs in it. It has no result, and one that fails is replaced."""


def job_id(set_id: str, position: int) -> str:
    """A set's workers are numbered after its jobs."""
    return f"{set_id}-{position}"
