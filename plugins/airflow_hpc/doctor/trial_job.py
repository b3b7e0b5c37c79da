"""The doctor's trial job. It goes through the real engine, on a ledger of its own that is then thrown away."""

import asyncio
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from airflow_hpc.backends.base import Question, StillPreparingError
from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.config.experiments import definition_from
from airflow_hpc.doctor.checks import LIST_MISSING_TOOLS, scheduler_behind, signs_of
from airflow_hpc.doctor.diagnosis import Diagnosis, fix_for
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.planning import recording
from airflow_hpc.engine.planning.plan import Plan, Point, make_plan
from airflow_hpc.engine.results.cleanup import remove_directory
from airflow_hpc.engine.results.logs import read_log
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.evidence import Phase
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.states import Reason, State
from airflow_hpc.model.units import format_duration

_TOPIC = "trial job"
_WALLTIME_S = 300
_SET_DEFAULTS = "Give the cluster what the site demands, such as `defaults: {queue: debug, account: abc}`."
_MEND_THE_CONTAINER = "Try `apptainer exec IMAGE true` in a job. If that takes a module, name it in `modules`."

Report = Callable[[Diagnosis], None]


async def try_job(
    engine: Engine, name: str, timeout: float, report: Report, contained: Mapping[str, Any] | None = None
) -> None:
    """`contained` has a container and the keys that go with it. The job and its directory go, however it ends."""
    cluster = engine.cluster(name)
    if cluster.status == "draining" or getattr(engine.ledger.leases.states().get(name), "drained", False):
        report(Diagnosis(_TOPIC, "warning", "skipped: the cluster is draining.", "Run this again once it is online."))
        return
    with tempfile.TemporaryDirectory(prefix="hpc-doctor-") as folder:
        ledger = Ledger(f"sqlite:///{folder}/ledger.db")
        with closing(ledger.database):
            resources = {"walltime": min(cluster.defaults.walltime or _WALLTIME_S, _WALLTIME_S)}
            keys = {"name": "doctor", "cluster": name, "command": LIST_MISSING_TOOLS, "resources": resources}
            if contained:
                keys |= {**contained, "command": "true"}
                # So that the reaper looks after what is pulled.
                engine.ledger.leases.set(name, shared_used_at=engine.ledger.now())
            plan = make_plan(definition_from(keys, Path(folder)), [Point({})], {name: cluster})
            await _try_job(engine.with_ledger(ledger), plan, timeout, report)


async def _try_job(engine: Engine, plan: Plan, timeout: float, report: Report) -> None:
    [place] = plan.clusters
    name, cluster, container = place.name, place.cluster, place.payload.container
    topic = f"container {container.image}" if container else _TOPIC
    job_set = await recording.record_set(
        engine, plan, Owner(engine.settings.installation, "doctor", "doctor", "job"), {}
    )
    step = "staging"
    try:
        await _stage(engine, job_set, plan, timeout)
        step = "status"
        job = await _wait(engine, job_set, timeout)
        diagnosis = await _judge(engine, job, timeout)
        if container:
            report(
                replace(
                    diagnosis,
                    topic=topic,
                    fix=_MEND_THE_CONTAINER if job.attempt.started_at and diagnosis.fix else diagnosis.fix,
                )
            )
            return
        report(diagnosis)
        if job.state is State.SUCCEEDED and (history := await _history(engine.backends.get(name, cluster), job)):
            report(history)
    except HpcError as error:
        report(Diagnosis(topic, "failed", str(error), fix_for(error, step)))
    finally:
        removing = asyncio.create_task(_remove(engine, job_set, report))
        try:
            await asyncio.shield(removing)
        finally:
            await removing


async def _stage(engine: Engine, job_set: JobSet, plan: Plan, timeout: float) -> None:
    deadline = engine.ledger.now() + timeout
    while True:
        try:
            return await recording.stage_set(engine, job_set, plan)
        except StillPreparingError:
            if engine.ledger.now() >= deadline:
                raise
        await asyncio.sleep(5)


async def _wait(engine: Engine, job_set: JobSet, timeout: float) -> Job:
    deadline = engine.ledger.now() + timeout
    while True:
        [job] = engine.ledger.jobs.of_set(job_set.id)
        if job.state.is_final or engine.ledger.now() >= deadline:
            return job
        if not await run_cycle(engine, job.cluster):
            await asyncio.sleep(0.1)


async def _judge(engine: Engine, job: Job, timeout: float) -> Diagnosis:
    work_root = engine.cluster(job.cluster).work_root
    share_it = f"If compute nodes do not mount {work_root}, move work_root to a shared file system, such as scratch."
    if job.state is State.SUCCEEDED:
        node = ", ".join(job.attempt.hosts or ["a node"])
        if missing := (await read_log(engine, job, "stdout")).content.decode(errors="replace").split():
            return Diagnosis(_TOPIC, "failed", f"{node} lacks {', '.join(missing)}.", "Ask the site to install them.")
        return Diagnosis(_TOPIC, "ok", f"{job.batch_id} ran on {node}, which sees work_root")
    if job.reason is Reason.REJECTED:
        return Diagnosis(_TOPIC, "failed", job.detail or job.outcome, _SET_DEFAULTS)
    if job.state.is_final:
        stderr = await read_log(engine, job, "stderr" if job.attempt.started_at else "batch.err", limit=400)
        text = " ".join(f"{job.outcome}: {job.detail} {stderr.content.decode(errors='replace')}".split())
        return Diagnosis(_TOPIC, "failed", text, share_it if job.batch_id else _SET_DEFAULTS)
    why = engine.ledger.leases.state(job.cluster).error or job.detail
    text = f"it is still {job.state} after {format_duration(timeout)}" + (f": {why}" if why else ".")
    fix = "Name a quicker queue in the cluster's defaults, or wait longer with --timeout."
    return Diagnosis(_TOPIC, "failed", text, f"{fix} {share_it}")


async def _history(backend: ShellBackend, job: Job) -> Diagnosis | None:
    signs, ids = signs_of(scheduler_behind(backend)), [job.batch_id or ""]
    if not signs:
        return None
    if backend.dialect.history_lags:  # The queue itself remembers a job for some minutes only.
        is_kept = not any(reply.exit_code for reply in await backend.run(backend.dialect.history_commands(ids, [])))
    else:
        is_kept = any(status.phase is Phase.ENDED for status in (await backend.observe(Question(ids))).statuses)
    if is_kept:
        return Diagnosis("job history", "ok", "the scheduler remembers jobs that have ended")
    text = "the site keeps none. Jobs work, but their memory use, and why the scheduler killed one, may be unknown."
    return Diagnosis("job history", "warning", text, f"Ask the site for {signs.to_keep_history}.")


async def _remove(engine: Engine, job_set: JobSet, report: Report) -> None:
    [placement] = engine.ledger.sets.placements([job_set.id])
    try:
        await stop_set(engine, job_set.id, "the check is over")
        await remove_directory(engine, placement)
    except HpcError as error:
        [job] = engine.ledger.jobs.of_set(job_set.id)
        cancel = (
            ""
            if job.state.is_final
            else f"Cancel the batch job {job.batch_id or f'named *-{job.attempt.allocation}'}. "
        )
        report(Diagnosis("clean-up", "failed", str(error), f"{cancel}Remove {placement.directory}."))
