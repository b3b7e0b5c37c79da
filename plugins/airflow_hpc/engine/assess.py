"""From ended jobs and their files to a run's result: checks, metrics and verdicts."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from airflow_hpc.benchmarks.judging import HISTORY_LENGTH, judge
from airflow_hpc.benchmarks.measurement import Measurement
from airflow_hpc.benchmarks.reading import Reading, read_job
from airflow_hpc.engine.harvest import Harvest
from airflow_hpc.ledger.samples import point_key
from airflow_hpc.model.job import Job, JobSet
from airflow_hpc.model.result import JobResult, RunResult, Usage, Verdict
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.samples import Sample
from airflow_hpc.model.states import Reason, State


def validate(job_set: JobSet, job: Job, files: Harvest) -> tuple[Decision, Reading]:
    """A job that exited 0 has failed all the same if an output is missing or a check does not hold."""
    decision, handling = Decision(job, job.state_clock), job_set.handling
    if job.state is not State.SUCCEEDED and job.reason is not Reason.INVALID_RESULT:
        return decision, Reading()
    reading = read_job(handling.checks, handling.metrics, files) if handling.checks or handling.metrics else Reading()
    if problems := "; ".join([*files.missing, *reading.problems]):
        decision.move(State.FAILED, problems)
        decision.job.reason, decision.job.detail = Reason.INVALID_RESULT, problems
        return decision, Reading()
    if job.reason:
        decision.move(State.SUCCEEDED, "collected again, and valid")
        decision.job.reason = None
    return decision, reading


def job_result(job: Job, files: Harvest, reading: Reading) -> JobResult:
    store = files.store
    failure = [job.detail] if job.state is not State.SUCCEEDED and job.detail else []
    return JobResult(
        **{name: getattr(job, name) for name in ("id", "cluster", "batch_id", "state", "reason", "exit_code")},
        **{name: getattr(job, name) for name in ("params", "repeat", "queue", "account")},
        **{name: _moment(getattr(job, name)) for name in ("submitted_at", "started_at", "ended_at")},
        **{name: store.url_of(files.logs[name]) for name in ("stdout", "stderr") if name in files.logs},
        attempts=job.attempt,
        hosts=job.hosts or [],
        usage=Usage(**{name: getattr(job, name) for name in Usage.model_fields}),
        outputs={name: store.url_of(stored) for name, stored in files.outputs.items()},
        remote_outputs=files.remote_outputs,
        checksums=files.checksums,
        problems=[*failure, *files.notes, *reading.notes],
        metrics={},
    )


def _moment(epoch: float | None) -> datetime | None:
    # Whole seconds, as the cluster has them, so that a job does not seem to start before it was submitted.
    return None if epoch is None else datetime.fromtimestamp(int(epoch), UTC)


def judge_metrics(
    job_set: JobSet, results: Sequence[JobResult], readings: Mapping[str, Reading], history: Sequence[Sample]
) -> list[Sample]:
    """Fills in each valid job's metrics. Returns the run's samples, one for each point and metric."""
    baselines = _baselines(job_set, history)
    repeats: dict[tuple[str, str], list[JobResult]] = defaultdict(list)
    for result in results:
        if result.state is State.SUCCEEDED and job_set.handling.metrics:
            repeats[result.cluster, point_key(result.params)].append(result)
    samples = []
    for (cluster, point), jobs in repeats.items():
        for name, metric in job_set.handling.metrics.items():
            measured = [readings[job.id].values.get(name, Measurement(None)) for job in jobs]
            judged = judge(metric, measured, cluster, jobs[0].params, baselines[cluster, point, name][-HISTORY_LENGTH:])
            for job, outcome in zip(jobs, judged, strict=True):
                job.metrics[name] = outcome
            values = [outcome.value for outcome in judged if outcome.value is not None]
            shared = next((outcome for outcome in judged if outcome.value is not None), judged[0])
            samples.append(
                Sample(
                    *(job_set.experiment, cluster, jobs[0].params, name),
                    *(job_set.owner.run_id, job_set.id, job_set.created_at),
                    value=statistics.median(values) if values else None,
                    labels=job_set.labels,
                    **shared.model_dump(include={"unit", "verdict", "baseline", "low", "high"}),
                )
            )
    return samples


def _baselines(job_set: JobSet, history: Sequence[Sample]) -> dict[tuple[str, str, str], list[float]]:
    """The good values of each series since its last accepted level."""
    series: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for sample in history:
        if sample.value is not None and sample.set_id != job_set.id:
            key = (sample.cluster, point_key(sample.params), sample.metric)
            if sample.accepted:
                series[key] = [sample.value]
            elif sample.verdict is not Verdict.REGRESSED:
                series[key].append(sample.value)
    return series


def run_result(job_set: JobSet, results: list[JobResult], url: str) -> RunResult:
    unsuccessful = [result for result in results if result.state is not State.SUCCEEDED]
    metrics_hold = not any(metric.verdict.fails for result in results for metric in result.metrics.values())
    run = RunResult(
        experiment=job_set.experiment,
        run_id=job_set.owner.run_id,
        state="failed",
        jobs=results,
        labels=job_set.labels,
        url=url,
    )
    if metrics_hold and job_set.handling.tolerates(len(unsuccessful), len(results)):
        run.state = "succeeded"
    elif metrics_hold and all(result.state is State.CANCELLED for result in unsuccessful):
        run.state = "cancelled"
    return run
