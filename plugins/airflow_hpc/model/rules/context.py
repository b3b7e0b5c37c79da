"""What a rule is given, beside a job and the evidence about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.job_set import Variant
from airflow_hpc.model.run_policy import RunPolicy


class SchedulerTraits(Protocol):
    """All that the rules know of a scheduler."""

    enforces_walltime: bool
    """Otherwise the wrapper does, and also takes the orders to cancel, suspend and resume."""
    shows_suspension: bool
    """Otherwise a job that we have stopped still reads as running."""
    forgets_at_once: bool
    """Its status never shows a job as ended."""

    def id_key(self, batch_id: str) -> str:
        """The same for every way to write one id."""


@dataclass(frozen=True)
class RuleContext:
    cluster: Cluster
    scheduler: SchedulerTraits
    policy: RunPolicy
    now: float
    clock: float
    deadlines_apply: bool = True
    """Not to another installation's jobs, nor outside the regular polls."""
    variants: Sequence[Variant] = ()
