"""What a rule decides: a change to record, and effects on the cluster."""

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules.effects import Effect
from airflow_hpc.model.states import Action, Reason, State


class Decision:
    """A change to one job or worker, valid only while the ledger still holds `before`."""

    __slots__ = ("after", "before", "clock", "effects", "ended", "finding", "why")

    def __init__(self, before: Tracked, clock: float) -> None:
        self.before = before
        self.after = before.copy()
        self.clock = clock
        self.why: str | None = None
        """Goes into the event log."""
        self.finding: str | None = None
        self.ended: Tracked | None = None
        """As it stood when this decision ended its attempt. Another attempt may have followed."""
        self.effects: list[Effect] = []

    @property
    def attempt(self) -> Attempt:
        return self.after.attempt

    @property
    def changes(self) -> bool:
        return self.why is not None or self.after.__dict__ != self.before.__dict__

    @property
    def matters(self) -> bool:
        return bool(self.effects) or self.changes

    def note(self, why: str, finding: str | None = None) -> None:
        self.why = f"{self.why}; {why}" if self.why else why
        self.finding = finding or self.finding

    def move(self, state: State, why: str, finding: str | None = None) -> None:
        after = self.after
        if after.state is not state:
            after.state, after.state_clock = state, self.clock
            # While a job is being killed, its detail says why.
            after.detail = after.detail if after.request_reason else None
            self.note(why, finding)

    def ask(self, action: Action | None, reason: Reason | None = None) -> None:
        after = self.after
        after.request, after.request_reason, after.request_sent, after.request_sent_at = action, reason, 0, None

    def end(self, state: State, reason: Reason | None, why: str, now: float) -> None:
        self.move(state, why)
        self.ask(None)
        self.after.reason, self.after.detail, self.after.paused = reason, why, False
        self.attempt.ended_at = self.attempt.ended_at or now
        self.ended = self.after.copy()

    def back_to_waiting(self, why: str) -> None:
        """For an attempt that can no longer start. It will get a new token."""
        self._wait(Attempt(self.attempt.number, self.attempt.submit_tries), why)

    def next_attempt(self, why: str) -> None:
        number = self.attempt.number + 1
        self._wait(Attempt(number), f"attempt {number}: {why}")

    def _wait(self, attempt: Attempt, why: str) -> None:
        after = self.after
        after.attempt, after.state, after.state_clock, after.detail = attempt, State.WAITING, self.clock, why
        after.reason, after.paused, after.refusal = None, False, None
        self.ask(None)
        self.note(why)
