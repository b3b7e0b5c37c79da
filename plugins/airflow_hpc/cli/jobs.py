"""`airflow-hpc jobs`."""

from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hpc.cli.arguments import AsJson
from airflow_hpc.cli.output import print_json, print_table, warn
from airflow_hpc.model.states import State

if TYPE_CHECKING:
    from airflow_hpc.engine.context import Engine

_REAPER_OVERDUE_S = 15 * 60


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
