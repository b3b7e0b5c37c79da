"""Collecting a set: its files, its verdicts, and `result.json` with its reports."""

import asyncio
from collections.abc import Mapping, Sequence

from airflow_hpc.benchmarks import reports
from airflow_hpc.benchmarks.judging import HISTORY_LENGTH
from airflow_hpc.engine import assess
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.harvest import Harvest, harvest
from airflow_hpc.engine.store import RESULT_FILE, ResultFolder, stored_result
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.job import Job, JobSet, Kind
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import Reason


async def collect(engine: Engine, set_id: str) -> RunResult:
    """Jobs that still live are cancelled first. A collected set gives what is stored.

    While its directory is there, a set with an invalid result is collected anew, in case a file was late.
    """
    ledger = engine.ledger
    await stop_set(engine, set_id, "their results are being collected")
    job_set, placements = ledger.sets.get(set_id), ledger.sets.placements([set_id])
    jobs, store = ledger.jobs.of_set(set_id), ResultFolder.of(job_set, engine.settings.results_url)
    may_improve = any(job.reason is Reason.INVALID_RESULT for job in jobs) and not any(p.removed_at for p in placements)
    if job_set.collected_at and not may_improve:
        return stored_result(ledger.sets.get(set_id))

    harvests: dict[str, Harvest] = {}
    try:
        for found in await asyncio.gather(*(harvest(engine, job_set, p, jobs, store) for p in placements if p.staged)):
            harvests |= found
    except ClusterError:
        if job_set.collected_at or not ledger.sets.get(set_id).collected_at:
            raise
    is_gone = any(files.is_gone for files in harvests.values())
    if ledger.sets.get(set_id).collected_at and (is_gone or not job_set.collected_at):
        # Another process has collected it meanwhile, or what we were copying has been removed.
        return stored_result(ledger.sets.get(set_id))
    return await asyncio.to_thread(_conclude, engine, job_set, jobs, harvests, store)


def _conclude(
    engine: Engine, job_set: JobSet, jobs: Sequence[Job], harvests: Mapping[str, Harvest], store: ResultFolder
) -> RunResult:
    ledger, nothing = engine.ledger, Harvest(store)
    validated = [assess.validate(job_set, j, harvests.get(j.id, nothing)) for j in jobs if j.kind is not Kind.WORKER]
    ledger.jobs.reclassify([decision for decision, _ in validated if decision.changes], engine.actor)
    results = [assess.job_result(d.job, harvests.get(d.job.id, nothing), reading) for d, reading in validated]

    history = ledger.samples.history(job_set.experiment, HISTORY_LENGTH) if job_set.handling.metrics else []
    history = [sample for sample in history if sample.set_id != job_set.id]
    samples = assess.judge_metrics(job_set, results, {d.job.id: reading for d, reading in validated}, history)
    run = assess.run_result(job_set, results, store.url_of(RESULT_FILE))

    store.write_text("points.csv", reports.points_csv(run))
    store.write_text("junit.xml", reports.junit_xml(run))
    store.write_text("summary.md", reports.markdown_summary(run))
    store.write_text("report.html", reports.html_report(run, [*history, *samples]))
    store.write_text(RESULT_FILE, run.model_dump_json(indent=1) + "\n")
    if job_set.handling.metrics:
        ledger.samples.replace(job_set.id, samples)
    ledger.sets.update(job_set.id, result_url=store.url, result_state=run.state, collected_at=ledger.now())
    ledger.events.add(job_set.id, jobs[0].cluster, f"collected into {store.url}", engine.actor)
    return run
