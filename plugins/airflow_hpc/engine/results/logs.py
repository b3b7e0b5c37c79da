"""The end of a job's logs, from the cluster while it has them and from the store afterwards."""

import asyncio
import io

from airflow_hpc.backends.files import LOGS, LogFile, Tail
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results.masking import read_masked_logs
from airflow_hpc.engine.results.store import ResultFolder, job_folder
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.states import State

_FAILURES_EXPLAINED = 5
_STDERR_LINES = 20


async def read_log(engine: Engine, job: Tracked, name: str, offset: int = 0, limit: int = 2**16) -> Tail:
    """The last `limit` bytes of what `stdout`, `stderr` or `batch.err` has past `offset`."""
    job_set = await asyncio.to_thread(engine.ledger.sets.get, job.set_id)
    if job_set.result_url:
        return await asyncio.to_thread(_stored_tail, job_set.result_url, f"{job_folder(job)}/{name}", offset, limit)
    placements = await asyncio.to_thread(engine.ledger.sets.placements, [job.set_id])
    placement = next(placement for placement in placements if placement.cluster == job.cluster)
    if job_set.is_of_a_pilot and placement.removed_at:
        raise HpcError("The logs of a pilot's worker are kept only in its directory, which has been removed.")
    if not (directory := placement.directory) or not (folder := job.folder if name in LOGS else job.token):
        return Tail(offset, b"")
    file = LogFile(directory, folder, name)
    return (await read_masked_logs(engine, [placement], {file: offset}, limit)).get(file, Tail(offset, b""))


def _stored_tail(result_url: str, name: str, offset: int, limit: int) -> Tail:
    try:
        with ResultFolder(result_url).open(name) as file:
            start = file.seek(max(offset, file.seek(0, io.SEEK_END) - limit))
            return Tail(start, file.read(limit))
    except FileNotFoundError:
        return Tail(offset, b"")


async def explain_failures(engine: Engine, set_id: str, most_lines: int = _STDERR_LINES) -> str | None:
    """Why an ended set has failed, or `None` if it has not."""
    job_set = engine.ledger.sets.get(set_id)
    ended_badly = engine.ledger.jobs.of_set(set_id, [State.FAILED, State.CANCELLED])
    failed = sorted(ended_badly, key=lambda job: job.state is State.CANCELLED)
    if job_set.tolerates(len(failed)):
        return None
    lines = [f"{len(failed)} of {job_set.size} job(s) did not succeed."]
    for job in failed[:_FAILURES_EXPLAINED]:
        detail = "" if (job.detail or "") in job.outcome else f": {job.detail}"
        lines.append(f"Job {job.label} on {job.cluster}: {job.outcome}{detail}")
        lines += await _end_of_stderr(engine, job, most_lines)
    return "\n".join(lines)


async def _end_of_stderr(engine: Engine, job: Job, most_lines: int) -> list[str]:
    limit = 200 * most_lines
    try:
        tail = await read_log(engine, job, name := "stderr" if job.attempt.started_at else "batch.err", limit=limit)
        if not tail.content and job.attempt.started_at:  # A script's directives may have joined its two streams.
            tail = await read_log(engine, job, name := "stdout", limit=limit)
    except HpcError as error:
        return [f"  Its stderr cannot be read now: {error}"]
    lines = tail.content.decode(errors="replace").splitlines()[-most_lines:]
    return [f"  The end of its {name}:", *(f"  | {line}" for line in lines)] if lines else []
