"""`airflow-hpc logs`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hpc.cli.output import print_table, warn
from airflow_hpc.model.errors import InputError

if TYPE_CHECKING:
    from airflow_hpc.engine.context import Engine

_LOG_BYTES = 16 * 2**20


def logs(
    job: Annotated[str, typer.Argument(help="The id of a job or a worker, or of a set or run that has one job.")],
    stderr: Annotated[bool, typer.Option("--stderr", help="Its standard error, not its output.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the job ends.")] = False,
    events: Annotated[bool, typer.Option("--events", help="What happened to the job, not its output.")] = False,
) -> None:
    """Print a job's output, from the cluster or the results store."""
    import asyncio
    from datetime import UTC, datetime

    from airflow_hpc.embedded.session import open_engine, with_engine
    from airflow_hpc.engine.control import find_jobs
    from airflow_hpc.engine.results.logs import read_log
    from airflow_hpc.model.job import Job

    ledger = open_engine().ledger
    found = find_jobs(ledger, [job], ended_too=True)
    if not found:
        raise InputError(f"{job} has no job or worker.")
    if len(found) > 1:
        noun = "jobs" if isinstance(found[0], Job) else "workers"
        raise InputError(f"{job} has {len(found)} {noun}. Name one, such as {found[0].id}.")
    if events:
        rows = [
            (f"{datetime.fromtimestamp(e.at, UTC):%Y-%m-%d %H:%M:%S}", e.attempt, e.to_state, e.why, e.actor)
            for e in ledger.events.of_job(found[0])
        ]
        print_table(["When (UTC)", "Attempt", "State", "Why", "By"], rows)
        return

    async def copy(engine: "Engine") -> None:
        offsets: dict[str | None, int] = {}
        while True:
            [current] = ledger.tracked.with_ids([found[0].id])
            offset = offsets.get(current.folder, 0)
            tail = await read_log(engine, current, "stderr" if stderr else "stdout", offset, _LOG_BYTES)
            if tail.start > offset:
                warn(f"{tail.start - offset:,} bytes are left out. The results store gets all of it.")
            sys.stdout.buffer.write(tail.content)
            sys.stdout.buffer.flush()
            offsets[current.folder] = tail.end
            if not follow or current.state.is_final:
                return
            await asyncio.sleep(min(engine.cluster(current.cluster).poll_interval, 5))

    with_engine(copy)
