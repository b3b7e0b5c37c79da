"""Results and histories for the tests of reports."""

from airflow_hpc.model.result import JobResult, MetricResult, RunResult, Verdict
from airflow_hpc.model.samples import Sample

DAY = 86400
START = 1_790_000_000


def judged(value=100.0, verdict="ok"):
    return MetricResult(value=value, unit="MB/s", verdict=verdict, better="higher", baseline=100, low=95, high=105)


def job(threads=1, **changes):
    usual = {"id": f"j{threads}", "cluster": "local", "state": "succeeded", "params": {"THREADS": threads}}
    return JobResult(**usual | {"metrics": {"triad": judged()}} | changes)


def failed_job(threads=2, **changes):
    return job(threads, **{"state": "failed", "reason": "exit_code", "exit_code": 3, "metrics": {}} | changes)


def run(*jobs, state="succeeded", **changes):
    return RunResult(**{"experiment": "stream", "run_id": "r1", "state": state, "jobs": jobs} | changes)


def sample(day=0, value=100.0, verdict="ok", **changes):
    usual = {
        "experiment": "stream",
        "cluster": "local",
        "params": {"THREADS": 1},
        "metric": "triad",
        "run_id": f"r{day}",
        "set_id": f"s{day}",
        "at": START + day * DAY,
        "unit": "MB/s",
        "baseline": 100,
        "low": 95,
        "high": 105,
    }
    return Sample(value=value, verdict=Verdict(verdict), **usual | changes)
