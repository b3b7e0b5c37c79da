"""`airflow-hpc history` and `accept`."""

from typing import Annotated

import typer

from airflow_hpc.model.errors import InputError

ExperimentName = Annotated[str, typer.Argument(help="The experiment's name.")]


def history(experiment: ExperimentName) -> None:
    """Print every recorded value of an experiment's metrics, as CSV."""
    from airflow_hpc.benchmarks.reports import history_csv
    from airflow_hpc.embedded.session import open_engine

    samples = open_engine().ledger.samples.history(experiment)
    if not samples:
        raise InputError(f"The ledger has no metrics of {experiment!r}.")
    print(history_csv(samples), end="")


def accept(
    experiment: ExperimentName,
    run_id: Annotated[str | None, typer.Option(help="The run to accept. By default, the latest.")] = None,
    metric: Annotated[str | None, typer.Option(help="The metric to accept. By default, all.")] = None,
) -> None:
    """Make a run's values the new level that later runs are judged against."""
    from airflow_hpc.embedded.session import open_engine

    print(f"Accepted {open_engine().ledger.samples.accept(experiment, run_id, metric)} value(s) as the new level.")
