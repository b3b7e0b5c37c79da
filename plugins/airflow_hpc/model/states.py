"""The states of a job, the reasons for which it ends, and what a user can ask of it."""

from enum import StrEnum


class State(StrEnum):
    WAITING = "waiting"
    SUBMITTING = "submitting"
    QUEUED = "queued"
    HELD = "held"
    RUNNING = "running"
    SUSPENDED = "suspended"
    STALLED = "stalled"
    FINISHING = "finishing"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_final(self) -> bool:
        return self in FINAL_STATES


FINAL_STATES = frozenset({State.SUCCEEDED, State.FAILED, State.CANCELLED})
LIVE_STATES = frozenset(State) - FINAL_STATES
STARTED_STATES = frozenset({State.RUNNING, State.SUSPENDED, State.STALLED, State.FINISHING})


class Reason(StrEnum):
    """Why a job or an attempt ended without success."""

    EXIT_CODE = "exit_code"
    SIGNAL = "signal"
    WALLTIME = "walltime"
    OUT_OF_MEMORY = "out_of_memory"
    NODE_FAILURE = "node_failure"
    REJECTED = "rejected"
    NEVER_STARTED = "never_started"
    LOST = "lost"
    STALLED = "stalled"
    STUCK = "stuck"
    ORPHANED = "orphaned"
    USER = "user"
    INVALID_RESULT = "invalid_result"
    OUT_OF_SEGMENTS = "out_of_segments"
    CHECKPOINT = "checkpoint"
    """Only of an attempt: another segment follows it."""


class Action(StrEnum):
    """What a user can ask to be done to a job."""

    HOLD = "hold"
    RELEASE = "release"
    SUSPEND = "suspend"
    RESUME = "resume"
    CANCEL = "cancel"
