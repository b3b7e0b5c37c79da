"""`airflow-hpc doctor`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hpc.cli.arguments import seconds
from airflow_hpc.cli.project import current_project
from airflow_hpc.embedded.signals import INTERRUPTED, stop_signals

if TYPE_CHECKING:
    from airflow_hpc.engine.context import Engine


def doctor(
    cluster: Annotated[str, typer.Argument(help="A name in clusters.yaml.")],
    timeout: Annotated[str, typer.Option(help="How long to wait for the trial job.")] = "10m",
    job: Annotated[bool, typer.Option(help="Run a tiny job, to see that compute nodes reach work_root.")] = True,
    container: Annotated[
        list[str] | None,
        typer.Option(metavar="IMAGE", help="An image to try in a job, in place of those of the project's experiments."),
    ] = None,
) -> None:
    """Check that a cluster can run jobs, and say how to fix what is wrong."""
    if check_cluster(cluster, timeout, job, container or []):
        raise typer.Exit(1)


def check_cluster(cluster: str, timeout: str, job: bool, images: Sequence[str] = ()) -> set[str]:
    """Prints each diagnosis, and returns the topics of those that failed."""
    import asyncio

    from airflow_hpc.doctor.checks import examine
    from airflow_hpc.doctor.containers import containers_to_try
    from airflow_hpc.doctor.diagnosis import Diagnosis
    from airflow_hpc.doctor.trial_job import try_job
    from airflow_hpc.embedded.session import with_engine

    patience = seconds(timeout)
    failed: set[str] = set()

    def report(diagnosis: Diagnosis) -> None:
        if diagnosis.level == "failed":
            failed.add(diagnosis.topic)
        print(f"{diagnosis.level:<8} {diagnosis.topic}: {diagnosis.text}", flush=True)
        if diagnosis.fix:
            print(f"{'':<8} Fix: {diagnosis.fix}", flush=True)

    async def check(engine: "Engine") -> None:
        containers = containers_to_try(current_project(engine.settings), cluster, images)
        async for diagnosis in examine(engine, cluster):
            report(diagnosis)
        if job and not failed:
            _cancel_on_signals()
            print(f"{'':<8} Running a trial job. Ctrl-C cancels it.", flush=True)
            await try_job(engine, cluster, patience, report)
            for contained in containers if not failed else ():
                print(f"{'':<8} Running one in {contained['container'].image}.", flush=True)
                await try_job(engine, cluster, patience, report, contained)

    try:
        with_engine(check)
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise typer.Exit(INTERRUPTED) from None
    return failed


def _cancel_on_signals() -> None:
    """Only the first signal counts, so that an impatient second one cannot cut the clean-up short."""
    import asyncio

    task = asyncio.current_task()

    def cancel() -> None:
        if task and not task.cancelling():
            task.cancel()
        typer.echo("Removing the trial job. The next poll confirms it.", err=True)

    for number in stop_signals():
        asyncio.get_running_loop().add_signal_handler(number, cancel)
