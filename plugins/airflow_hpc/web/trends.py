"""The trends of an experiment's metrics."""

from collections import defaultdict
from dataclasses import dataclass, field

from fastapi import HTTPException

from airflow_hpc.benchmarks.plots import MAX_RUNS, trend_svg
from airflow_hpc.benchmarks.wording import assignments
from airflow_hpc.ledger.browse import Browse, Filter
from airflow_hpc.model.samples import Sample
from airflow_hpc.web.access import Visitor

_MOST_METRICS = 12
_MOST_POINTS = 30


@dataclass
class Trend:
    metric: str
    svg: str
    clusters: list[str]
    latest: dict[str, dict[str, Sample]]
    """By sweep point and cluster."""
    points_left_out: int


@dataclass
class Trends:
    experiments: list[str]
    experiment: str = ""
    metrics: list[str] = field(default_factory=list)
    shown: list[Trend] = field(default_factory=list)


def trends(visitor: Visitor, experiment: str, metric: str) -> Trends:
    browse, readable = Browse(visitor.ledger.database), Filter(visitor.installation, visitor.readable.dag_ids)
    visible = browse.measured_sets(readable)
    if experiment and experiment not in visible:
        raise HTTPException(404, f"There are no metrics of {experiment!r} that you may see.")
    if not visible:
        return Trends([])
    experiment, by_metric = experiment or browse.last_measured(readable) or min(visible), defaultdict(list)
    for sample in visitor.ledger.samples.history(experiment, MAX_RUNS):
        if sample.set_id in visible[experiment]:
            by_metric[sample.metric].append(sample)
    newest = max((samples[-1].at for samples in by_metric.values()), default=0)
    failing = {s.metric for own in by_metric.values() for s in own if s.at == newest and s.verdict.fails}
    worst_first = sorted(by_metric, key=lambda name: (name not in failing, name))
    names = [metric] if metric in by_metric else worst_first[:_MOST_METRICS]
    return Trends(sorted(visible), experiment, sorted(by_metric), [_trend(name, by_metric[name]) for name in names])


def _trend(metric: str, samples: list[Sample]) -> Trend:
    latest: dict[str, dict[str, Sample]] = defaultdict(dict)
    first = samples[0].params
    differing = {name for s in samples for name in (*s.params, *first) if s.params.get(name) != first.get(name)}
    for sample in samples:
        point = {name: sample.params[name] for name in sorted(differing) if name in sample.params}
        latest[assignments(point)][sample.cluster] = sample
    newest = sorted(latest, key=lambda point: -max(sample.at for sample in latest[point].values()))
    shown = {point: latest[point] for point in newest[:_MOST_POINTS]}
    clusters = sorted({sample.cluster for sample in samples})
    return Trend(metric, trend_svg(samples), clusters, shown, len(latest) - len(shown))
