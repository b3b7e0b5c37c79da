"""`airflow-hpc usage`."""

from enum import StrEnum
from typing import Annotated

import typer

from airflow_hpc.cli.arguments import AsJson, seconds
from airflow_hpc.cli.output import print_json, print_table


class Group(StrEnum):
    CLUSTER = "cluster"
    EXPERIMENT = "experiment"
    USER = "user"
    OUTCOME = "outcome"


def usage(
    by: Annotated[
        list[Group] | None,
        typer.Option(
            case_sensitive=False, help="Group by cluster, experiment, user or outcome. By default, by all four."
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(help="Only what ended this recently, such as 30d.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """CPU-hours, node-hours and wasted hours of the attempts that have ended."""
    from airflow_hpc.embedded.session import open_engine
    from airflow_hpc.ledger.usage import FIGURES, total_of, usage_by
    from airflow_hpc.model.tables import csv_text

    ledger, groups = open_engine().ledger, [group.value for group in dict.fromkeys(by or Group)]
    rows = usage_by(ledger.database, groups, ledger.now() - seconds(since) if since else 0)
    if as_json:
        print_json(rows)
    elif as_csv:
        print(csv_text([*groups, *FIGURES], (row.values() for row in rows)), end="")
    else:
        rows += [dict.fromkeys(groups) | {groups[0]: "Total"} | total_of(rows)] if rows[1:] else []
        cells = ([f"{value:,.2f}" if isinstance(value, float) else value for value in row.values()] for row in rows)
        print_table([*map(str.capitalize, groups), "Attempts", "CPU-hours", "Node-hours", "Wasted hours"], cells)
