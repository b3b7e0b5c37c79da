"""`airflow-hpc metrics`: try a built-in parser on a file."""

from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.model.errors import InputError


def metrics(
    parser: Annotated[str, typer.Argument(help="stream, hpl, hpcg, osu, imb or ior.")],
    file: Annotated[Path, typer.Argument(help="The benchmark's output.")],
    json: Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")] = False,
) -> None:
    """Show what a built-in parser reads from a file. Exits 1 if the result is invalid."""
    from json import dumps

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
    if json:
        figures = {name: {"value": each.value, "unit": each.unit} for name, each in parsed.values.items()}
        typer.echo(dumps(figures, indent=2))
        return

    from rich.console import Console
    from rich.table import Column, Table

    key = Column("Key", overflow="fold")
    table = Table(key, Column("Value", justify="right"), "Unit", "Better", box=None, pad_edge=False)
    for name, each in parsed.values.items():
        table.add_row(name, str(each.value), each.unit, each.better)
    Console(markup=False).print(table)
