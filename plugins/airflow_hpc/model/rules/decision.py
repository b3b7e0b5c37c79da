"""What a rule is given, and what it may decide."""

from dataclasses import MISSING, dataclass, fields

from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.handling import Handling
from airflow_hpc.model.job import Job
from airflow_hpc.model.states import Action, Reason, State

_OUTLIVES_AN_ATTEMPT = {"kind", "repeat", "variant", "version", "attempt", "retries", "reschedules"}
_FRESH_ATTEMPT = {
    f.name: f.default for f in fields(Job) if f.default is not MISSING and f.name not in _OUTLIVES_AN_ATTEMPT
}


@dataclass(frozen=True)
class Policy:
    cluster: Cluster
    handling: Handling
    now: float
    clock: float
    deadlines_apply: bool = True
    """Not to another installation's jobs, nor outside the regular polls."""


class Decision:
    """A change to one job, valid only while the ledger still holds `before`."""

    __slots__ = ("bars_restart", "before", "clock", "ended", "finding", "job", "needs_void", "send", "stray", "why")

    def __init__(self, before: Job, clock: float) -> None:
        self.before = before
        self.job = before.copy()
        self.clock = clock
        self.why: str | None = None
        """Goes into the event log."""
        self.finding: str | None = None
        self.ended: Job | None = None
        """The attempt that this decision ends, for the accounts."""
        self.needs_void = False
        """Take the attempt's claim, then decide again."""
        self.bars_restart = False
        """First take the claim of the attempt that another launch would start. If that has begun, this is void."""
        self.send: Action | None = None
        self.stray: str | None = None
        """A batch job that has the token and lost the claim."""

    @property
    def changes(self) -> bool:
        return self.why is not None or self.job.__dict__ != self.before.__dict__

    @property
    def matters(self) -> bool:
        return bool(self.needs_void or self.send or self.stray or self.changes)

    def note(self, why: str, finding: str | None = None) -> None:
        self.why = f"{self.why}; {why}" if self.why else why
        self.finding = finding or self.finding

    def move(self, state: State, why: str, finding: str | None = None) -> None:
        if self.job.state is not state:
            self.job.state, self.job.state_clock = state, self.clock
            # While a job is being killed, its detail says why.
            self.job.detail = self.job.detail if self.job.request_reason else None
            self.note(why, finding)

    def ask(self, action: Action | None, reason: Reason | None = None) -> None:
        job = self.job
        job.request, job.request_reason, job.request_sent, job.request_sent_at = action, reason, 0, None

    def end(self, state: State, reason: Reason | None, why: str, now: float) -> None:
        self.move(state, why)
        self.ask(None)
        job = self.job
        job.reason, job.detail, job.paused, job.ended_at = reason, why, False, job.ended_at or now
        self.ended = job.copy()

    def back_to_waiting(self, why: str) -> None:
        """For an attempt that can no longer start, or has ended."""
        self.job = self.job.copy(**{**_FRESH_ATTEMPT, "submit_tries": self.job.submit_tries, "state_clock": self.clock})
        self.job.detail = why
        self.note(why)

    def next_attempt(self, why: str) -> None:
        self.back_to_waiting(f"attempt {self.job.attempt + 1}: {why}")
        self.job.attempt += 1
        self.job.submit_tries = 0
