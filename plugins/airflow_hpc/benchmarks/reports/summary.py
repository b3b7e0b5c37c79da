"""What every report says about a run."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from airflow_hpc.benchmarks.regressions import sentences
from airflow_hpc.benchmarks.reports.items import items_sentence
from airflow_hpc.benchmarks.wording import number, point_name, quantity
from airflow_hpc.model.result import JobResult, MetricResult, RunResult, Verdict
from airflow_hpc.model.states import State

_WORST_FIRST = [Verdict.REGRESSED, Verdict.MISSING, Verdict.IMPROVED, Verdict.NO_BASELINE, Verdict.OK]


@dataclass(frozen=True)
class PointMetric:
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
    def explanation(self) -> str:
        return sentences(self.judged.regression) if self.judged.regression else ""

    @property
    def sentence(self) -> str:
        if self.judged.verdict is Verdict.MISSING:
            return f"{self.metric} is missing" + (" in some repeats" if self.value else "")
        regression = self.judged.regression
        which = f" ({regression.baseline})" if regression else ""
        against = f", baseline {number(self.judged.baseline)}{which}, ok from {self.band}" if self.band else ""
        change = f" ({self.change})" if self.change else ""
        why = f". {self.explanation}" if regression else ""
        return f"{self.metric} {self.judged.verdict}: {self.value}{change}{against}{why}"


def of_repeats(repeats: list[MetricResult]) -> MetricResult:
    values = [judged.value for judged in repeats if judged.value is not None]
    worst = min(repeats, key=lambda judged: _WORST_FIRST.index(judged.verdict))
    return worst.model_copy(update={"value": median(values) if values else None})


def point_metrics(result: RunResult) -> list[PointMetric]:
    """The worst come first, so that a report which is cut short still shows them."""
    repeats: dict[tuple[str, str], list[MetricResult]] = {}
    for job in result.jobs:
        for name, judged in job.metrics.items():
            repeats.setdefault((point_name(job.cluster, job.point), job.series_of(name)), []).append(judged)
    found = [PointMetric(point, name, of_repeats(judged)) for (point, name), judged in repeats.items()]
    return sorted(found, key=lambda metric: _WORST_FIRST.index(metric.judged.verdict))


def regressed_metrics(result: RunResult) -> list[PointMetric]:
    return [one for one in point_metrics(result) if one.judged.verdict is Verdict.REGRESSED]


def regressions(result: RunResult) -> list[str]:
    return [f"On {one.point}, {one.sentence}" for one in regressed_metrics(result)]


def faults(result: RunResult) -> list[str]:
    """A line for each step and job that did not succeed, and each metric that does not hold."""
    unfinished = {name: step.state for name, step in result.steps.items() if step.state != "succeeded"}
    lines = [f"Step {name}: {state.replace('_', ' ')}." for name, state in unfinished.items()]
    for job in result.jobs:
        if job.state is not State.SUCCEEDED:
            lines.append(f"Job {job.id} {job.state} ({job.reason}): {'; '.join(job.problems)}")
        for name in (name for name, metric in job.metrics.items() if metric.verdict is Verdict.MISSING):
            lines.append(f"Job {job.id}: {'; '.join(job.problems) or name + ' is missing'}")
    return lines + regressions(result)


def job_name(job: JobResult) -> str:
    """The same from run to run, so that a CI system can follow the job."""
    name = point_name(job.cluster, job.point) + (f" (repeat {job.repeat})" if job.repeat else "")
    return f"{job.step}: {name}" if job.step else name


def outcome(job: JobResult) -> str:
    reason = job.reason and (f"exit code {job.exit_code}" if job.reason == "exit_code" else job.reason)
    return f"{job.state}: {reason}" if reason else job.state


def steps_sentence(result: RunResult) -> str:
    states = (f"{name} {step.state.replace('_', ' ')}" for name, step in result.steps.items())
    return f"Steps: {', '.join(states)}."


def headline(result: RunResult, found: list[PointMetric]) -> str:
    succeeded = sum(job.state is State.SUCCEEDED for job in result.jobs)
    text = f"{succeeded:,} of {len(result.jobs):,} job{'' if len(result.jobs) == 1 else 's'} succeeded."
    if result.state == "succeeded" and not all(job.passed for job in result.jobs):
        text += " The experiment tolerates the failures."
    if result.steps:
        text += f" {steps_sentence(result)}"
    if result.ranges:
        text += f" {items_sentence(result.ranges)}"
    verdicts = Counter(metric.judged.verdict for metric in found)
    counts = ", ".join(f"{count:,} {verdict.replace('_', ' ')}" for verdict, count in verdicts.items())
    return f"{text} Metrics: {counts}." if found else text


def web_link(result: RunResult) -> str | None:
    return result.url if result.url and result.url.startswith(("http://", "https://")) else None
