"""What a cluster can tell us about a job: the scheduler's word, and the wrapper's markers."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from airflow_hpc.model.states import Reason


class Phase(StrEnum):
    """Where the scheduler has a job. `ended` says nothing about success."""

    QUEUED = "queued"
    HELD = "held"
    RUNNING = "running"
    SUSPENDED = "suspended"
    FINISHING = "finishing"
    ENDED = "ended"
    UNKNOWN = "unknown"


@dataclass(slots=True)
class Status:
    """One job in a scheduler's status reply. An unknown figure is `None`; times are epoch seconds."""

    batch_id: str
    name: str
    state: str
    """As the scheduler writes it, such as `R` or `PENDING`."""
    phase: Phase
    exit_code: int | None = None
    """As the scheduler reports it."""
    script_exit: int | None = None
    """The batch script's exit status as a shell has it (128 + N for signal N), if it ran and ended."""
    failure: Reason | None = None
    """Why the scheduler itself ended the job (`user` for a deletion). Not set for a mere non-zero exit."""
    held_by_user: bool = False
    requeues: int | None = None
    comment: str | None = None
    queue: str | None = None
    account: str | None = None
    hosts: tuple[str, ...] = ()
    cpus: int | None = None
    """Over all nodes."""
    started_at: float | None = None
    ended_at: float | None = None
    walltime_s: int | None = None
    cpu_s: int | None = None
    memory_bytes: int | None = None
    virtual_memory_bytes: int | None = None


def id_key(batch_id: str) -> str:
    """An id without its server, which PBS spells in several ways: `12[3].head.example.org` is `12[3]`."""
    return batch_id.partition(".")[0] if "." in batch_id and batch_id[0].isdigit() else batch_id


class Answer(Enum):
    """What became of a submit command."""

    ACCEPTED = auto()
    REJECTED = auto()
    """A bad request."""
    BUSY = auto()
    """The queue is full or closed for now."""
    DOWN = auto()
    """The scheduler could not be reached at all."""
    DOUBTFUL = auto()
    """It may or may not have queued the job."""
    PENDING = auto()
    """It has started, and not ended."""


@dataclass(frozen=True, slots=True)
class Receipt:
    answer: Answer
    batch_id: str | None = None
    message: str = ""


@dataclass(frozen=True, slots=True)
class Claim:
    """Who has the sole right to run an attempt. A void claim is ours: the attempt will never start."""

    void: bool = False
    batch_id: str | None = None
    carrier: str | None = None
    at: float | None = None
    host: str | None = None


@dataclass(frozen=True, slots=True)
class Heartbeat:
    count: int
    elapsed_s: int
    output_bytes: int
    paused: bool = False


class Interruption(StrEnum):
    """What the wrapper saw happen to the payload."""

    NONE = "none"
    SIGNAL = "signal"
    WALLTIME = "walltime"
    CANCEL = "cancel"
    SETUP = "setup"


@dataclass(frozen=True, slots=True)
class Exit:
    code: int
    interruption: Interruption = Interruption.NONE
    at: float | None = None
    cpu_s: int | None = None


@dataclass(slots=True)
class Markers:
    claim: Claim | None = None
    heartbeat: Heartbeat | None = None
    exit: Exit | None = None
    restarted: bool = False


@dataclass(slots=True)
class Evidence:
    """All that one clean observation says about one job."""

    markers: Markers
    status: Status | None = None
    """Only ever of a batch job whose name carries the job's token."""
    asked: bool = True
    """Whether the scheduler was asked, so that a missing status means something."""
    receipt: Receipt | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """What one command on the cluster printed, and how it ended."""

    exit_code: int
    stdout: bytes = b""
    stderr: bytes = b""

    @property
    def message(self) -> str:
        """The command's own words, on one line, for a person."""
        words = " ".join((self.stderr.strip() or self.stdout).decode(errors="replace").split())
        return words.replace("\0", "")[:600] or f"exit status {self.exit_code}"
