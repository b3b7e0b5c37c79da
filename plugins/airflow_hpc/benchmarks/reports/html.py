"""One page that needs no other file."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from airflow_hpc.benchmarks.plots import trend_svg
from airflow_hpc.benchmarks.reports.items import items_table
from airflow_hpc.benchmarks.reports.summary import PointMetric, headline, job_name, outcome, point_metrics, web_link
from airflow_hpc.benchmarks.wording import number, point_name, printable
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.samples import Sample
from airflow_hpc.model.states import State
from airflow_hpc.model.units import format_duration

MAX_ROWS = 200
MAX_PLOTS = 24


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("airflow_hpc.benchmarks.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": number,
        "job_name": job_name,
        "outcome": outcome,
        "duration": format_duration,
    }
    return environment.get_template("report.html.j2")


def _trends(found: Sequence[PointMetric], history: Sequence[Sample]) -> list[tuple[PointMetric, list[Sample]]]:
    by_point: dict[tuple[str, str], list[Sample]] = {}
    for sample in history:
        by_point.setdefault((point_name(sample.cluster, sample.params), sample.metric), []).append(sample)
    return [(metric, runs) for metric in found if (runs := by_point.get((metric.point, metric.metric)))]


def html_report(result: RunResult, history: Sequence[Sample]) -> str:
    """`history` includes this run's samples. Those of other clusters and sweep points are not drawn."""
    found = point_metrics(result)
    trends = _trends(found, history)
    item_titles, item_rows = items_table(result.ranges)
    page = _template().render(
        result=result,
        headline=headline(result, found),
        link=web_link(result),
        item_titles=item_titles,
        item_rows=item_rows,
        metrics=found,
        plots=[(metric, trend_svg(runs)) for metric, runs in trends[:MAX_PLOTS]],
        plots_left_out=max(len(trends) - MAX_PLOTS, 0),
        jobs=sorted(result.jobs, key=lambda job: (job.state is State.SUCCEEDED, job.passed)),
        max_rows=MAX_ROWS,
    )
    return printable(page)
