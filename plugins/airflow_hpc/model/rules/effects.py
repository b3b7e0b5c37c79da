"""What a rule may want done on the cluster. `engine.cycle.act` is the one place that does it."""

from dataclasses import dataclass

from airflow_hpc.model.states import Action


@dataclass(frozen=True, slots=True)
class Fence:
    """Take the attempt's claim, so that it can never start, and then decide again."""

    token: str


@dataclass(frozen=True, slots=True)
class FenceRestart:
    """Take the claim of the attempt that another launch would start. If that has begun, the decision is dropped."""

    token: str


@dataclass(frozen=True, slots=True)
class CancelStray:
    """For a batch job that has the attempt's token, and lost the claim."""

    batch_id: str


@dataclass(frozen=True, slots=True)
class TellWrapper:
    """For an attempt whose wrapper does what a scheduler would."""

    set_id: str
    token: str
    action: Action


@dataclass(frozen=True, slots=True)
class TellScheduler:
    batch_id: str
    action: Action
    force: bool = False


Order = TellWrapper | TellScheduler
Effect = Fence | FenceRestart | CancelStray | Order
"""The fences come before the decision is recorded, and the others only if it was."""
