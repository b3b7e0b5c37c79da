"""`airflow-hpc metrics`: try a built-in parser on a file."""

from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.cli.arguments import AsJson
from airflow_hpc.cli.output import print_json, print_table, warn
from airflow_hpc.model.errors import InputError


def metrics(
    parser: Annotated[str, typer.Argument(help="stream, hpl, hpcg, osu, imb or ior.")],
    file: Annotated[Path, typer.Argument(help="The benchmark's output.")],
    as_json: AsJson = False,
) -> None:
    """Show what a built-in parser reads from a file. Exits 1 if the result is invalid."""
    from airflow_hpc.benchmarks.parsers import parse_output
    from airflow_hpc.model.measures import check_parser

    parser = check_parser(parser)
    try:
        parsed = parse_output(parser, file.open("rb"))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from None
    if parsed.problems:
        for problem in parsed.problems:
            typer.echo(f"{file} is not a valid {parser} result: {problem}", err=True)
        raise typer.Exit(1)
    for gap in parsed.gaps:
        warn(f"Left out of {file}: {gap}")
    if as_json:
        print_json({name: {"value": each.value, "unit": each.unit} for name, each in parsed.values.items()})
    else:
        rows = ((name, each.value, each.unit, each.better) for name, each in parsed.values.items())
        print_table(["Key", "Value", "Unit", "Better"], rows)
