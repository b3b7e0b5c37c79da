"""`airflow-hpc history` and `accept`."""

from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hpc.cli.output import warn
from airflow_hpc.model.errors import InputError

if TYPE_CHECKING:
    from airflow_hpc.ledger.ledger import Ledger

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

    ledger = open_engine().ledger
    print(f"Accepted {ledger.samples.accept(experiment, run_id, metric)} value(s) as the new level.")
    if names := _with_a_reference(ledger, experiment, run_id, metric):
        warn(f"{', '.join(names)} will still be judged against `reference`. Change that in the experiment.")


def _with_a_reference(ledger: "Ledger", experiment: str, run_id: str | None, metric: str | None) -> list[str]:
    """Of the metrics that have just been accepted."""
    accepted = [one for one in ledger.samples.history(experiment) if one.accepted and metric in (None, one.metric)]
    accepted = [one for one in accepted if one.run_id == (run_id or accepted[-1].run_id)]
    sets, names = ledger.sets.with_ids(list({one.set_id for one in accepted})), set()
    for one in accepted:
        step, metrics = sets[one.set_id].step, sets[one.set_id].policy.metrics
        spec = metrics.get(one.metric.removeprefix(f"{step.name}.") if step else one.metric)
        if spec and spec.reference_for(one.cluster, one.params) is not None:
            names.add(one.metric)
    return sorted(names)
