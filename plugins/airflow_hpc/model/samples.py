"""The history of a metric."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from airflow_hpc.model.base import Scalar
from airflow_hpc.model.result import Verdict


@dataclass(frozen=True, slots=True)
class Sample:
    """One metric at one sweep point in one run."""

    experiment: str
    cluster: str
    params: Mapping[str, Scalar]
    metric: str
    run_id: str
    set_id: str
    at: float  # Seconds since the epoch.
    value: float | None  # The median of the repeats.
    unit: str | None
    verdict: Verdict
    baseline: float | None = None
    low: float | None = None
    high: float | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    accepted: bool = False  # A new level starts here.
    facts: Mapping[str, Any] = field(default_factory=dict)  # What the point ran with.
