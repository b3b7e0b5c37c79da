"""A sweep's points with their metrics, and how a metric goes with a param."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, Literal

import leather  # type: ignore[import-untyped]

from airflow_hpc.benchmarks.plots import COLOURS, chart_for, drawable, page_ready
from airflow_hpc.benchmarks.reports.summary import of_repeats
from airflow_hpc.benchmarks.wording import assignments, number
from airflow_hpc.model.base import Scalar, as_text
from airflow_hpc.model.params import parse_number
from airflow_hpc.model.result import JobResult, MetricResult, Verdict
from airflow_hpc.model.states import State

View = Literal["value", "speed-up", "efficiency"]
WALLTIME = "walltime"
_MOST_TICKS = 12
_TIME_UNITS = ("s", "ms", "us", "ns", "sec", "seconds", "min", "h")


@dataclass(frozen=True)
class Point:
    params: dict[str, Scalar]
    """Those that vary."""
    jobs: list[JobResult]
    """Its repeats."""
    metrics: dict[str, MetricResult]

    @property
    def failures(self) -> int:
        return sum(job.state is not State.SUCCEEDED for job in self.jobs)


def points_of(jobs: Sequence[JobResult]) -> list[Point]:
    """Each also has its jobs' walltime, unless a metric has that name."""
    settings = [job.setting for job in jobs]
    varying = [name for name in (settings[0] if jobs else ()) if len({one.get(name) for one in settings}) > 1]
    repeats = defaultdict(list)
    for job, setting in zip(jobs, settings, strict=True):
        repeats[tuple(setting.get(name, "") for name in varying)].append(job)
    return [Point(dict(zip(varying, key, strict=True)), own, _metrics(own)) for key, own in repeats.items()]


def _metrics(jobs: Sequence[JobResult]) -> dict[str, MetricResult]:
    by_name = defaultdict(list)
    for job in jobs:
        for name, judged in job.metrics.items():
            by_name[name].append(judged)
    metrics = {name: of_repeats(judged) for name, judged in by_name.items()}
    times = [time for job in jobs if job.state is State.SUCCEEDED and (time := job.usage.walltime_s) is not None]
    if times and WALLTIME not in metrics:
        metrics[WALLTIME] = MetricResult(value=median(times), unit="s", verdict=Verdict.NO_BASELINE, better="lower")
    return metrics


def as_number(value: Scalar) -> float | None:
    found = None if isinstance(value, bool) else parse_number(value) if isinstance(value, str) else value
    return float(found) if found is not None and abs(found) < 1e300 else None


def _lines(points: Sequence[Point], x: str, y: str) -> dict[str, list[tuple[Point, MetricResult]]]:
    """One for each combination of the other params. One that goes with `x`, as ranks with nodes, makes no lines."""
    lines = defaultdict(list)
    others = [
        name
        for name in (points[0].params if points else ())
        if name == "cluster" != x or not _goes_with(points, name, x)
    ]
    for point in points:
        if (metric := point.metrics.get(y)) and drawable(metric.value):
            lines[assignments({name: point.params[name] for name in others})].append((point, metric))
    return lines


def _goes_with(points: Sequence[Point], name: str, x: str) -> bool:
    """One that changes only now and then along `x` makes another problem, unless it sizes the job, as nodes do."""
    pairs = {(point.params[x], point.params[name]) for point in points}
    sizes, values = (len(set(side)) for side in zip(*pairs, strict=True))
    asked = [(point.params[name], point.jobs[0].provenance.get("resources", {})) for point in points]
    is_a_resource = any(
        all(value == own.get(key) for value, own in asked) for key in ("nodes", "cpus", "ranks", "gpus")
    )
    return sizes == len(pairs) and (values in (1, sizes) or is_a_resource)


def why_no_scaling(points: Sequence[Point], x: str, y: str) -> str | None:
    if not all((as_number(point.params[x]) or 0) > 0 for point in points):
        return f"Speed-up needs a param whose values are numbers above 0, and {x} is none."
    measured = [metric for point in points if (metric := point.metrics.get(y))]
    if not any(metric.better or metric.unit in _TIME_UNITS for metric in measured):
        return f"Speed-up needs to know whether {y} is a time or a rate. Give the metric `better`."
    if not any(line[1:] for line in _lines(points, x, y).values()):
        return f"Speed-up needs two points with a value of {y} that differ in {x} alone."
    return None


