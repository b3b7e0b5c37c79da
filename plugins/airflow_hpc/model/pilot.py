"""A pool of workers that runs share: one entry under a cluster's `pilots`."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from airflow_hpc.model.base import Spec, error_at
from airflow_hpc.model.resources import Count, Resources, SchedulerArgs, with_sane_memory
from airflow_hpc.model.units import Duration, PositiveDuration

MAX_WORKERS = 10_000

_Workers = Annotated[int, Field(ge=0, le=MAX_WORKERS)]


class LeastSize(Spec):
    """What is absent stays as `resources` has it."""

    nodes: Count | None = None
    """The fewest nodes. By default, as many as `resources` has."""
    cpus: Count | None = None
    """The fewest cores on each node. By default, as many as `resources` has."""


class Pilot(Spec):
    resources: Annotated[Resources, AfterValidator(with_sane_memory)] = Resources()
    """What one worker asks of the scheduler. The cluster's `defaults` fill in the rest. Jobs get only the cores
    named here, so give `cpus` even with `exclusive`. By default, one core on one node."""
    scheduler_args: SchedulerArgs = []
    """More options for the command that submits a worker."""
    at_least: LeastSize | None = None
    """The smallest useful worker. With this key, a worker is made smaller if that lets it start at once."""
    min: _Workers = 0
    """How many workers are kept while there is no job."""
    max: _Workers = 1
    """The most workers, queued and running together."""
    backlog: Annotated[int, Field(ge=1, le=MAX_WORKERS)] = 1
    """The most workers that may be queued at a time."""
    idle_timeout: Duration = 300
    """How long a worker beyond `min` waits for a job before it ends."""
    abandoned_after: PositiveDuration = 1800
    """An idle worker ends if it has not heard from Airflow for this long, whatever `min` says."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min > self.max:
            raise error_at(("min",), f"it cannot be more than max, which is {self.max}.")
        for key in ("nodes", "cpus"):
            if (getattr(self.at_least, key, None) or 0) > (getattr(self.resources, key) or 1):
                raise error_at(("at_least", key), f"it cannot be more than resources.{key}.")
        return self


@dataclass
class PilotState:
    """What the ledger keeps of a pilot. Its workers and their directory are those of a set without jobs."""

    cluster: str
    name: str
    set_id: str | None = None
    """Of the set that new workers join."""
    min: int | None = None
    max: int | None = None
    """These two are from `pilots resize`, and beat clusters.yaml."""
    failing_since: float | None = None
    failed_worker: str | None = None
    paused_until: float | None = None
    pause_reason: str | None = None

    def resized(self, pilot: Pilot) -> Pilot:
        most = pilot.max if self.max is None else self.max
        return pilot.model_copy(update={"min": min(pilot.min if self.min is None else self.min, most), "max": most})
