"""`airflow-hpc compare`."""

from typing import Annotated

import typer

from airflow_hpc.cli.arguments import AsJson
from airflow_hpc.cli.history import ExperimentName
from airflow_hpc.cli.output import print_table

_MOST_ROWS = 50


def compare(
    experiment: ExperimentName,
    run_a: Annotated[str, typer.Argument(help="The id of the earlier run, or of its set of jobs.")],
    run_b: Annotated[str, typer.Argument(help="The id of the later run, or of its set of jobs.")],
    as_json: AsJson = False,
) -> None:
    """Set two runs side by side: each metric, and then what else differs."""
    from airflow_hpc.benchmarks.comparing import metric_cells
    from airflow_hpc.benchmarks.wording import change_cells, quantity
    from airflow_hpc.embedded.session import open_engine
    from airflow_hpc.engine.results.comparing import compare_runs, find_run

    engine = open_engine()
    a, b = (find_run(engine.ledger, experiment, name) for name in (run_a, run_b))
    found = compare_runs(engine, a, b)
    if as_json:
        print(found.model_dump_json(indent=1))
        return
    print(f"A: {found.a}\nB: {found.b}\n")
    rows = [
        [one.metric, point, quantity(one.a, one.unit), quantity(one.b, one.unit), change, words]
        for one in found.metrics[:_MOST_ROWS]
        for point, change, words in [metric_cells(one)]
    ]
    if rows:
        print_table(["Metric", "Point", "A", "B", "Change", ""], rows)
    if more := len(found.metrics) - len(rows):
        print(f"--json has {more:,} more.")
    print("" if rows else "Neither run has a metric.\n")
    if found.changed:
        print_table(["What differs", "A", "B"], ([one.what, *change_cells(one)] for one in found.changed))
    else:
        print("Nothing else that is recorded differs.")
    for note in found.notes:
        print(note)
