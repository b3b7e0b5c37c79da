"""Holding, releasing, suspending, resuming and cancelling jobs from a DAG."""

from collections.abc import Sequence
from typing import Any

from airflow.sdk import Context

from airflow_hpc.hooks.hpc import HpcHook, as_names
from airflow_hpc.model.states import Action
from airflow_hpc.operators.base import SetOperator, fail


class HpcControlOperator(SetOperator):
    """Holds, releases, suspends, resumes or cancels jobs. It succeeds once a poll has confirmed that for every job.

    :param jobs: what a submit task returned, or the ids of jobs.
    :param action: `hold`, `release`, `suspend`, `resume` or `cancel`.
    :param timeout: how many seconds to wait for the confirmation. By default, a minute and four polls.
    """

    template_fields: Sequence[str] = ("jobs", "action")

    def __init__(self, *, jobs: Any, action: str, timeout: float | None = None, **kwargs: Any) -> None:
        super().__init__(jobs=jobs, **kwargs)
        self.action = action
        self.timeout = timeout

    def execute(self, context: Context) -> None:
        if self.action not in list(Action):
            fail(f"action must be one of {', '.join(Action)}, not {self.action!r}.")
        hook = HpcHook(f"task {self.dag_id}.{self.task_id}")
        jobs = self._patiently(lambda: getattr(hook, self.action)(as_names(self.jobs), self.timeout))
        self.log.info("The %s is confirmed for %d job(s).", self.action, len(jobs))
