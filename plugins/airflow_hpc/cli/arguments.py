"""Arguments that several commands take."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.model.errors import InputError

ExperimentFile = Annotated[Path, typer.Argument(help="An experiment file, or its folder.")]
Params = Annotated[list[str] | None, typer.Option("--param", "-p", metavar="NAME=VALUE", help="Set a param.")]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="NAME=VALUE", help="Keep a label with the run's metrics."),
]
ClusterName = Annotated[
    str | None, typer.Option("--cluster", help="A cluster to use in place of the experiment's own.")
]
RerunFailed = Annotated[str | None, typer.Option(metavar="RUN_ID", help="Run only the points that failed in that run.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
JobNames = Annotated[list[str], typer.Argument(metavar="JOB...", help="Ids of jobs, workers, sets or runs.")]


def assignments(given: Sequence[str] | None) -> dict[str, str]:
    values = {}
    for assignment in given or ():
        name, equals, value = assignment.partition("=")
        if not equals or name in values:
            raise InputError(f"{name} is given twice." if equals else f"Expected NAME=VALUE, not {assignment!r}.")
        values[name] = value
    return values


def seconds(duration: str) -> float:
    from airflow_hpc.model.units import parse_duration

    try:
        return parse_duration(duration)
    except ValueError as error:
        raise InputError(str(error)) from None
