"""`airflow-hpc pilots` and `pilots resize`."""

from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from airflow_hpc.cli.arguments import AsJson, seconds
from airflow_hpc.cli.output import print_json, print_table, warn

_STALE_AFTER_S = 120


def pilots(
    context: typer.Context,
    since: Annotated[str, typer.Option(help="The period of the core-hours.")] = "24h",
    as_json: AsJson = False,
) -> None:
    """List the pilots of all clusters, with their workers, jobs and core-hours."""
    if context.invoked_subcommand:
        return
    from airflow_hpc.config.clusters import load_clusters
    from airflow_hpc.config.settings import load_settings
    from airflow_hpc.engine.describe import describe_pilots
    from airflow_hpc.ledger.ledger import open_ledger
    from airflow_hpc.model.units import format_duration

    # No engine: importing its backends takes about as long as the queries do.
    period, settings = seconds(since), load_settings()
    clusters, ledger = load_clusters(settings), open_ledger(settings.ledger_url)
    found = [pilot for name in clusters for pilot in describe_pilots(ledger, name, clusters[name], period)]
    if as_json:
        print_json(found)
    elif not found:
        print("No pilots. A cluster lists them under `pilots` in clusters.yaml.")
    else:
        for position, pilot in enumerate(found):
            print("\n" * bool(position), end="")
            _print_pilot(pilot)
        # Between runs only the reaper polls, so without it a worker that has ended stays in the list.
        now, states = ledger.now(), ledger.leases.states()
        for name in sorted({one["cluster"] for one in found if one["allocations"] and not one["cluster_error"]}):
            if (state := states.get(name)) and (age := now - (state.observed_at or now)) > _STALE_AFTER_S:
                warn(
                    f"the workers on {name} were last seen {format_duration(age)} ago. `airflow-hpc reap` looks again."
                )


def _print_pilot(pilot: dict[str, Any]) -> None:
    from airflow_hpc.model.units import format_duration

    size, configured = f"min {pilot['min']}, max {pilot['max']}", pilot["configured"]
    if not configured:
        size = "clusters.yaml no longer has it"
    elif pilot["resized"]:
        size += f" (resized; clusters.yaml has min {configured['min']}, max {configured['max']})"
    jobs, cores, hours = pilot["jobs"], pilot["cores"], pilot["core_hours"]
    held = f", {jobs['held']:,} held" if jobs["held"] else ""
    share = f" ({hours['used'] / hours['paid']:.0%})" if hours["paid"] else ""
    period = format_duration(hours["period_s"])
    print(f"{pilot['cluster']} {pilot['name']}: {size}")
    print(f"Jobs: {jobs['running']:,} running, {jobs['waiting']:,} waiting{held}")
    print(f"Cores: {cores['busy']:,} busy, {cores['idle']:,} idle, {cores['queued']:,} queued")
    print(f"Core-hours in the last {period}: {hours['used']:,.2f} used of {hours['paid']:,.2f} paid{share}")
    if pause := pilot["paused"]:
        print(f"Paused since {_moment(pause['since'])}: {pause['reason']}")
        print(f"Next try: {_moment(pause['next_try_at']) if pause['next_try_at'] else 'as soon as it needs a worker'}")
    if pilot["set_aside"]:
        print(f"Set aside: {pilot['set_aside']['reason']}")
    if pilot["cluster_error"]:
        print(f"This is the last known state, as the cluster is unreachable: {pilot['cluster_error']}")
    rows = [
        (
            *(one[key] for key in ("id", "batch_id", "state", "nodes", "cores", "busy_cores")),
            None if one["time_left_s"] is None else format_duration(one["time_left_s"]),
            ",".join(one["hosts"]),
        )
        for one in pilot["allocations"]
    ]
    if rows:
        print_table(["Worker", "Batch id", "State", "Nodes", "Cores", "Busy", "Time left", "Hosts"], rows)
    else:
        print("No allocations.")


def _moment(iso: str) -> str:
    return f"{datetime.fromisoformat(iso).astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def resize(
    cluster: Annotated[str, typer.Argument(help="A name in clusters.yaml.")],
    name: Annotated[str, typer.Argument(help="One of its pilots.")],
    least: Annotated[int | None, typer.Option("--min", help="Workers to keep while there is no job.")] = None,
    most: Annotated[int | None, typer.Option("--max", help="The most workers. 0 drains the pilot.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the values of clusters.yaml.")] = False,
) -> None:
    """Change a pilot's size at once. Jobs that run go on, and a paused pilot tries again."""
    from airflow_hpc.embedded.session import open_engine, with_engine
    from airflow_hpc.engine.pools.pilots import Resize, act_on, store_size

    engine = open_engine()
    done = store_size(engine, cluster, name, Resize(least, most, reset), engine.actor)
    drains = "" if done.max else " Its running jobs go on, and the others wait."
    print(f"{cluster} {name}: min {done.min}, max {done.max}{', as in clusters.yaml' * reset}.{drains}", flush=True)
    if delay := with_engine(lambda engine: act_on(engine, done)):
        warn(delay)
