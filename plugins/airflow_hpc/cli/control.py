"""`airflow-hpc cancel`, `hold`, `release`, `suspend`, `resume` and `drain`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from airflow_hpc.cli.arguments import JobNames, seconds
from airflow_hpc.model.errors import ControlError
from airflow_hpc.model.states import Action

Timeout = Annotated[
    str | None,
    typer.Option(help="How long to wait for a poll to confirm it. By default, a minute and four polls."),
]


def _control(action: Action, names: Sequence[str], timeout: str | None) -> None:
    from airflow_hpc.embedded.session import with_engine
    from airflow_hpc.engine.control import control, find_targets

    limit = None if timeout is None else seconds(timeout)
    jobs = with_engine(lambda engine: control(engine, find_targets(engine.ledger, names, action), action, limit))
    print("\n".join(f"{job.id}: {job.outcome}" for job in jobs) or "No job of it is live.")


def cancel(jobs: JobNames, timeout: Timeout = None) -> None:
    """Cancel jobs."""
    _control(Action.CANCEL, jobs, timeout)


def hold(jobs: JobNames, timeout: Timeout = None) -> None:
    """Keep waiting or queued jobs from starting."""
    _control(Action.HOLD, jobs, timeout)


def release(jobs: JobNames, timeout: Timeout = None) -> None:
    """Let held jobs start."""
    _control(Action.RELEASE, jobs, timeout)


def suspend(jobs: JobNames, timeout: Timeout = None) -> None:
    """Stop running jobs' processes. They keep their nodes."""
    _control(Action.SUSPEND, jobs, timeout)


def resume(jobs: JobNames, timeout: Timeout = None) -> None:
    """Let suspended jobs go on."""
    _control(Action.RESUME, jobs, timeout)


def drain(
    cluster: Annotated[str, typer.Argument(help="A name in clusters.yaml.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take jobs again.")] = False,
) -> None:
    """Submit no new jobs to a cluster. Those that it has go on."""
    from airflow_hpc.embedded.session import open_engine

    engine = open_engine()
    status = engine.cluster(cluster).status
    engine.ledger.leases.set(cluster, drained=not undo, nudged=True)
    if undo and status != "online":
        raise ControlError(f"{cluster} is still {status}: its `status` in clusters.yaml decides that.")
    print(f"{cluster} {'is no longer' if undo else 'is'} draining.")
