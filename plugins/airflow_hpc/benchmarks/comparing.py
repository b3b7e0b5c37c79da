"""Two runs side by side: their metrics, and what else differs."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import median, variance
from typing import Literal

from pydantic import BaseModel

from airflow_hpc.benchmarks.judging import HISTORY_TOLERANCE
from airflow_hpc.benchmarks.wording import assignments
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.provenance import changes, facts_of, has_provenance, with_labels
from airflow_hpc.model.result import Change, MetricResult, RunResult

_STANDARD_ERRORS = 3
_WORST_FIRST = ("worse", "changed", "better", "unmatched", "same")


class MetricChange(BaseModel):
    metric: str
    params: dict[str, Scalar]
    """Those that tell the points of a sweep apart, and `cluster` where a run has had several."""
    unit: str | None
    a: float | None
    b: float | None
    change_percent: float | None = None
    noise_percent: float | None = None
    exceeds_noise: bool | None = None
    verdict: Literal["worse", "changed", "better", "unmatched", "same"] = "unmatched"


class Comparison(BaseModel):
    experiment: str
    a: str
    b: str
    metrics: list[MetricChange]
    changed: list[Change]
    notes: list[str]


def compare(a: RunResult, b: RunResult, tolerances: Mapping[str, float]) -> Comparison:
    """`tolerances` are those that the experiment gives, by series."""
    facts = [with_labels(facts_of(run.jobs), run.labels) for run in (a, b)]
    swept = _swept(a) | _swept(b)
    ours, theirs = _points(a, swept), _points(b, swept)
    metrics = [
        _change(name, dict(point), ours.get(key, []), theirs.get(key, []), tolerances.get(name))
        for key in {**ours, **theirs}
        for name, point in [key]
    ]
    metrics.sort(key=lambda one: _WORST_FIRST.index(one.verdict))
    notes = [
        f"The run {run.run_id} has no provenance, so only params, labels, clusters and hosts are compared."
        for run, own in zip((a, b), facts, strict=True)
        if not has_provenance(own)
    ]
    changed = _changes_by_step(a, b) if a.steps and b.steps else changes(*facts)
    return Comparison(experiment=b.experiment, a=a.run_id, b=b.run_id, metrics=metrics, changed=changed, notes=notes)


def _changes_by_step(a: RunResult, b: RunResult) -> list[Change]:
    """Pooled, one step's new value would hide among those of the others. What holds for all is told once."""
    steps = [name for name in b.steps if all(any(job.step == name for job in run.jobs) for run in (a, b))]
    found = {
        name: changes(*(facts_of(job for job in run.jobs if job.step == name) for run in (a, b))) for name in steps
    }
    common = [change for own in list(found.values())[:1] for change in own if all(change in o for o in found.values())]
    of_steps = [
        change.model_copy(update={"what": f"{name}.{change.what}"})
        for name, own in found.items()
        for change in own
        if change not in common
    ]
    return [*common, *changes(with_labels({}, a.labels), with_labels({}, b.labels)), *of_steps]


def _swept(run: RunResult) -> set[tuple[str | None, str]]:
    """With their step. A param that is the same in all of a run's jobs is a setting of that run, and names no point."""
    values = defaultdict(set)
    for job in run.jobs:
        for name, value in job.setting.items():
            values[job.step, name].add(value)
    return {key for key, own in values.items() if len(own) > 1}


def _points(
    run: RunResult, swept: Collection[tuple[str | None, str]]
) -> dict[tuple[str, tuple[tuple[str, Scalar], ...]], list[MetricResult]]:
    repeats = defaultdict(list)
    for job in run.jobs:
        point = tuple(sorted((name, value) for name, value in job.setting.items() if (job.step, name) in swept))
        for name, judged in job.metrics.items():
            repeats[job.series_of(name), point].append(judged)
    return repeats


def _change(
    name: str, point: dict[str, Scalar], a: Sequence[MetricResult], b: Sequence[MetricResult], tolerance: float | None
) -> MetricChange:
    values = [[one.value for one in repeats if one.value is not None] for repeats in (a, b)]
    before, after = (median(own) if own else None for own in values)
    units = {one.unit for one in (*a, *b) if one.unit and one.value is not None}
    found = MetricChange(metric=name, params=point, unit=" and ".join(sorted(units)) or None, a=before, b=after)
    if before is None or after is None or len(units) > 1:
        return found
    noise = max(abs(before) * _usual_spread([*b, *a], tolerance), _STANDARD_ERRORS * _standard_error(values))
    found.exceeds_noise = abs(after - before) > noise
    if before and math.isfinite(percent := 100 * (after - before) / abs(before)):
        found.change_percent = percent
        found.noise_percent = 100 * noise / abs(before) if math.isfinite(noise / abs(before) * 100) else None
    better = next((one.better for one in (*b, *a) if one.better), None)
    direction: Literal["better", "worse"] = "better" if (after > before) == (better == "higher") else "worse"
    found.verdict = "same" if not found.exceeds_noise else direction if better else "changed"
    return found


def _usual_spread(judged: Sequence[MetricResult], tolerance: float | None) -> float:
    """As a share. A run's expected range has the metric's tolerance in it, and the noise of its history."""
    for one in judged:
        if one.baseline and one.high is not None:
            return (one.high - one.baseline) / abs(one.baseline)
    return HISTORY_TOLERANCE if tolerance is None else tolerance


def _standard_error(values: Sequence[Sequence[float]]) -> float:
    try:
        return math.sqrt(sum(variance(own) / len(own) for own in values if len(own) > 1))
    except OverflowError:
        return math.inf


def metric_cells(one: MetricChange) -> tuple[str, str, str]:
    """Its point, its change, and how that stands to the noise."""
    change = "" if one.change_percent is None else f"{one.change_percent:+.1f}%"
    noise = "the noise" if one.noise_percent is None else f"the noise of {one.noise_percent:.1f}%"
    words = {"unmatched": "cannot be compared", "same": f"within {noise}"}
    return assignments(one.params), change, words.get(one.verdict, f"{one.verdict}, beyond {noise}")
