"""Trend plots, as SVG that needs no script and no style sheet.

Text and grid take the page's text colour, and the other colours read on light and on dark. A page may
set `--hpc-series-1` to `--hpc-series-6` and `--hpc-bad`.
"""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from statistics import median
from typing import Any, TypeGuard
from xml.etree.ElementTree import Element, SubElement, tostring

import leather  # type: ignore[import-untyped]

from airflow_hpc.benchmarks.regressions import LASTING_RUNS, facts_of_sample, streaks
from airflow_hpc.benchmarks.wording import assignments, changes_text, point_name, printable, quantity
from airflow_hpc.model.provenance import changes, kind_of
from airflow_hpc.model.result import Verdict
from airflow_hpc.model.samples import Sample

MAX_RUNS = 100
_USUAL_COLOURS = ("#3b82d6", "#1fa187", "#a371d6", "#c28a12", "#7d8b99", "#c9699f")
COLOURS = [f"var(--hpc-series-{number}, {colour})" for number, colour in enumerate(_USUAL_COLOURS, 1)]
_BAD = "var(--hpc-bad, #e5484d)"
_WIDTH, _HEIGHT = 720, 300
_MARGINS = 40  # Leather leaves 5% on each side, of which this much is taken back.
_DAY = 86400
_TICK_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
_LARGEST = 1e300


class _TimeScale(leather.Scale):  # type: ignore[misc]
    """Seconds, from the first run to the last. Leather's own scales round outwards, and waste the width."""

    def __init__(self, first: float, last: float) -> None:
        self._first, self._span = first, last - first
        least = self._span / 4
        self._step = next((step for step in _TICK_STEPS if step >= least), math.ceil(least / _DAY) * _DAY)

    def contains(self, value: float) -> bool:
        return True

    def project(self, value: float, start: float, end: float) -> float:
        share = (value - self._first) / self._span if self._span else 0.5
        return round(start + (end - start) * (0.04 + 0.9 * share), 1)

    def ticks(self) -> list[float]:
        start = math.ceil(self._first / self._step) * self._step
        return [*range(start, math.floor(self._first + self._span) + 1, self._step)] or [self._first]

    def format_tick(self, value: float, index: int, count: int) -> str:
        forms = ((60 * _DAY, "%Y-%m-%d"), (_DAY, "%b %d"), (60, "%b %d %H:%M"), (0, "%b %d %H:%M:%S"))
        form = next(form for least, form in forms if self._step >= least)
        return datetime.fromtimestamp(value, UTC).strftime(form)


class _Marks(leather.Shape):  # type: ignore[misc]
    """What Leather has no shape for: the band, and a mark with a tooltip for each run."""

    def __init__(self, runs: Sequence[Sample], colour: str, factor: float) -> None:
        self._runs, self._colour, self._factor = runs, colour, factor

    def validate_series(self, series: Any) -> None:
        """Any series will do: the marks come from the samples."""

    def legend_to_svg(self, series: Any, palette: Any) -> list[Any]:
        return []

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, *_: Any) -> Element:
        def y(value: float) -> float:
            return round(float(y_scale.project(value / self._factor, height, 0)), 1)

        group = Element("g")
        xs = [x_scale.project(run.at, 0, width) for run in self._runs]
        band = ""
        for index, (run, x) in enumerate(zip(self._runs, xs, strict=True)):
            if drawable(run.low) and drawable(run.high):
                left = (xs[index - 1] + x) / 2 if index else x - 8
                right = (xs[index + 1] + x) / 2 if index + 1 < len(xs) else x + 8
                band += f"M{left:.1f} {y(run.low)}H{right:.1f}V{y(run.high)}H{left:.1f}z"
        SubElement(group, "path", {"class": "band", "d": band, "fill": self._colour, "opacity": "0.16"})
        at_x = {id(run): x for run, x in zip(self._runs, xs, strict=True)}
        passing = set()
        for streak in streaks(self._runs):
            if len(streak) < LASTING_RUNS:
                passing |= (
                    {id(streak[0])} if any(r.value is not None and r.at > streak[0].at for r in self._runs) else set()
                )
            elif drawable(level := median(run.value or 0 for run in streak)):
                bar = {"class": "lasting", "d": f"M{at_x[id(streak[0])]} {y(level)}H{at_x[id(streak[-1])]}"}
                drawn = SubElement(group, "path", bar | {"stroke-width": "12"}, stroke=_BAD, opacity="0.25")
                SubElement(drawn, "title").text = f"A step that has lasted {len(streak)} runs"
        for earlier, later in pairwise(self._runs):
            _mark_changes(group, earlier, later, (at_x[id(earlier)] + at_x[id(later)]) / 2, height)
        for run, x in zip(self._runs, xs, strict=True):
            if run.accepted:
                rule = {"class": "accepted", "d": f"M{x} 0V{height}", "stroke-dasharray": "4 4"}
                SubElement(SubElement(group, "path", rule, stroke=self._colour), "title").text = "New level"
            at = f"translate({x} {y(run.value) if drawable(run.value) else height})"
            mark = SubElement(group, *self._mark(run), transform=at)
            if id(run) in passing:
                mark.attrib |= {"fill-opacity": "0", "stroke": _BAD, "stroke-width": "1.5"}
            SubElement(mark, "title").text = _tooltip(run) + "\nOne bad run: the next was good" * (id(run) in passing)
        return group

    def _mark(self, run: Sample) -> tuple[str, dict[str, str]]:
        if not drawable(run.value):
            return "path", {
                "class": "missing",
                "d": "M-4-4l8 8m0-8l-8 8",
                "stroke": _BAD,
                "stroke-width": "2",
            }
        if run.verdict is Verdict.REGRESSED:
            return "path", {"class": "regressed", "d": "M0-6l6 6l-6 6l-6-6z", "fill": _BAD}
        return "circle", {"class": run.verdict, "r": "3", "fill": self._colour}


