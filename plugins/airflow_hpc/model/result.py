"""`result.json`: what a run leaves in the results store. Keys may be added, never changed."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from airflow_hpc.model.base import Scalar
from airflow_hpc.model.states import Reason, State


class Verdict(StrEnum):
    OK = "ok"
    IMPROVED = "improved"
    REGRESSED = "regressed"
    MISSING = "missing"
    NO_BASELINE = "no_baseline"

    @property
    def fails(self) -> bool:
        return self in (Verdict.REGRESSED, Verdict.MISSING)


class MetricResult(BaseModel):
    value: float | None
    unit: str | None
    verdict: Verdict
    better: Literal["higher", "lower"] | None = None
    baseline: float | None = None
    low: float | None = None
    high: float | None = None


class Usage(BaseModel):
    walltime_s: int | None = None
    cpu_s: int | None = None
    memory_bytes: int | None = None
    virtual_memory_bytes: int | None = None


class JobResult(BaseModel):
    id: str
    cluster: str
    batch_id: str | None = None
    state: State
    reason: Reason | None = None
    exit_code: int | None = None
    attempts: int = 1
    params: dict[str, Scalar] = {}
    queue: str | None = None
    account: str | None = None
    hosts: list[str] = []
    submitted_at: datetime | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    usage: Usage = Usage()
    stdout: str | None = None
    stderr: str | None = None
    outputs: dict[str, str] = {}
    metrics: dict[str, MetricResult] = {}
    repeat: int = 0
    remote_outputs: dict[str, str] = {}
    checksums: dict[str, str] = {}
    problems: list[str] = []

    @property
    def passed(self) -> bool:
        return self.state is State.SUCCEEDED and not any(m.verdict.fails for m in self.metrics.values())


class RunResult(BaseModel):
    format: Literal[1] = 1
    experiment: str
    run_id: str
    state: Literal["succeeded", "failed", "cancelled"]
    jobs: list[JobResult]
    labels: dict[str, str] = {}
    url: str | None = None

    def faults(self) -> list[str]:
        """A line for each job that did not succeed, and each metric that does not hold."""
        lines = []
        for job in self.jobs:
            if job.state is not State.SUCCEEDED:
                lines.append(f"Job {job.id} {job.state} ({job.reason}): {'; '.join(job.problems)}")
            for name, metric in job.metrics.items():
                if metric.verdict is Verdict.MISSING:
                    lines.append(f"Job {job.id}: {'; '.join(job.problems) or name + ' is missing'}")
                elif metric.verdict is Verdict.REGRESSED:
                    lines.append(f"Job {job.id}: {name} regressed to {metric.value:g}, from {metric.baseline:g}")
        return lines
