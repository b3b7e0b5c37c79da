"""From ended jobs and their files to a run's result: checks, metrics and verdicts."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from airflow_hpc.benchmarks.judging import HISTORY_LENGTH, judge, unit_of
from airflow_hpc.benchmarks.measurement import Measurement
from airflow_hpc.benchmarks.reading import Reading, read_job
from airflow_hpc.benchmarks.regressions import explain
from airflow_hpc.engine.results import sharing
from airflow_hpc.engine.results.gather import JobFiles
from airflow_hpc.engine.results.masked_reading import read_with_secrets
from airflow_hpc.ledger.samples import point_key
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import JobSet, Provenance
from airflow_hpc.model.provenance import Facts, facts_of, with_labels
from airflow_hpc.model.ranges import coverage_of
from airflow_hpc.model.result import JobResult, RunResult, Verdict
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.validity import judge_result
from airflow_hpc.model.samples import Sample
from airflow_hpc.model.states import State

# One set for all results, of which a run may have 100,000.
_EVERY_KEY = set(JobResult.model_fields)


def validate(job_set: JobSet, job: Job, files: JobFiles) -> tuple[Decision, Reading]:
    """For a job that has exited well."""
    checks, metrics = job_set.policy.checks, job_set.policy.metrics
    reading = Reading()
    if checks or metrics:
        reading = (
            read_with_secrets(checks, metrics, files, files.masks) if files.masks else read_job(checks, metrics, files)
        )
    problems = [*files.missing, *reading.problems]
    return judge_result(job, problems), Reading() if problems else reading


def job_result(job: Job, attempt: Attempt, files: JobFiles, reading: Reading, provenance: Provenance) -> JobResult:
    """`attempt` has the figures of all its segments."""
    store = files.store
    failure = [job.detail] if job.state is not State.SUCCEEDED and job.detail else []
    copied: dict[str, Any] = {
        **{name: getattr(job, name) for name in ("id", "cluster", "batch_id", "state", "reason", "exit_code")},
        **{name: getattr(job, name) for name in ("params", "repeat")},
        **{name: getattr(attempt, name) for name in ("queue", "account")},
        **{name: sharing.moment(getattr(attempt, name)) for name in ("submitted_at", "started_at", "ended_at")},
        **{name: store.url_of(files.logs[name]) if name in files.logs else None for name in ("stdout", "stderr")},
    }
    return JobResult.model_construct(
        _EVERY_KEY,
        **copied,
        attempts=attempt.number,
        hosts=attempt.hosts or [],
        usage=sharing.usage(attempt),
        outputs={name: store.url_of(stored) for name, stored in files.outputs.items()} or sharing.EMPTY_DICT,
        remote_outputs=files.remote_outputs or sharing.EMPTY_DICT,
        checksums=sharing.checksums(files.checksums),
        problems=[*failure, *files.notes, *reading.notes] or sharing.EMPTY_LIST,
        metrics={},
        offspring=sharing.EMPTY_LIST,
        step=None,
        provenance=provenance,
        segments=(job.segment or 0) + 1,
    )


def judge_metrics(
    job_set: JobSet,
    results: Sequence[JobResult],
    readings: Mapping[str, Reading],
    history: Sequence[Sample],
    own_sets: Collection[str],
    kept: Sequence[JobResult] = (),
    behind: Facts | None = None,
) -> list[Sample]:
    """Fills in each valid job's metrics. Returns the run's samples, one for each point and metric.

    A regression tells only of `own_sets`, since its readers may have no right to the runs of another DAG.
    `kept` jobs are from an earlier run that this one finishes. They count among their point's repeats.
    `behind` are the facts of the steps that it has read from.
    """
    baselines = _baselines(job_set, history)
    repeats: dict[tuple[str, str], list[JobResult]] = defaultdict(list)
    for result in results:
        if result.state is State.SUCCEEDED and job_set.policy.metrics:
            repeats[result.cluster, point_key(result.point)].append(result)
    samples, of_series, kept_repeats = [], defaultdict(list), defaultdict(list)
    for job in kept:
        kept_repeats[job.cluster, point_key(job.point)].append(job.metrics)
    for sample in (sample for sample in history if sample.set_id in own_sets):
        of_series[sample.cluster, point_key(sample.params), sample.metric].append(sample)
    for (cluster, point), jobs in repeats.items():
        # The point's own params never change within its history.
        facts = {name: fact for name, fact in facts_of(jobs).items() if not name.startswith("params.")}
        facts |= behind or {}
        for name, metric in job_set.policy.metrics.items():
            measured = [readings[job.id].values.get(name, Measurement(None)) for job in jobs]
            measured += [Measurement(own[name].value) for own in kept_repeats[cluster, point] if name in own]
            series = jobs[0].series_of(name)
            unit = unit_of(metric, measured)
            good = [one for one in baselines[cluster, point, series] if not (unit and one.unit) or one.unit == unit]
            earlier = [one.value for one in good[-HISTORY_LENGTH:] if one.value is not None]
            judged = judge(metric, measured, cluster, jobs[0].params, earlier, bool(good and good[0].accepted))
            if regressed := [outcome for outcome in judged if outcome.verdict is Verdict.REGRESSED]:
                has_reference = metric.reference_for(cluster, jobs[0].params) is not None
                baseline = "its reference" if has_reference else f"the median of {len(earlier)} good runs"
                before = [sample for sample in of_series[cluster, point, series] if sample.at <= job_set.created_at]
                # Accepting a run does not move a reference.
                before = [replace(sample, accepted=False) for sample in before] if has_reference else before
                regression = explain(with_labels(facts, job_set.labels), before, baseline)
                for outcome in regressed:
                    outcome.regression = regression
            for job, outcome in zip(jobs, judged, strict=False):
                job.metrics[name] = outcome
            values = [outcome.value for outcome in judged if outcome.value is not None]
            shared = next((outcome for outcome in judged if outcome.value is not None), judged[0])
            samples.append(
                Sample(
                    *(job_set.experiment, cluster, jobs[0].point, series),
                    *(job_set.owner.run_id, job_set.id, job_set.created_at),
                    value=statistics.median(values) if values else None,
                    labels=job_set.labels,
                    facts=facts,
                    **shared.model_dump(include={"unit", "verdict", "baseline", "low", "high"}),
                )
            )
    return samples


def _baselines(job_set: JobSet, history: Sequence[Sample]) -> dict[tuple[str, str, str], list[Sample]]:
    """The good samples of each series since its last accepted level."""
    series: dict[tuple[str, str, str], list[Sample]] = defaultdict(list)
    for sample in history:
        if sample.value is not None and sample.set_id != job_set.id:
            key = (sample.cluster, point_key(sample.params), sample.metric)
            if sample.accepted:
                series[key] = [sample]
            elif sample.verdict is not Verdict.REGRESSED:
                series[key].append(sample)
    return series


def run_result(job_set: JobSet, results: list[JobResult], url: str) -> RunResult:
    unsuccessful = [result for result in results if result.state is not State.SUCCEEDED]
    metrics_hold = not any(metric.verdict.fails for result in results for metric in result.metrics.values())
    must_pass, ranges = job_set.step.must_pass if job_set.step else [], job_set.policy.ranges
    is_tolerated = job_set.tolerates(len(unsuccessful)) and all(results[position].passed for position in must_pass)
    run = RunResult(
        experiment=job_set.experiment,
        run_id=job_set.owner.run_id,
        state="failed",
        jobs=results,
        labels=job_set.labels,
        url=url,
        ranges=coverage_of(results, ranges.items, job_set.step.name if job_set.step else None) if ranges else [],
    )
    if metrics_hold and is_tolerated:
        run.state = "succeeded"
    elif metrics_hold and all(result.state is State.CANCELLED for result in unsuccessful):
        run.state = "cancelled"
    return run
