"""Cleaning up after a run."""

from airflow.sdk import Context

from airflow_hpc.engine.cleanup import clean_up
from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.operators.base import SetOperator


class HpcCleanupOperator(SetOperator):
    """Cancels what still lives, collects what is uncollected, and removes directories as `keep` says.

    Make it a teardown with no setup, so that it runs whatever has failed: `.as_teardown()`.
    """

    def execute(self, context: Context) -> None:
        self._with_engine(self._clean_up)

    async def _clean_up(self, engine: Engine) -> None:
        for set_id in as_names(self.jobs):
            await clean_up(engine, set_id)
