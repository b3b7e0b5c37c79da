"""A run's result, for a person."""

from collections import Counter

from airflow_hpc.benchmarks.wording import assignments, quantity
from airflow_hpc.cli.output import print_table
from airflow_hpc.model.result import JobResult, RunResult
from airflow_hpc.model.units import format_duration

_MOST_ROWS = 30


def print_summary(result: RunResult) -> None:
    shown = sorted(result.jobs, key=lambda job: job.passed)[:_MOST_ROWS]
    print()
    print_table(["Job", "Params", "State", "Time", "Metrics"], map(_row, shown))
    counts = ", ".join(f"{count} {state}" for state, count in Counter(job.state for job in result.jobs).items())
    print(f"\n{result.experiment} {result.state}: {counts}.\nRun: {result.run_id}\nResults: {result.url}")


def _row(job: JobResult) -> list[object]:
    metrics = (f"{name} {quantity(m.value, m.unit)} ({m.verdict})" for name, m in job.metrics.items())
    walltime = job.usage.walltime_s
    return [
        job.id,
        assignments(job.params),
        f"{job.state} ({job.reason})" if job.reason else job.state,
        None if walltime is None else format_duration(walltime),
        ", ".join(metrics),
    ]
