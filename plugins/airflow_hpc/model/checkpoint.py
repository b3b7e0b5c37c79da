"""A job that goes on over several batch jobs, its segments."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from airflow_hpc.model.base import Spec, as_text
from airflow_hpc.model.units import PositiveDuration

MAX_SEGMENTS = 1000


def _plain_signal(name: object) -> object:
    return name.upper().removeprefix("SIG") if isinstance(name, str) else name


class Checkpoint(Spec):
    segments: Annotated[int, Field(ge=1, le=MAX_SEGMENTS), BeforeValidator(as_text)]
    """The most segments that a job may have, including the first. The limit is 1,000."""
    signal: Annotated[
        Literal["USR1", "USR2", "TERM", "INT", "HUP", "URG", "ALRM", "XCPU"], BeforeValidator(_plain_signal)
    ] = "USR1"
    """The signal that tells the job to save its state: `USR1`, `USR2`, `TERM`, `INT`, `HUP`, `URG`, `ALRM` or
    `XCPU`."""
    warn_before: PositiveDuration | None = None
    """How long before the walltime the signal is sent. A job without a walltime gets no signal. By default, five
    minutes, or a quarter of the walltime if that is less."""
    exit_code: Annotated[int, Field(ge=1, le=255), BeforeValidator(as_text)] = 85
    """The exit code with which a script asks for another segment."""


@dataclass(frozen=True)
class Saved:
    """Where an earlier run's job has left its checkpoint."""

    job_id: str
    set_id: str
    cluster: str
    directory: str
    """Of its set."""
    position: int
    next_segment: int


def folder_of_segments(position: int) -> str:
    """It lies beside the attempts' folders, and no token looks like it."""
    return f"job{position}"
