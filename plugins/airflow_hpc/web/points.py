"""A collected set's figures on its page: the table of points, the plot, and what has regressed."""

from dataclasses import dataclass
from typing import Annotated, Any, get_args

from fastapi import Depends, Query

from airflow_hpc.benchmarks import sweeps
from airflow_hpc.benchmarks.reports.summary import PointMetric, regressed_metrics
from airflow_hpc.benchmarks.sweeps import Point, View
from airflow_hpc.model.result import RunResult

ROWS = 100
_MOST_REGRESSIONS = 5


@dataclass
class PointsView:
    """What the address asks for. A name that this run does not have is passed over."""

    x: str = ""
    y: str = ""
    show: str = ""
    sort: str = ""
    """A column's key, with a `-` before it for the largest first."""
    first: Annotated[int, Query(ge=0)] = 0

    def of(self, result: RunResult) -> dict[str, Any] | None:
        points = sweeps.points_of(result.jobs)
        if not points:
            return None
        params = list(points[0].params)
        metrics = list(dict.fromkeys(name for point in points for name in point.metrics))
        metrics.sort(key=lambda name: name == sweeps.WALLTIME)
        numeric = (name for name in params if all(sweeps.as_number(p.params[name]) is not None for p in points))
        x = self.x if self.x in params else next(numeric, params[0] if params else "")
        y = self.y if self.y in metrics else next(iter(metrics), "")
        view: View = next((one for one in get_args(View) if one == self.show), "value")
        why_not = sweeps.why_no_scaling(points, x, y) if x and y and view != "value" else None
        figures = sweeps.scaling(points, x, y) if x and y and view != "value" and not why_not else {}
        rows = self._sorted([(point, figures.get(id(point), {})) for point in points])
        return {
            "params": params,
            "metrics": metrics,
            "views": list(get_args(View)),
            "x": x,
            "y": y,
            "show": view,
            "units": {name: metric.unit for point in points for name, metric in point.metrics.items() if metric.unit},
            "svg": sweeps.sweep_svg(points, x, y, view) if x and y and not why_not else "",
            "why_not": why_not,
            "has_scaling": bool(figures),
            "rows": rows[self.first : self.first + ROWS],
            "sort": self.sort,
            "first": self.first,
            "count": len(rows),
            "step": ROWS,
        }

    def _sorted(self, rows: list[tuple[Point, dict[str, float]]]) -> list[tuple[Point, dict[str, float]]]:
        """Those without a value come last, either way."""
        kind, _, name = self.sort.removeprefix("-").partition(".")

        def key(row: tuple[Point, dict[str, float]]) -> tuple[float, str] | None:
            point, figures = row
            if kind == "param" and name in point.params:
                return sweeps.as_number(point.params[name]) or 0, str(point.params[name])
            metric = point.metrics.get(name) if kind == "metric" else None
            value = point.failures if kind == "state" else metric.value if metric else figures.get(kind)
            return None if value is None else (value, "")

        known = sorted(filter(key, rows), key=lambda row: key(row) or (0, ""), reverse=self.sort.startswith("-"))
        return known + [row for row in rows if key(row) is None]


PointsViewDep = Annotated[PointsView, Depends()]


def worst_regressions(result: RunResult) -> list[PointMetric]:
    return regressed_metrics(result)[:_MOST_REGRESSIONS]
