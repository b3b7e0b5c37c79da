"""`airflow-hpc reap` and `prune`."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hpc.cli.arguments import seconds
from airflow_hpc.cli.output import warn

if TYPE_CHECKING:
    from airflow_hpc.engine.reaper.owners import RunKey


def reap(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the actions, and change nothing.")] = False,
) -> None:
    """Make one pass of the reaper."""
    from airflow_hpc.embedded.session import with_engine
    from airflow_hpc.engine.reaper import reap

    print(reap.findings_table(with_engine(lambda engine: reap.reap(engine, _run_states, dry_run))))


def _run_states(runs: Sequence["RunKey"]) -> dict["RunKey", str | None]:
    from airflow_hpc.embedded.session import ask_airflow

    answer = ask_airflow("run-states", json.dumps(runs))
    if answer is None:
        warn("Airflow's database cannot be read from here, so no job of its runs is judged an orphan.")
        return {}
    return dict(zip(runs, json.loads(answer), strict=True))


def prune(
    older_than: Annotated[str, typer.Option(help="Only runs that were collected this long ago.")] = "90d",
) -> None:
    """Delete the events of old jobs. The jobs, their usage and their metrics stay."""
    from airflow_hpc.embedded.session import open_engine

    ledger = open_engine().ledger
    print(f"Deleted {ledger.events.prune(ledger.now() - seconds(older_than)):,} event(s).")
