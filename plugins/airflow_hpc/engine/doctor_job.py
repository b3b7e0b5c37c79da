"""The doctor's trial job. It goes through the real engine, on a ledger of its own that is then thrown away."""

import asyncio
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from airflow_hpc.config.experiments import definition_from
from airflow_hpc.engine import submit
from airflow_hpc.engine.cleanup import remove_directory
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.cycle import run_cycle
from airflow_hpc.engine.doctor import LIST_MISSING_TOOLS, Finding, scheduler_behind
from airflow_hpc.engine.logs import read_log
from airflow_hpc.engine.plan import Point, make_plan
from airflow_hpc.engine.site import Question, Site
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.evidence import Phase
from airflow_hpc.model.job import Job, JobSet, Owner
from airflow_hpc.model.states import Reason, State
from airflow_hpc.model.units import format_duration

_TOPIC = "trial job"
_WALLTIME_S = 300
_SET_DEFAULTS = "Give the cluster what the site demands, such as `defaults: {queue: debug, account: abc}`."
_KEEP_HISTORY = {
    "pbspro": "qmgr -c 'set server job_history_enable = True'",
    "torque": "qmgr -c 'set server keep_completed = 600'",
    "slurm": "accounting (slurmdbd), so that sacct works",
}

Report = Callable[[Finding], None]


async def try_job(engine: Engine, name: str, timeout: float, report: Report) -> None:
    """Removes the job and its directory however it ends, also when it is cancelled."""
    cluster = engine.cluster(name)
    if cluster.status == "draining" or getattr(engine.ledger.leases.states().get(name), "drained", False):
        report(Finding(_TOPIC, "warning", "skipped: the cluster is draining.", "Run this again once it is online."))
        return
    with tempfile.TemporaryDirectory(prefix="hpc-doctor-") as folder:
        ledger = Ledger(f"sqlite:///{folder}/ledger.db")
        with closing(ledger.database):
            await _try_job(engine.with_ledger(ledger), name, Path(folder), timeout, report)


async def _try_job(engine: Engine, name: str, folder: Path, timeout: float, report: Report) -> None:
    cluster = engine.cluster(name)
    resources = {"walltime": min(cluster.defaults.walltime or _WALLTIME_S, _WALLTIME_S)}
    keys = {"name": "doctor", "cluster": name, "command": LIST_MISSING_TOOLS, "resources": resources}
    plan = make_plan(definition_from(keys, folder), [Point({})], {name: cluster})
    job_set = await submit.record_set(engine, plan, Owner(engine.settings.installation, "doctor", "doctor", "job"), {})
    try:
        await submit.stage_set(engine, job_set, plan)
        job = await _wait(engine, job_set, timeout)
        report(await _judge(engine, job, timeout))
        if job.state is State.SUCCEEDED and (history := await _history(engine.site(name), job)):
            report(history)
    except HpcError as error:
        report(Finding(_TOPIC, "failed", str(error), "Check the quota of work_root, and run this again."))
    finally:
        removing = asyncio.create_task(_remove(engine, job_set, report))
        try:
            await asyncio.shield(removing)
        finally:
            await removing


async def _wait(engine: Engine, job_set: JobSet, timeout: float) -> Job:
    deadline = engine.ledger.now() + timeout
    while True:
        [job] = engine.ledger.jobs.of_set(job_set.id)
        if job.state.is_final or engine.ledger.now() >= deadline:
            return job
        if not await run_cycle(engine, job.cluster):
            await asyncio.sleep(0.1)


async def _judge(engine: Engine, job: Job, timeout: float) -> Finding:
    work_root = engine.cluster(job.cluster).work_root
    share_it = f"If compute nodes do not mount {work_root}, move work_root to a shared file system, such as scratch."
    if job.state is State.SUCCEEDED:
        node = ", ".join(job.hosts or ["a node"])
        if missing := (await read_log(engine, job, "stdout")).content.decode(errors="replace").split():
            return Finding(_TOPIC, "failed", f"{node} lacks {', '.join(missing)}.", "Ask the site to install them.")
        return Finding(_TOPIC, "ok", f"{job.batch_id} ran on {node}, which sees work_root")
    if job.reason is Reason.REJECTED:
        return Finding(_TOPIC, "failed", job.detail or job.outcome, _SET_DEFAULTS)
    if job.state.is_final:
        stderr = await read_log(engine, job, "stderr" if job.started_at else "batch.err", limit=400)
        text = " ".join(f"{job.outcome}: {job.detail} {stderr.content.decode(errors='replace')}".split())
        return Finding(_TOPIC, "failed", text, share_it if job.batch_id else _SET_DEFAULTS)
    why = engine.ledger.leases.state(job.cluster).error or job.detail
    text = f"it is still {job.state} after {format_duration(timeout)}" + (f": {why}" if why else ".")
    fix = "Name a quicker queue in the cluster's defaults, or wait longer with --timeout."
    return Finding(_TOPIC, "failed", text, f"{fix} {share_it}")


async def _history(site: Site, job: Job) -> Finding | None:
    scheduler, ids = scheduler_behind(site), [job.batch_id or ""]
    if scheduler not in _KEEP_HISTORY:
        return None
    if scheduler == "slurm":  # squeue remembers a job for some minutes only.
        is_kept = not any(reply.exit_code for reply in await site.run(site.dialect.history_commands(ids, [])))
    else:
        is_kept = any(status.phase is Phase.ENDED for status in (await site.observe(Question(ids))).statuses)
    if is_kept:
        return Finding("job history", "ok", "the scheduler remembers jobs that have ended")
    text = "the site keeps none. Jobs work, but their memory use, and why the scheduler killed one, may be unknown."
    return Finding("job history", "warning", text, f"Ask the site for {_KEEP_HISTORY[scheduler]}.")


async def _remove(engine: Engine, job_set: JobSet, report: Report) -> None:
    [placement] = engine.ledger.sets.placements([job_set.id])
    try:
        await stop_set(engine, job_set.id, "the check is over")
        await remove_directory(engine, placement)
    except HpcError as error:
        [job] = engine.ledger.jobs.of_set(job_set.id)
        cancel = "" if job.state.is_final else f"Cancel the batch job {job.batch_id or f'named *-{job.carrier}'}. "
        report(Finding("clean-up", "failed", str(error), f"{cancel}Remove {placement.directory}."))
