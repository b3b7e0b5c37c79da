"""The end of a job's logs, from the cluster while it has them and from the store afterwards."""

import asyncio
import io

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.store import ResultFolder, job_folder
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.states import State
from airflow_hpc.remote.layout import attempt_folder
from airflow_hpc.remote.tails import Tail, read_tails

_FAILURES_EXPLAINED = 5
_STDERR_LINES = 20


async def read_log(engine: Engine, job: Job, name: str, offset: int = 0, limit: int = 2**16) -> Tail:
    """The last `limit` bytes of what `stdout`, `stderr` or `batch.err` has past `offset`."""
    job_set = await asyncio.to_thread(engine.ledger.sets.get, job.set_id)
    if job_set.result_url:
        return await asyncio.to_thread(_stored_tail, job_set.result_url, f"{job_folder(job)}/{name}", offset, limit)
    placements = await asyncio.to_thread(engine.ledger.sets.placements, [job.set_id])
    directory = next(placement.directory for placement in placements if placement.cluster == job.cluster)
    if not directory or not job.token:
        return Tail(offset, b"")
    path = f"{attempt_folder(directory, job.token)}/{name}"
    return (await read_tails(engine.site(job.cluster).shell, {path: offset}, limit)).get(path, Tail(offset, b""))


def _stored_tail(result_url: str, name: str, offset: int, limit: int) -> Tail:
    try:
        with ResultFolder(result_url).open(name) as file:
            start = file.seek(max(offset, file.seek(0, io.SEEK_END) - limit))
            return Tail(start, file.read(limit))
    except FileNotFoundError:
        return Tail(offset, b"")


async def explain_failures(engine: Engine, set_id: str) -> str | None:
    """Why an ended set has failed, or `None` if it has not."""
    job_set = engine.ledger.sets.get(set_id)
    ended_badly = engine.ledger.jobs.of_set(set_id, [State.FAILED, State.CANCELLED])
    failed = sorted((j for j in ended_badly if j.kind is not Kind.WORKER), key=lambda job: job.state is State.CANCELLED)
    if job_set.handling.tolerates(len(failed), job_set.size):
        return None
    lines = [f"{len(failed)} of {job_set.size} job(s) did not succeed."]
    for job in failed[:_FAILURES_EXPLAINED]:
        detail = "" if (job.detail or "") in job.outcome else f": {job.detail}"
        lines.append(f"Job {job.label} on {job.cluster}: {job.outcome}{detail}")
        lines += await _end_of_stderr(engine, job)
    return "\n".join(lines)


async def _end_of_stderr(engine: Engine, job: Job) -> list[str]:
    try:
        tail = await read_log(engine, job, "stderr" if job.started_at else "batch.err", limit=4096)
    except HpcError as error:
        return [f"  Its stderr cannot be read now: {error}"]
    lines = tail.content.decode(errors="replace").splitlines()[-_STDERR_LINES:]
    return ["  The end of its stderr:", *(f"  | {line}" for line in lines)] if lines else []
