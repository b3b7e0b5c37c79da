"""Whether a metric has regressed, against its reference or its history."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import median

from airflow_hpc.benchmarks.measurement import Measurement
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.measures import Better, Metric
from airflow_hpc.model.result import MetricResult, Verdict

HISTORY_LENGTH = 30
MIN_HISTORY = 3
REFERENCE_TOLERANCE = 0.05
# Between what 2% noise reaches and what a 10% slowdown leaves. `benchmarks/detection.py` measures both.
HISTORY_TOLERANCE = 0.056
SHORTEST_HISTORY_TOLERANCE = 0.06
_DEVIATIONS = 3


def judge(
    metric: Metric,
    measurement_of_each_repeat: Sequence[Measurement],
    cluster: str,
    params: Mapping[str, Scalar],
    history: Sequence[float],
    is_accepted: bool = False,
) -> list[MetricResult]:
    """One result for each repeat. Those with a value share the verdict on their median.

    `history` holds the medians of earlier good runs since the last accepted level, oldest first.
    An accepted level is a baseline at once.
    """
    repeats = measurement_of_each_repeat
    values = [each.value if each.value is not None and math.isfinite(each.value) else None for each in repeats]
    present = [value for value in values if value is not None]
    unit = unit_of(metric, repeats)
    better = metric.better or next((each.better for each in repeats if each.better), None)
    verdict, baseline, low, high = Verdict.NO_BASELINE, None, None, None
    if expected := _expected(metric, cluster, params, history, is_accepted):
        baseline, margin = expected
        low, high = baseline - margin, baseline + margin
        if present:
            verdict = _verdict(median(present), low, high, better)
    return [
        MetricResult(
            value=value,
            unit=unit,
            verdict=Verdict.MISSING if value is None else verdict,
            better=better,
            baseline=baseline,
            low=low,
            high=high,
        )
        for value in values
    ]


def unit_of(metric: Metric, repeats: Sequence[Measurement]) -> str | None:
    return next((each.unit for each in repeats if each.unit), metric.unit)


def _expected(
    metric: Metric, cluster: str, params: Mapping[str, Scalar], history: Sequence[float], is_accepted: bool
) -> tuple[float, float] | None:
    """The baseline, and how far from it a value is still ok."""
    reference = metric.reference_for(cluster, params)
    if reference is not None:
        return reference, abs(reference) * (REFERENCE_TOLERANCE if metric.tolerance is None else metric.tolerance)
    recent = [value for value in history if math.isfinite(value)][-HISTORY_LENGTH:]
    if len(recent) < (1 if is_accepted else MIN_HISTORY):
        return None
    baseline = median(recent)
    default = HISTORY_TOLERANCE if len(recent) > MIN_HISTORY else SHORTEST_HISTORY_TOLERANCE
    margin = abs(baseline) * (default if metric.tolerance is None else metric.tolerance)
    if len(recent) < MIN_HISTORY:
        return baseline, margin
    noise_margin = _DEVIATIONS * _noise(_without_a_freak(recent, margin), margin)
    # A few runs can look noisy by chance, and widening the band for that would hide real slowdowns.
    chance = 1 + 2.2 / math.sqrt(len(recent) - 1)
    return baseline, noise_margin if noise_margin > margin * chance else margin


def _without_a_freak(values: Sequence[float], margin: float) -> Sequence[float]:
    """One freak run makes two large steps, and among a few those would be the usual ones."""
    middle = median(values)
    furthest = max(range(len(values)), key=lambda position: abs(values[position] - middle))
    rest = [*values[:furthest], *values[furthest + 1 :]]
    # Two values are often close by chance, so it takes more to tell a freak from the noise beside them.
    least = max(3 * (max(rest) - min(rest)), margin * (4 if len(rest) == 2 else 1))
    return rest if abs(values[furthest] - middle) > least else values


def _noise(values: Sequence[float], margin: float) -> float:
    """The standard deviation, from the steps between runs, so that a drift or a new level is not noise."""
    steps = [abs(later - earlier) for earlier, later in pairwise(values)]
    outlying = max(5 * median(steps), margin)
    usual = [step for step in steps if step <= outlying]
    return math.hypot(*usual) / math.sqrt(2 * len(usual))


def _verdict(value: float, low: float, high: float, better: Better | None) -> Verdict:
    if low <= value <= high or any(math.isclose(value, edge, rel_tol=1e-14) for edge in (low, high)):
        return Verdict.OK
    return Verdict.IMPROVED if better == ("higher" if value > high else "lower") else Verdict.REGRESSED
