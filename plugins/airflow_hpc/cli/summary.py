"""A run's result, for a person."""

from collections import Counter

from airflow_hpc.benchmarks.reports.items import items_sentence, items_table
from airflow_hpc.benchmarks.reports.summary import regressions, steps_sentence
from airflow_hpc.benchmarks.wording import assignments, quantity
from airflow_hpc.cli.output import print_table
from airflow_hpc.model.result import JobResult, RunResult, Verdict
from airflow_hpc.model.units import format_duration

_MOST_ROWS = 30
_MOST_REGRESSIONS = 5


def print_summary(result: RunResult) -> None:
    shown = sorted(result.jobs, key=lambda job: job.passed)[:_MOST_ROWS]
    print()
    header = ["Job", *["Step"] * bool(result.steps), "Params", "State", "Time", "Metrics"]
    print_table(header, map(_row, shown))
    if result.steps:
        print(f"\n{steps_sentence(result)}")
    if result.ranges:
        header, rows = items_table(result.ranges)
        print()
        print_table(header, rows[:_MOST_ROWS])
        print(items_sentence(result.ranges))
    regressed = regressions(result)
    for line in [*result.advice, *regressions_shown(result)]:
        print(line)
    counts = ", ".join(f"{count} {state}" for state, count in Counter(job.state for job in result.jobs).items())
    if regressed and result.state == "failed":
        counts += f", and {len(regressed)} metric(s) regressed"
    if missing := sum(one.verdict is Verdict.MISSING for job in result.jobs for one in job.metrics.values()):
        counts += f", and {missing} value(s) are missing"
    print(f"\n{result.experiment} {result.state}: {counts or 'no jobs'}.\nRun: {result.run_id}\nResults: {result.url}")


def regressions_shown(result: RunResult) -> list[str]:
    return regressions(result)[:_MOST_REGRESSIONS]


def _row(job: JobResult) -> list[object]:
    metrics = (f"{name} {quantity(m.value, m.unit)} ({m.verdict})" for name, m in job.metrics.items())
    walltime = job.usage.walltime_s
    return [
        job.id,
        *filter(None, [job.step]),
        assignments(job.params),
        f"{job.state} ({job.reason})" if job.reason else job.state,
        None if walltime is None else format_duration(walltime),
        ", ".join(metrics),
    ]
