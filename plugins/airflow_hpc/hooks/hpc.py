"""Looking at jobs and controlling them from a task's own code."""

import asyncio
from collections.abc import Sequence
from typing import Any

from airflow.sdk import BaseHook

from airflow_hpc.engine.control import control, find_jobs, find_targets
from airflow_hpc.engine.describe import describe_all
from airflow_hpc.engine.results.store import stored_result
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.model.states import Action

Names = str | Sequence[str]
Jobs = list[dict[str, Any]]


def as_names(jobs: Names | None) -> list[str]:
    """An upstream task that failed has left `None`."""
    return [name for name in ([jobs] if isinstance(jobs, str) else jobs or []) if name]


class HpcHook(BaseHook):
    """Looks at jobs and controls them from a task's own code.

    In each method, `jobs` is what a submit task returned, or the ids of jobs. An action returns once a poll has
    confirmed it. It raises an error if it is refused, or if `timeout` seconds pass.

    :param actor: the name under which actions appear in a job's timeline.
    """

    def __init__(self, actor: str = "HpcHook") -> None:
        super().__init__()
        self.actor = actor

    def jobs(self, jobs: Names) -> Jobs:
        """Returns the jobs as the ledger has them. The cluster is not asked."""
        ledger = new_engine(self.actor).ledger
        return describe_all(ledger, find_jobs(ledger, as_names(jobs), ended_too=True))

    def result(self, jobs: str) -> dict[str, Any]:
        """Returns the `result.json` of a set of jobs that has been collected."""
        return stored_result(new_engine(self.actor).ledger.sets.get(jobs)).model_dump(mode="json")

    def hold(self, jobs: Names, timeout: float | None = None) -> Jobs:
        """Keeps waiting or queued jobs from starting."""
        return self._control(Action.HOLD, jobs, timeout)

    def release(self, jobs: Names, timeout: float | None = None) -> Jobs:
        """Lets held jobs start."""
        return self._control(Action.RELEASE, jobs, timeout)

    def suspend(self, jobs: Names, timeout: float | None = None) -> Jobs:
        """Stops the processes of running jobs. The jobs keep their nodes."""
        return self._control(Action.SUSPEND, jobs, timeout)

    def resume(self, jobs: Names, timeout: float | None = None) -> Jobs:
        """Lets suspended jobs go on."""
        return self._control(Action.RESUME, jobs, timeout)

    def cancel(self, jobs: Names, timeout: float | None = None) -> Jobs:
        """Cancels jobs."""
        return self._control(Action.CANCEL, jobs, timeout)

    def _control(self, action: Action, jobs: Names, timeout: float | None) -> Jobs:
        async def act() -> Jobs:
            async with new_engine(self.actor) as engine:
                targets = find_targets(engine.ledger, as_names(jobs), action)
                return describe_all(engine.ledger, await control(engine, targets, action, timeout))

        return asyncio.run(act())
