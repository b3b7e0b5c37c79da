"""`airflow-hpc doctor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hpc.cli.arguments import seconds
from airflow_hpc.cli.signals import INTERRUPTED, stop_signals

if TYPE_CHECKING:
    from airflow_hpc.engine.context import Engine
    from airflow_hpc.engine.doctor import Finding


def doctor(
    cluster: Annotated[str, typer.Argument(help="A name in clusters.yaml.")],
    timeout: Annotated[str, typer.Option(help="How long to wait for the trial job.")] = "10m",
    job: Annotated[bool, typer.Option(help="Run a tiny job, to see that compute nodes reach work_root.")] = True,
) -> None:
    """Check that a cluster can run jobs, and say how to fix what is wrong."""
    import asyncio

    from airflow_hpc.cli.session import with_engine
    from airflow_hpc.engine.doctor import examine
    from airflow_hpc.engine.doctor_job import try_job

    patience, levels = seconds(timeout), set()

    def report(finding: "Finding") -> None:
        levels.add(finding.level)
        print(f"{finding.level:<8} {finding.topic}: {finding.text}", flush=True)
        if finding.fix:
            print(f"{'':<8} Fix: {finding.fix}", flush=True)

    async def check(engine: "Engine") -> None:
        async for finding in examine(engine, cluster):
            report(finding)
        if job and "failed" not in levels:
            _cancel_on_signals()
            print(f"{'':<8} Running a trial job. Ctrl-C cancels it.", flush=True)
            await try_job(engine, cluster, patience, report)

    try:
        with_engine(check)
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise typer.Exit(INTERRUPTED) from None
    if "failed" in levels:
        raise typer.Exit(1)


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
