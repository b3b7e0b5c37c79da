"""`airflow-hpc jobs`."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from airflow_hpc.cli.arguments import AsJson
from airflow_hpc.cli.output import print_json, print_table, warn
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.states import State

if TYPE_CHECKING:
    from airflow_hpc.engine.context import Engine
    from airflow_hpc.model.cluster import Cluster
    from airflow_hpc.model.login_nodes import NodeHealth

_OLD_NEWS_S = 86400
_REAPER_OVERDUE_S = 15 * 60


def jobs(
    cluster: Annotated[str | None, typer.Option(help="Only on this cluster.")] = None,
    experiment: Annotated[str | None, typer.Option(help="Only of this experiment, or of EXPERIMENT/STEP.")] = None,
    state: Annotated[list[State] | None, typer.Option(case_sensitive=False, help="Only in this state.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="At most this many.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """List jobs, newest first, as the ledger has them."""
    from airflow_hpc.embedded.session import open_engine
    from airflow_hpc.engine.describe import describe_all
    from airflow_hpc.model.units import format_duration

    engine = open_engine()
    found = engine.ledger.jobs.newest(cluster, experiment, state, limit + 1)
    described = describe_all(engine.ledger, found[:limit])
    if as_json:
        print_json(described)
    elif not found:
        is_filtered = cluster or experiment or state
        print("No jobs match." if is_filtered else "No jobs. Start one with `airflow-hpc run FILE`.")
    else:
        rows = [
            (
                *(
                    job.id,
                    "/".join(filter(None, (shown["experiment"], shown["step"]))),
                    job.cluster,
                    job.batch_id,
                    job.outcome,
                ),
                *(None if shown["walltime_s"] is None else format_duration(shown["walltime_s"]), _detail(shown)),
            )
            for job, shown in zip(found, described, strict=False)
        ]
        print_table(["Job", "Experiment", "Cluster", "Batch id", "State", "Time", "Detail"], rows)
    if len(found) > limit:
        warn(f"there are more than these {limit:,} jobs. Raise --limit to see them.")
    _warn_about_clusters(engine)
    _warn_about_pilots(engine, described)


def _detail(job: dict[str, Any]) -> str | None:
    return f"set aside: {job['set_aside']['reason']}" if job["set_aside"] else job["detail"]


def _warn_about_pilots(engine: "Engine", jobs: list[dict[str, Any]]) -> None:
    from airflow_hpc.engine.pools.pilots import why_no_workers

    waiting = (job for job in jobs if job["pilot"] and job["state"] in (State.WAITING, State.QUEUED))
    for cluster, name in sorted({(job["cluster"], job["pilot"]) for job in waiting}):
        with suppress(InputError):  # A mistake in clusters.yaml hides no job.
            if why := why_no_workers(engine, cluster, name, engine.cluster(cluster).pilots.get(name)):
                warn(f"jobs wait on {cluster}, where {why}")


def _warn_about_clusters(engine: "Engine") -> None:
    from airflow_hpc.model.units import format_duration

    ledger = engine.ledger
    now, states = ledger.now(), ledger.leases.states()
    for name in ledger.sets.clusters_in_use(engine.settings.installation, removed_since=now):
        state = states.get(name)
        if state and state.error:
            failing_for = format_duration(now - (state.failing_since or now))
            warn(f"{name} is unreachable, and has not answered for {failing_for}: {state.error}")
        elif state:
            with suppress(InputError):  # A mistake in clusters.yaml hides no job.
                _tell_login_nodes(name, engine.cluster(name), state.node_health, now)
        if not state or now - (state.reaped_at or 0) > _REAPER_OVERDUE_S:
            when = f"for {format_duration(now - state.reaped_at)}" if state and state.reaped_at else "yet"
            warn(f"the reaper has not run on {name} {when}. Unpause hpc_reaper, or run `airflow-hpc reap`.")


def _tell_login_nodes(name: str, cluster: "Cluster", health: "NodeHealth", now: float) -> None:
    from airflow_hpc.model.units import format_duration

    health = health.of(cluster.login_nodes if cluster.fails_over else [])
    if health.in_use:
        print(f"{name} is reached through {health.in_use}.", file=sys.stderr)
    for node, failure in health.failures.items():
        # A node that was down is likely back by now. A key does not mend itself.
        if failure.refused or now - failure.at < _OLD_NEWS_S:
            ago = format_duration(now - failure.at)
            warn(f"the login node {node} of {name} was passed over {ago} ago: {failure.reason}")
