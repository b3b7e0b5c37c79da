"""Collecting a set: its files, its verdicts, and `result.json` with its reports."""

import asyncio
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter
from typing import cast

from airflow_hpc.benchmarks import reports
from airflow_hpc.benchmarks.judging import HISTORY_LENGTH
from airflow_hpc.benchmarks.reading import Reading
from airflow_hpc.benchmarks.reports.summary import regressions
from airflow_hpc.engine.aside import marking
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.results import assess, sharing
from airflow_hpc.engine.results.gather import JobFiles, Patience, gather_files
from airflow_hpc.engine.results.offspring import describe, list_users
from airflow_hpc.engine.results.provenance import provenance_of
from airflow_hpc.engine.results.steps import facts_behind, kept_jobs
from airflow_hpc.engine.results.store import RESULT_FILE, ResultFolder, stored_result
from airflow_hpc.ledger.unreadable import need_readable
from airflow_hpc.model.aside import Step
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.identity import Offspring
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import JobSet, Placement, Provenance
from airflow_hpc.model.result import JobResult, RunResult, Verdict
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.right_size import Peak
from airflow_hpc.model.rules.validity import has_exited_well
from airflow_hpc.model.states import Reason, State
from airflow_hpc.model.tokens import TOKEN_LENGTH

_MOST_ADVICE = 6
_MOST_REGRESSIONS_TOLD = 5
_NONE: Provenance = {}

log = logging.getLogger(__name__)


async def collect(engine: Engine, set_id: str) -> RunResult:
    """Jobs that still live are cancelled first. A collected set gives what is stored.

    While its directory is there, a set with an invalid result is collected anew, in case a file was late.
    """
    ledger = engine.ledger
    await stop_set(engine, set_id, "their results are being collected")
    job_set = ledger.sets.get(set_id)
    async with marking(engine, set_id, Step.COLLECTING):
        return await _collect(engine, job_set)


@dataclass
class _Assessed:
    """What is kept of a set's jobs, which are read a part at a time."""

    results: list[JobResult] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)
    verdicts: list[Decision] = field(default_factory=list)
    peaks: dict[tuple[str, int], Peak] = field(default_factory=dict)
    """By cluster and variant."""


async def _collect(engine: Engine, job_set: JobSet) -> RunResult:
    ledger, set_id = engine.ledger, job_set.id
    placements, store = ledger.sets.placements([set_id]), ResultFolder.of(job_set, engine.settings.results_url)
    if job_set.collected_at and (any(place.removed_at for place in placements) or not _has_invalid(engine, set_id)):
        return stored_result(ledger.sets.get(set_id))
    # By a stand-in, outputs would go uncollected, and then be removed with the directory.
    need_readable([job_set, *placements])
    for placement in placements:
        # One that was not staged may be out of reach. What it has goes with its directory.
        with suppress(*[] if placement.staged else [ClusterError]):
            if placement.mask_key and placement.directory:
                await engine.backend(placement.cluster).remove_secrets(placement.directory)
    offspring = [one for placement in placements if placement.used_at for one in await _offspring_in(engine, placement)]
    assessed, patience = _Assessed(), Patience()
    for jobs in ledger.jobs.in_parts(job_set):
        need_readable(jobs)
        sharing.share_within(jobs)
        files_by_job: dict[str, JobFiles] = {}
        provenance: dict[str, Provenance] = {}
        try:
            for placement in placements:
                provenance |= await provenance_of(engine, placement, jobs, job_set.step) if placement.staged else {}
            for found in await asyncio.gather(
                *(gather_files(engine, job_set, p, jobs, store, patience) for p in placements if p.staged)
            ):
                files_by_job |= found
        except ClusterError:
            if job_set.collected_at or not ledger.sets.get(set_id).collected_at:
                raise
        is_gone = any(files.is_gone for files in files_by_job.values())
        if ledger.sets.get(set_id).collected_at and (is_gone or not job_set.collected_at):
            # Another process has collected it meanwhile, or what we were copying has been removed.
            return stored_result(ledger.sets.get(set_id))
        files = [files_by_job.get(job.id) or JobFiles(store) for job in jobs]
        attempts = ledger.jobs.over_segments(jobs).values()
        await asyncio.to_thread(
            _assess, job_set, zip(jobs, attempts, files, strict=True), provenance, offspring, assessed
        )
        _note_peaks(jobs, placements, assessed.peaks)
    return await asyncio.to_thread(_conclude, engine, job_set, assessed, store)


