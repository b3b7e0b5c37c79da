"""`airflow-hpc jobs` and `logs`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hpc.cli.arguments import AsJson
from airflow_hpc.cli.output import print_json, print_table, warn
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.states import State

if TYPE_CHECKING:
    from airflow_hpc.engine.context import Engine

_REAPER_OVERDUE_S = 15 * 60
_LOG_BYTES = 16 * 2**20


def jobs(
    cluster: Annotated[str | None, typer.Option(help="Only on this cluster.")] = None,
    experiment: Annotated[str | None, typer.Option(help="Only of this experiment.")] = None,
    state: Annotated[list[State] | None, typer.Option(case_sensitive=False, help="Only in this state.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="At most this many.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """List jobs, newest first, as the ledger has them."""
    from airflow_hpc.cli.session import open_engine
    from airflow_hpc.engine.describe import describe_all
    from airflow_hpc.model.units import format_duration

    engine = open_engine()
    found = engine.ledger.jobs.newest(cluster, experiment, state, limit + 1)
    described = describe_all(engine.ledger, found[:limit])
    if as_json:
        print_json(described)
    elif not found:
        print("No jobs. Start one with `airflow-hpc run FILE`.")
    else:
        rows = [
            (
                *(job.id, shown["experiment"], job.cluster, job.batch_id, job.outcome),
                *(None if job.walltime_s is None else format_duration(job.walltime_s), job.detail),
            )
            for job, shown in zip(found, described, strict=False)
        ]
        print_table(["Job", "Experiment", "Cluster", "Batch id", "State", "Time", "Detail"], rows)
    if len(found) > limit:
        warn(f"there are more than these {limit:,} jobs. Raise --limit to see them.")
    _warn_about_clusters(engine)


def _warn_about_clusters(engine: "Engine") -> None:
    from airflow_hpc.model.units import format_duration

    ledger = engine.ledger
    now, states = ledger.now(), ledger.leases.states()
    for name in ledger.sets.clusters_in_use(engine.settings.installation, removed_since=now):
        state = states.get(name)
        if state and state.error:
            warn(f"{name} has not answered for {format_duration(now - (state.failing_since or now))}: {state.error}")
        if not state or now - (state.reaped_at or 0) > _REAPER_OVERDUE_S:
            when = f"for {format_duration(now - state.reaped_at)}" if state and state.reaped_at else "yet"
            warn(f"the reaper has not run on {name} {when}. Unpause hpc_reaper, or run `airflow-hpc reap`.")


def logs(
    job: Annotated[str, typer.Argument(help="The id of a job, or of a set or run that has one job.")],
    stderr: Annotated[bool, typer.Option("--stderr", help="Its standard error, not its output.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the job ends.")] = False,
    events: Annotated[bool, typer.Option("--events", help="What happened to the job, not its output.")] = False,
) -> None:
    """Print a job's output, from the cluster or the results store."""
    import asyncio
    from datetime import UTC, datetime

    from airflow_hpc.cli.session import open_engine, with_engine
    from airflow_hpc.engine.control import find_jobs
    from airflow_hpc.engine.logs import read_log

    ledger = open_engine().ledger
    found = find_jobs(ledger, [job], ended_too=True)
    if len(found) != 1:
        raise InputError(f"{job} has {len(found)} jobs. Name one, such as {found[0].id}.")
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
            [current] = ledger.jobs.with_ids([found[0].id])
            offset = offsets.get(current.token, 0)
            tail = await read_log(engine, current, "stderr" if stderr else "stdout", offset, _LOG_BYTES)
            if tail.start > offset:
                warn(f"{tail.start - offset:,} bytes are left out. The results store gets all of it.")
            sys.stdout.buffer.write(tail.content)
            sys.stdout.buffer.flush()
            offsets[current.token] = tail.end
            if not follow or current.state.is_final:
                return
            await asyncio.sleep(min(engine.cluster(current.cluster).poll_interval, 5))

    with_engine(copy)
