"""The `airflow-hpc` command. Each command imports what it needs, so that `--help` answers at once."""

import functools
import warnings
from collections.abc import Callable
from pathlib import Path

import typer

from airflow_hpc.cli import (
    control,
    doctor,
    history,
    import_scotty,
    init,
    jobs,
    logs,
    metrics,
    reap,
    render,
    run,
    trigger,
    up,
    usage,
    validate,
)
from airflow_hpc.cli.project import use_project
from airflow_hpc.model.errors import HpcError, InputError

app = typer.Typer(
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
    "Benchmarks": [metrics.metrics, history.history, history.accept],
    "Upkeep": [doctor.doctor, reap.reap, reap.prune, usage.usage, control.drain],
}


def _reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def reporting(*arguments: object, **options: object) -> None:
        # Libraries warn of what only their own authors can change.
        warnings.simplefilter("ignore")
        try:
            given = (part for value in options.values() for part in (value if isinstance(value, list) else [value]))
            use_project(*(part for part in given if isinstance(part, Path)), Path.cwd())
            command(*arguments, **options)
        except HpcError as error:
            typer.echo(str(error), err=True)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None

    return reporting


for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(_reporting_errors(command))
