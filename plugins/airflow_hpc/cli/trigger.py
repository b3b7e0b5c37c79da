"""`airflow-hpc trigger`."""

from pathlib import Path
from typing import Annotated

import typer

from airflow_hpc.cli.arguments import ClusterName, Labels, Params, RerunFailed, assignments, seconds
from airflow_hpc.model.errors import InputError


def trigger(
    experiment: Annotated[str, typer.Argument(help="The experiment's name.")],
    url: Annotated[str, typer.Option(envvar="AIRFLOW_HPC_URL", help="Airflow's address.")],
    params: Params = None,
    cluster: ClusterName = None,
    labels: Labels = None,
    rerun_failed: RerunFailed = None,
    run_id: Annotated[str | None, typer.Option(help="If this run exists, attach to it.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Follow the run, and exit with its verdict.")] = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML. Implies --wait.")] = None,
    download: Annotated[Path | None, typer.Option(metavar="DIR", help="Fetch the results. Implies --wait.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print result.json. Implies --wait.")] = False,
    timeout: Annotated[str, typer.Option(help="The deadline for everything.")] = "24h",
    retry_for: Annotated[str, typer.Option(help="How long the server may be out of reach.")] = "5m",
    keep_running: Annotated[
        bool, typer.Option("--keep-running", help="Do not cancel the run at the deadline, or when interrupted.")
    ] = False,
) -> None:
    """Start an experiment through Airflow's REST API, as a CI pipeline does.

    Set AIRFLOW_HPC_USERNAME and AIRFLOW_HPC_PASSWORD, or AIRFLOW_HPC_TOKEN.

    Exit codes: 0 success, 1 the run failed, 2 bad input, 3 server out of reach, 4 deadline, 130 interrupted.
    """
    import asyncio

    from airflow_hpc.cli.triggering import carry_out
    from airflow_hpc.client.order import Order

    if seconds(timeout) <= 0:
        raise InputError("--timeout must be longer than 0s.")
    order = Order(
        experiment=experiment,
        url=url,
        params=assignments(params),
        cluster=cluster,
        labels=assignments(labels),
        rerun_failed=rerun_failed,
        run_id=run_id,
        wait=bool(wait or junit or download or as_json),
        junit=junit,
        download=download,
        as_json=as_json,
        timeout=seconds(timeout),
        retry_for=seconds(retry_for),
        keep_running=keep_running,
    )
    raise typer.Exit(asyncio.run(carry_out(order)))
