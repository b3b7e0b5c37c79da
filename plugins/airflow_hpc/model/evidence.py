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
    folders: tuple[str, ...] = ()
    """Where it was submitted from, runs, or writes its log, as far as the scheduler tells."""
    exit_code: int | None = None
    """As the scheduler reports it."""
    script_exit: int | None = None
    """The batch script's exit status as a shell has it (128 + N for signal N), if it ran and ended."""
    failure: Reason | None = None
    """Why the scheduler itself ended the job (`user` for a deletion). Not set for a mere non-zero exit."""
    preempted: bool = False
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
    cannot_start: bool = False
    """It is held for an error, which `comment` names. It is removed, and fails."""
    files: tuple[str, ...] = ()
    """Its script and its logs, where a listing tells of them apart from `folders`."""


class Answer(Enum):
    """What became of a submit command."""

    ACCEPTED = auto()
    REJECTED = auto()
    """A bad request."""
    BUSY = auto()
    """The queue is full or closed for now."""
    DOWN = auto()
    """The scheduler could not be reached at all."""
    UNWRITTEN = auto()
    """The command did not run, since the job's files could not be written."""
    DOUBTFUL = auto()
    """It may or may not have queued the job."""
    PENDING = auto()
    """It has started, and not ended."""


@dataclass(frozen=True, slots=True)
class Receipt:
    """What a dialect has read from the reply to a submit command."""

    answer: Answer
    batch_id: str | None = None
    message: str = ""

    @property
    def why_it_waits(self) -> str | None:
        """For a refusal that may pass."""
        if self.answer is Answer.UNWRITTEN:
            return f"its files cannot be written. Is the disk of work_root full? {self.message}"
        return f"the scheduler takes no job now: {self.message}" if self.answer in (Answer.BUSY, Answer.DOWN) else None


@dataclass(frozen=True, slots=True)
class Claim:
    """Who has the sole right to run an attempt. A fenced one is ours: the attempt will never start."""

    fenced: bool = False
    batch_id: str | None = None
    allocation: str | None = None
    at: float | None = None
    host: str | None = None
    """With commas between, for a job that has several nodes of a worker."""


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
    STARTUP = "startup"
    """Its shell ended before the script began."""
    CONTAINER = "container"
    """Likewise, for a script that runs in one."""
    WARNED = "warned"
    """It got the signal that it had asked for, which is also one that schedulers kill with."""
    CHECKPOINT = "checkpoint"
    """It was told to save its state, so no exit status means that it has finished."""
    OVERLAP = "overlap"
    """Another attempt of its job was at work in the directory."""
    MEMORY = "memory"


@dataclass(frozen=True, slots=True)
class Exit:
    code: int
    interruption: Interruption = Interruption.NONE
    at: float | None = None
    cpu_s: int | None = None

    @property
    def is_its_own(self) -> bool:
        """The script ended without being killed."""
        return self.interruption in (Interruption.NONE, Interruption.CHECKPOINT)


@dataclass(slots=True)
class Markers:
    claim: Claim | None = None
    heartbeat: Heartbeat | None = None
    exit: Exit | None = None
    restarted: bool = False


class History(Enum):
    """What the scheduler's accounting, which can overturn a success, said about a job that has left the queue."""

    SETTLED = auto()
    """It has the job's end, or the site keeps none."""
    BEHIND = auto()
    SILENT = auto()


@dataclass(slots=True)
class Evidence:
    """All that one clean observation says about one job."""

    markers: Markers
    status: Status | None = None
    """Only ever of a batch job that carries the job's token."""
    asked: bool = True
    """Whether the scheduler was asked, so that a missing status means something."""
    receipt: Receipt | None = None
    history: History = History.SETTLED
    forgotten: bool = False
    """The scheduler has forgotten that it, or another of its array, started. It drops it, or launches it again."""
    of_another_launch: bool = False
    """The status is that of a later launch than the one which left the markers."""
    throttled: bool = False
    """It waits while others of its array run, as many at a time as the script allows."""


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
