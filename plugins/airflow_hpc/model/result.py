"""`result.json`: what a run leaves in the results store. Keys may be added, never changed."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel

from airflow_hpc.model.base import Scalar
from airflow_hpc.model.ranges import Coverage
from airflow_hpc.model.states import Reason, State

REPORTS = ("result.json", "junit.xml", "summary.md", "points.csv", "report.html")


class Verdict(StrEnum):
    OK = "ok"
    IMPROVED = "improved"
    REGRESSED = "regressed"
    MISSING = "missing"
    NO_BASELINE = "no_baseline"

    @property
    def fails(self) -> bool:
        return self in (Verdict.REGRESSED, Verdict.MISSING)


class Change(BaseModel):
    what: str
    a: Any
    b: Any


class Regression(BaseModel):
    baseline: str
    """What it is, in words."""
    runs: int
    """How many in a row have regressed, this one included."""
    last_good_run: str | None = None
    last_good_set: str | None = None
    changed: list[Change] | None = None
    """Since that run. `None` where one of the two has no provenance."""


class MetricResult(BaseModel):
    value: float | None
    unit: str | None
    verdict: Verdict
    better: Literal["higher", "lower"] | None = None
    baseline: float | None = None
    low: float | None = None
    high: float | None = None
    regression: Regression | None = None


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
    offspring: list[str] = []
    segments: int = 1
    step: str | None = None
    provenance: dict[str, Any] = {}

    @property
    def point(self) -> dict[str, Scalar]:
        """The params that name its history. Those that only choose the commit do not, or no commit had a baseline."""
        source, history = self.provenance.get("source") or {}, self.provenance.get("history") or {}
        of_refs, more = [*source.get("params", ()), *history.get("without", ())], history.get("with", {})
        if not (of_refs or more):
            return self.params
        return {**{name: value for name, value in self.params.items() if name not in of_refs}, **more}

    @property
    def setting(self) -> dict[str, Scalar]:
        """Jobs with the same one are repeats. No param can be named `cluster`."""
        return {**self.params, "cluster": self.cluster}

    def series_of(self, metric: str) -> str:
        """Its name in the history, where two steps may have one of the same name."""
        return f"{self.step}.{metric}" if self.step else metric

    @property
    def passed(self) -> bool:
        return self.state is State.SUCCEEDED and not any(m.verdict.fails for m in self.metrics.values())


class StepResult(BaseModel):
    state: Literal["succeeded", "failed", "cancelled", "not_run", "not_collected"]
    set_id: str | None = None
    url: str | None = None
    """Of its own `result.json`."""
    earlier_set_ids: list[str] = []
    """Those of the runs that it goes on from, the latest first. They have the files of the jobs that passed there."""


class RunResult(BaseModel):
    format: Literal[1] = 1
    experiment: str
    run_id: str
    state: Literal["succeeded", "failed", "cancelled"]
    jobs: list[JobResult]
    labels: dict[str, str] = {}
    url: str | None = None
    ranges: list[Coverage] = []
    advice: list[str] = []
    steps: dict[str, StepResult] = {}

    def model_dump_json(self, **options: Any) -> str:
        """These keys are there only where they apply."""
        options.setdefault("exclude", {key for key in ("ranges", "advice", "steps") if not getattr(self, key)})
        return super().model_dump_json(**options)

    def json_parts(self) -> Iterator[str]:
        """The text of the file, a job at a time."""
        head, key, tail = self.model_copy(update={"jobs": []}).model_dump_json(indent=1).partition('\n "jobs": [')
        yield head + key
        for position, job in enumerate(self.jobs):
            yield "," * bool(position) + f"\n{job.model_dump_json(indent=1)}".replace("\n", "\n  ")
        yield f"\n {tail}\n"
