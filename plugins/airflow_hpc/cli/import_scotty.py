"""`airflow-hpc import-scotty` and `scotty-result`."""

from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.cli.output import print_json


def import_scotty(
    file: Annotated[Path, typer.Argument(help="Scotty's experiment.yaml, or its folder.")],
    hpc_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The back-end file, in place of each workload's own.")
    ] = None,
    into: Annotated[Path | None, typer.Option(metavar="DIR", help="The project. By default, this one.")] = None,
) -> None:
    """Turn a Scotty experiment into experiment files and cluster entries. Nothing is overwritten."""
    from airflow_hpc.config.settings import project_folder
    from airflow_hpc.scotty.convert import convert
    from airflow_hpc.scotty.writing import write_project

    conversion = convert(file / "experiment.yaml" if file.is_dir() else file, hpc_config)
    written, notes = write_project(into or project_folder(Path.cwd()) or Path.cwd(), conversion)
    print("\n".join(written))
    for backend in conversion.backends:
        print(f"\n{backend.connection_help()}")
    if notes := list(dict.fromkeys([*conversion.notes, *notes])):
        print("\nNot carried over, or to be checked:")
        print("\n".join(f"- {note}" for note in notes))


def scotty_result(
    run: Annotated[str, typer.Argument(metavar="RESULT", help="A result.json, its folder, or a run's id.")],
) -> None:
    """Print a list of each job's result, in the shape that Scotty's HPC workload generator gives."""
    from airflow_hpc.scotty.result import scotty_results

    print_json(scotty_results(run))