def scaling(points: Sequence[Point], x: str, y: str) -> dict[int, dict[str, float]]:
    """By the `id` of each point: its speed-up and efficiency, against the smallest `x` of its line."""
    found = {}
    for line in (line for line in _lines(points, x, y).values() if line[1:]):
        sizes = [(as_number(p.params[x]) or 0, m.value or 0, m.better == "higher", p) for p, m in line]
        least, first, *_ = min(sizes, key=lambda size: size[0])
        for size, value, is_a_rate, point in (size for size in sizes if size[1] > 0 and first > 0):
            speed_up = value / first if is_a_rate else first / value
            found[id(point)] = {
                "speed-up": speed_up,
                "efficiency": 100 * speed_up * least / size,
                "ideal": size / least,
            }
    return found


class _Places(leather.Scale):  # type: ignore[misc]
    """Numbers lie in proportion, or by their logarithm where they span a factor of 16. Text lies evenly."""

    def __init__(self, values: Sequence[Scalar]) -> None:
        numbers = {value: found for value in values if (found := as_number(value)) is not None}
        places = numbers if len(numbers) == len(values) else {value: float(n) for n, value in enumerate(values)}
        self.is_logarithmic = places is numbers and 0 < 16 * min(places.values()) <= max(places.values())
        self.places = {value: math.log2(at) for value, at in places.items()} if self.is_logarithmic else places
        self._first, self._last = min(self.places.values()), max(self.places.values())
        self._labels = {at: str(as_text(value))[:14] for value, at in self.places.items()}

    def contains(self, value: float) -> bool:
        return True

    def project(self, value: float, start: float, end: float) -> float:
        share = (value - self._first) / (self._last - self._first) if self._last > self._first else 0.5
        return round(start + (end - start) * (0.04 + 0.9 * share), 1)

    def ticks(self) -> list[float]:
        chosen: list[float] = []
        for at in sorted(self._labels):
            chosen += [at] if not chosen or at - chosen[-1] >= (self._last - self._first) / _MOST_TICKS else []
        return chosen

    def format_tick(self, value: float, index: int, count: int) -> str:
        return self._labels.get(value, number(value))


def sweep_svg(points: Sequence[Point], x: str, y: str, view: View) -> str:
    """Empty where no point has a value."""
    every_line, figures = _lines(points, x, y), scaling(points, x, y) if view != "value" else {}
    shown = dict(list(every_line.items())[: len(COLOURS)])
    if not shown or (view != "value" and not figures):
        return ""
    scale = _Places(list(dict.fromkeys(point.params[x] for line in shown.values() for point, _ in line)))

    def data(line: list[tuple[Point, MetricResult]], figure: str) -> list[tuple[float, float]]:
        values = ((p, m.value if figure == "value" else figures.get(id(p), {}).get(figure)) for p, m in line)
        return sorted((scale.places[point.params[x]], value) for point, value in values if drawable(value))

    lines: list[tuple[str, Any, str]] = [
        (name[:60] or y, data(line, view), colour) for (name, line), colour in zip(shown.items(), COLOURS, strict=False)
    ]
    longest = max(shown.values(), key=len)
    ideal = [(at, value if view == "speed-up" else 100) for at, value in data(longest, "ideal")]
    chart, _, factor = chart_for([0, *(value for _, own, _ in [*lines, ("", ideal, "")] for _, value in own)])
    chart.set_x_scale(scale)
    if ideal:
        dashed = leather.Line("currentColor", width=1, stroke_dasharray="4 4")
        chart.add_series(leather.Series([(at, value / factor) for at, value in ideal], name="ideal"), dashed)
    for name, own, colour in (line for line in lines if line[1]):
        series = leather.Series([(at, value / factor) for at, value in own], name=name)
        chart.add_series(series, leather.Line(colour, width=1.5))
        chart.add_series(series, _Dots(colour))
    unit = next((metric.unit for _, metric in longest if metric.unit), None)
    what = {"value": f"{y} ({unit})" if unit else y, "speed-up": f"Speed-up of {y}"}.get(view, f"Efficiency of {y} (%)")
    caption = f"{what} against {x}{', on a logarithmic axis' * scale.is_logarithmic}"
    caption += f", {len(shown)} of {len(every_line):,} lines" if len(every_line) > len(shown) else ""
    return page_ready(chart, caption, caption)


class _Dots(leather.Dots):  # type: ignore[misc]
    def legend_to_svg(self, series: Any, palette: Any) -> list[Any]:
        """The line has its entry."""
        return []
