"""What every report says about a run."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from airflow_hpc.benchmarks.wording import number, point_name, quantity
from airflow_hpc.model.result import JobResult, MetricResult, RunResult, Verdict
from airflow_hpc.model.states import State

_WORST_FIRST = [Verdict.REGRESSED, Verdict.MISSING, Verdict.IMPROVED, Verdict.NO_BASELINE, Verdict.OK]


@dataclass(frozen=True)
class Finding:
    """One metric at one sweep point: the median of its repeats, and the worst of their verdicts."""

    point: str
    metric: str
    judged: MetricResult

    @property
    def value(self) -> str:
        return quantity(self.judged.value, self.judged.unit)

    @property
    def change(self) -> str:
        value, baseline = self.judged.value, self.judged.baseline
        return f"{(value - baseline) / abs(baseline):+.1%}" if value is not None and baseline else ""

    @property
    def band(self) -> str:
        return "" if self.judged.low is None else f"{number(self.judged.low)} to {number(self.judged.high)}"

    @property
    def sentence(self) -> str:
        if self.judged.verdict is Verdict.MISSING:
            return f"{self.metric} is missing" + (" in some repeats" if self.value else "")
        against = f", baseline {number(self.judged.baseline)}, ok from {self.band}" if self.band else ""
        change = f" ({self.change})" if self.change else ""
        return f"{self.metric} {self.judged.verdict}: {self.value}{change}{against}"


def findings(result: RunResult) -> list[Finding]:
    """The worst come first, so that a report which is cut short still shows them."""
    repeats: dict[tuple[str, str], list[MetricResult]] = {}
    for job in result.jobs:
        for name, judged in job.metrics.items():
            repeats.setdefault((point_name(job.cluster, job.params), name), []).append(judged)
    found = []
    for (point, name), judged_repeats in repeats.items():
        values = [judged.value for judged in judged_repeats if judged.value is not None]
        worst = min(judged_repeats, key=lambda judged: _WORST_FIRST.index(judged.verdict))
        found.append(Finding(point, name, worst.model_copy(update={"value": median(values) if values else None})))
    return sorted(found, key=lambda finding: _WORST_FIRST.index(finding.judged.verdict))


def job_name(job: JobResult) -> str:
    """The same from run to run, so that a CI system can follow the job."""
    return point_name(job.cluster, job.params) + (f" (repeat {job.repeat})" if job.repeat else "")


def outcome(job: JobResult) -> str:
    reason = job.reason and (f"exit code {job.exit_code}" if job.reason == "exit_code" else job.reason)
    return f"{job.state}: {reason}" if reason else job.state


def headline(result: RunResult, found: list[Finding]) -> str:
    succeeded = sum(job.state is State.SUCCEEDED for job in result.jobs)
    text = f"{succeeded:,} of {len(result.jobs):,} job{'' if len(result.jobs) == 1 else 's'} succeeded."
    if result.state == "succeeded" and not all(job.passed for job in result.jobs):
        text += " The experiment tolerates the failures."
    verdicts = Counter(finding.judged.verdict for finding in found)
    counts = ", ".join(f"{count:,} {verdict.replace('_', ' ')}" for verdict, count in verdicts.items())
    return f"{text} Metrics: {counts}." if found else text


def web_link(result: RunResult) -> str | None:
    return result.url if result.url and result.url.startswith(("http://", "https://")) else None