def _note_peaks(jobs: Iterable[Job], placements: Sequence[Placement], peaks: dict[tuple[str, int], Peak]) -> None:
    variants = {placement.cluster: placement.variants for placement in placements}
    for job in jobs:
        if job.state is State.SUCCEEDED:
            key = (job.cluster, job.variant)
            peaks[key] = peaks.get(key) or Peak(variants[job.cluster][job.variant])
            peaks[key].add(job.attempt)


def _has_invalid(engine: Engine, set_id: str) -> bool:
    return any(job.reason is Reason.INVALID_RESULT for job in engine.ledger.jobs.of_set(set_id, [State.FAILED]))


async def _offspring_in(engine: Engine, placement: Placement) -> list[Offspring]:
    with suppress(ClusterError):  # The scheduler may be away while the files are in reach.
        if found := (await list_users(engine, placement.cluster, [placement])).get(placement.set_id):
            log.warning("The run has offspring: %s.", describe(found))
            return found
    return []


def _assess(
    job_set: JobSet,
    jobs: Iterable[tuple[Job, Attempt, JobFiles]],
    provenance: Mapping[str, Provenance],
    offspring: Sequence[Offspring],
    into: _Assessed,
) -> None:
    for job, attempt, files in jobs:
        verdict, reading = assess.validate(job_set, job, files) if has_exited_well(job) else (None, Reading())
        if verdict and verdict.changes:
            into.verdicts.append(verdict)
        if job_set.policy.metrics:
            into.readings[job.id] = reading
        judged = cast(Job, verdict.after) if verdict else job
        result = assess.job_result(judged, attempt, files, reading, provenance.get(job.id, _NONE))
        result.step = job_set.step.name if job_set.step else None
        if own := [one for one in offspring if one.token in (None, (job.folder or "")[:TOKEN_LENGTH])]:
            result.offspring = [one.batch_id for one in own]
            result.problems = [*result.problems, describe(own)]
        into.results.append(result)


def _conclude(engine: Engine, job_set: JobSet, assessed: _Assessed, store: ResultFolder) -> RunResult:
    ledger, results, readings = engine.ledger, assessed.results, assessed.readings
    ledger.record(assessed.verdicts, engine.actor)
    history = ledger.samples.history(job_set.experiment, HISTORY_LENGTH) if job_set.policy.metrics else []
    history = [sample for sample in history if sample.set_id != job_set.id]
    earlier, whose = (
        ledger.sets.with_ids(list({s.set_id for s in history})),
        attrgetter("owner.installation", "owner.dag_id"),
    )
    own_sets = {set_id for set_id, one in earlier.items() if whose(one) == whose(job_set)}
    kept = kept_jobs(ledger, job_set) if job_set.policy.metrics and results else []
    behind = facts_behind(ledger, job_set) if job_set.policy.metrics and results else {}
    samples = assess.judge_metrics(job_set, results, readings, history, own_sets, kept, behind)
    run = assess.run_result(job_set, results, store.url_of(RESULT_FILE))
    # What a job that failed would have used is not known, and a last segment is as short as it happens to be.
    is_telling = run.state == "succeeded" and all(result.state is State.SUCCEEDED for result in results)
    remarks = (line for peak in assessed.peaks.values() for line in peak.remarks(not job_set.policy.checkpoint))
    run.advice = list(islice(remarks, _MOST_ADVICE)) if is_telling else []

    store.write_text("points.csv", reports.points_csv(run))
    store.write_parts("junit.xml", reports.junit_parts(run))
    store.write_text("summary.md", reports.markdown_summary(run))
    store.write_text("report.html", reports.html_report(run, [*history, *samples]))
    store.write_parts(RESULT_FILE, run.json_parts())
    if job_set.policy.metrics:
        ledger.samples.replace(job_set.id, samples)
    ledger.sets.update(
        job_set.id, result_url=store.url, result_state=run.state, collected_at=ledger.now(), advice=run.advice
    )
    cluster = results[0].cluster if results else ledger.sets.placements([job_set.id])[0].cluster
    ledger.events.add(job_set.id, cluster, f"collected into {store.url}", engine.actor)
    for line in regressions(run)[:_MOST_REGRESSIONS_TOLD] if job_set.policy.metrics else ():
        log.warning("%s", line)
        # As a finding, it reaches the reaper's notifier.
        ledger.events.add(job_set.id, cluster, f"{job_set.experiment}: {line}", engine.actor, Verdict.REGRESSED)
    return run