def _mark_changes(group: Element, earlier: Sample, later: Sample, x: float, height: float) -> None:
    """A letter for each kind, in a row of its own, since the commit may change every night."""
    found = changes(facts_of_sample(earlier), facts_of_sample(later))
    for row, kind in enumerate(("commit", "software", "hardware")):
        if own := [change for change in found if kind_of(change) == kind]:
            mark = SubElement(group, "g", {"class": f"changed {kind}"})
            SubElement(mark, "title").text = f"Changed: {changes_text(own)}"
            if kind != "commit":
                rule = {"d": f"M{x:.1f} {11 * row + 12}V{height}", "stroke-dasharray": "1 3"}
                SubElement(mark, "path", rule, stroke="currentColor", opacity="0.5")
            SubElement(mark, "text", {"x": f"{x:.1f}", "y": str(11 * row + 9), "text-anchor": "middle"}).text = kind[0]


def drawable(value: float | None) -> TypeGuard[float]:
    return value is not None and abs(value) < _LARGEST


def _tooltip(run: Sample) -> str:
    when = datetime.fromtimestamp(run.at, UTC).strftime("%Y-%m-%d %H:%M UTC")
    figure = f"{quantity(run.value, run.unit)} {run.verdict}".strip()
    return f"{figure}\n{when}\n{run.run_id[:100]}\n{assignments(run.labels)[:200]}".strip()


def _lines(samples: Sequence[Sample]) -> list[list[Sample]]:
    """The latest runs of each cluster and sweep point. Those that ran last come first."""
    lines: dict[tuple[str, str], list[Sample]] = {}
    for sample in sorted(samples, key=lambda sample: sample.at):
        lines.setdefault((point_name(sample.cluster, sample.params), sample.metric), []).append(sample)
    return [runs[-MAX_RUNS:] for runs in sorted(lines.values(), key=lambda runs: -runs[-1].at)]


def _legend(run: Sample, others: Sequence[Sample]) -> str:
    """The cluster, and whatever else tells this line from the others."""
    differing = {k: v for k, v in run.params.items() if any(other.params.get(k) != v for other in others)}
    metric = run.metric if any(other.metric != run.metric for other in others) else ""
    return f"{metric} {point_name(run.cluster, differing)}".strip()[:60]


def chart_for(values: Sequence[float | None]) -> tuple[Any, float, float]:
    """A chart with its y axis, the lowest value on that, and what its values have to be divided by."""
    low, high = _value_range([value for value in values if drawable(value)] or [0])
    # Leather chooses its ticks with fixed-point numbers, so it is given values of a moderate size.
    factor = 10.0 ** math.floor(math.log10(high - low))

    def tick(value: Decimal, *_: int) -> str:
        return f"{float(value) * factor:,.10g}"

    chart = leather.Chart()
    chart.add_y_scale(low / factor - 0.01 * bool(low), high / factor + 0.01)
    chart.add_y_axis(tick_formatter=tick)
    return chart, low, factor


def _value_range(values: Sequence[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    if high - low > max(1e-6 * abs(high), 1 / _LARGEST):
        return low, high
    room = abs(high) * 0.05 if abs(high) > 1 / _LARGEST else 1
    return low - room, high + room


def trend_svg(samples: Sequence[Sample]) -> str:
    """One metric over time, with a line for each cluster and sweep point. Empty without samples.

    It shows the last 100 runs of the six lines that ran last, and says how many lines it left out.
    """
    every_line = _lines(samples)
    lines = sorted(every_line[: len(COLOURS)], key=lambda runs: point_name(runs[0].cluster, runs[0].params))
    if not lines:
        return ""
    shown, latest = [run for runs in lines for run in runs], [runs[-1] for runs in lines]
    chart, low, factor = chart_for([value for run in shown for value in (run.value, run.low, run.high)])
    chart.set_x_scale(_TimeScale(min(run.at for run in shown), max(run.at for run in shown)))
    for colour, runs in zip(COLOURS, lines, strict=False):
        points = [(run.at, run.value / factor) for run in runs if drawable(run.value)]
        series = leather.Series(points or [(runs[-1].at, low / factor)], name=_legend(runs[-1], latest))
        chart.add_series(series, leather.Line(colour, width=1.5))
        chart.add_series(series, _Marks(runs, colour, factor))

    unit = next((run.unit for run in latest if run.unit), None)
    caption = ", ".join(dict.fromkeys(run.metric for run in latest)) + (f" ({unit})" if unit else "")
    if len(every_line) > len(lines):
        caption += f", {len(lines)} of {len(every_line)} lines"
    return page_ready(chart, caption, f"Trend of {caption}")


def page_ready(chart: Any, caption: str, label: str) -> str:
    """Leather's theme is global to the process, so its colours and fonts are replaced here instead."""
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT - 22}", role="img")
    svg.attrib |= {"class": "hpc-trend", "aria-label": label, "font-size": "13"}
    SubElement(svg, "text", {"x": "4", "y": "15", "font-weight": "600"}).text = caption
    _background, plot = chart.to_svg_group(_WIDTH + _MARGINS, _HEIGHT)
    plot.set("transform", "translate(8 46)")
    svg.append(plot)
    for text in svg.iter("text"):
        text.set("fill", "currentColor")
        text.attrib.pop("font-family", None)
        text.attrib.pop("font-size", None)
    for rule in svg.iter("line"):
        rule.attrib |= {"stroke": "currentColor", "opacity": "0.13"}
    return printable(tostring(svg, encoding="unicode"))
