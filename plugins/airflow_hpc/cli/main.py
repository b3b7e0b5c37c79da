"""The `airflow-hpc` command. Each command imports what it needs, so that `--help` answers at once."""

import atexit
import functools
import gc
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.cli import (
    compare,
    control,
    doctor,
    history,
    import_scotty,
    init,
    jobs,
    logs,
    metrics,
    pilots,
    reap,
    render,
    run,
    trigger,
    up,
    usage,
    validate,
)
from airflow_hpc.cli.help import Command, Group
from airflow_hpc.cli.project import use_project
from airflow_hpc.model.errors import HpcError, InputError

app = typer.Typer(
    cls=Group,
    help="Run batch jobs on HPC clusters from Apache Airflow.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Experiments": [
        init.init,
        run.run,
        validate.validate,
        render.render,
        up.up,
        trigger.trigger,
        import_scotty.import_scotty,
        import_scotty.scotty_result,
    ],
    "Jobs": [
        jobs.jobs,
        logs.logs,
        control.cancel,
        control.hold,
        control.release,
        control.suspend,
        control.resume,
    ],
    "Benchmarks": [metrics.metrics, history.history, compare.compare, history.accept],
    "Upkeep": [doctor.doctor, reap.reap, reap.prune, usage.usage, control.drain],
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"airflow-hpc {version('airflow-provider-hpc')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    # Most of a command's time goes on imports, and the collector would walk through them again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def reporting(*arguments: object, **options: object) -> None:
        # Libraries warn of what only their own authors can change.
        warnings.simplefilter("ignore")
        try:
            given = (part for value in options.values() for part in (value if isinstance(value, list) else [value]))
            if command is not init.init:  # Its project is the one that it makes.
                use_project(*(part for part in given if isinstance(part, Path)), Path.cwd())
            command(*arguments, **options)
        except HpcError as error:
            typer.echo(str(error), err=True)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None

    return reporting


for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(cls=Command, rich_help_panel=panel)(_reporting_errors(command))

_pilots = typer.Typer(cls=Group)
_pilots.callback(invoke_without_command=True)(_reporting_errors(pilots.pilots))
_pilots.command(cls=Command)(_reporting_errors(pilots.resize))
app.add_typer(_pilots, name="pilots", rich_help_panel="Upkeep")
