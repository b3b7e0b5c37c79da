"""A run's jobs, and a history, as CSV."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from airflow_hpc.model.result import JobResult, RunResult
from airflow_hpc.model.samples import Sample
from airflow_hpc.model.tables import csv_text

_JOB_COLUMNS = ("id", "cluster", "batch_id", "repeat", "state", "reason", "exit_code", "attempts")
_METRIC_COLUMNS = {"value": "", "unit": ".unit", "verdict": ".verdict"}
_SAMPLE_COLUMNS = (
    *("experiment", "cluster", "metric", "run_id"),
    *("value", "unit", "verdict", "baseline", "low", "high", "accepted"),
)


def _names(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group))


def _extend(header: list[str], kind: str, names: Iterable[str]) -> None:
    """A name that is taken gets its kind as a prefix: a param `state` becomes `param.state`."""
    header += [f"{kind}.{name}" if name in header else name for name in names]


def points_csv(result: RunResult) -> str:
    params = _names(job.params for job in result.jobs)
    metrics = _names(job.metrics for job in result.jobs)
    columns = [*_JOB_COLUMNS, *["step"] * any(job.step for job in result.jobs)]
    header = [*columns, "walltime_s", "problems"]
    _extend(header, "param", params)
    _extend(header, "metric", (name + suffix for name in metrics for suffix in _METRIC_COLUMNS.values()))

    def row(job: JobResult) -> list[object]:
        return [
            *(getattr(job, column) for column in columns),
            job.usage.walltime_s,
            "; ".join(job.problems),
            *map(job.params.get, params),
            *(getattr(job.metrics.get(name), part, None) for name in metrics for part in _METRIC_COLUMNS),
        ]

    return csv_text(header, map(row, result.jobs))


def history_csv(samples: Sequence[Sample]) -> str:
    params = _names(sample.params for sample in samples)
    labels = _names(sample.labels for sample in samples)
    header = ["at", *_SAMPLE_COLUMNS]
    _extend(header, "param", params)
    _extend(header, "label", labels)

    def row(sample: Sample) -> list[object]:
        return [
            datetime.fromtimestamp(sample.at, UTC).isoformat(timespec="seconds"),
            *(getattr(sample, column) for column in _SAMPLE_COLUMNS),
            *map(sample.params.get, params),
            *map(sample.labels.get, labels),
        ]

    return csv_text(header, map(row, samples))
