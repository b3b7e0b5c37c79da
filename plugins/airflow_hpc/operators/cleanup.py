"""Cleaning up after a run."""

from airflow.sdk import Context

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results.cleanup import clean_up
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.hooks.tasks import task_key
from airflow_hpc.operators.base import SetOperator, fail
from airflow_hpc.operators.collect import HpcCheckOperator


class HpcCleanupOperator(SetOperator):
    """Cancels jobs that have not ended, collects them if no task has, and removes directories as `keep` says.

    Make it a teardown with no setup: `.as_teardown(on_failure_fail_dagrun=True)`. It then runs whatever has failed,
    and keeps a run that was marked failed from ending green.

    :param jobs: what a submit task returned, or a list of those.
    """

    def execute(self, context: Context) -> None:
        self._with_engine(self._clean_up)
        if self._patiently(lambda: self._was_cut_short(context)):
            fail("All is cleaned up. This task fails because the run was stopped before its jobs were checked.")

    async def _clean_up(self, engine: Engine) -> None:
        for set_id in as_names(self.jobs):
            await clean_up(engine, set_id)

    def _was_cut_short(self, context: Context) -> bool:
        """Marking a run with a teardown as failed only skips its other tasks, and skipped leaves make it green."""
        ti = context["ti"]
        beside = self.task_group.children.values() if self.task_group else ()
        checks = [task_key(task.task_id, ti.map_index) for task in beside if isinstance(task, HpcCheckOperator)]
        states = ti.get_task_states(dag_id=ti.dag_id, run_ids=[ti.run_id]).get(ti.run_id, {}) if checks else {}
        if not any(states.get(check) == "skipped" for check in checks):
            return False
        # A branch that was not taken skips the check too, but then no job exists and another task has succeeded.
        return bool(as_names(self.jobs)) or "failed" in states.values() or "success" not in states.values()
