"""A job or set that has raised an error, and is left out of one step until it is tried again."""

from dataclasses import dataclass
from enum import StrEnum

FINDING = "set_aside"
_LONGEST_PAUSE_S = 600


class Step(StrEnum):
    FOLLOWING = "following"
    """Loading, deciding and recording. What is left out of this is left out of the whole cycle."""
    SUBMITTING = "submitting"
    SCALING = "scaling"
    COLLECTING = "collecting"
    TIDYING = "tidying"


CYCLE_STEPS = (Step.FOLLOWING, Step.SUBMITTING, Step.SCALING)


@dataclass(frozen=True)
class Mark:
    set_id: str
    subject: str
    """The id of a job, or of the whole set."""
    cluster: str
    """Empty for collecting, which spans the set's clusters."""
    step: str
    reason: str
    since: float
    retry_at: float

    @property
    def why(self) -> str:
        return f"{self.step} it failed: {self.reason}"


def pause_after(failing_for: float) -> float:
    """The first retry comes at the next chance, and then they thin out."""
    return min(failing_for / 2, _LONGEST_PAUSE_S)
