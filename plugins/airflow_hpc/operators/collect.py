"""Collecting results, and giving the run its verdict."""

import logging
from typing import Any

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowSkipException

from airflow_hpc.engine.collect import collect
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.store import stored_result
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.model.result import RunResult
from airflow_hpc.operators.base import SetOperator, fail

_MOST_OUTPUTS_IN_XCOM = 50

log = logging.getLogger(__name__)


class HpcCollectOperator(SetOperator):
    """Copies logs and outputs to the results store, applies checks and metrics, and writes `result.json`.

    It runs after failures too. Returns `set_id`, `state`, `result_url` and, for one job, its `outputs`;
    a list of those if `jobs` is a list.
    """

    def __init__(self, *, jobs: Any, trigger_rule: str = "all_done", **kwargs: Any) -> None:
        super().__init__(jobs=jobs, trigger_rule=trigger_rule, **kwargs)

    def execute(self, context: Context) -> dict[str, Any] | list[dict[str, Any]]:
        if not as_names(self.jobs):
            raise AirflowSkipException("There is nothing to collect: no job was recorded.")
        summaries = self._with_engine(self._collect)
        for outlet in self.outlets:
            context["outlet_events"][outlet].extra = {k: v for k, v in summaries[-1].items() if k != "outputs"}
        return summaries[0] if isinstance(self.jobs, str) else summaries

    async def _collect(self, engine: Engine) -> list[dict[str, Any]]:
        return [_summary(set_id, await collect(engine, set_id)) for set_id in as_names(self.jobs)]


def _summary(set_id: str, result: RunResult) -> dict[str, Any]:
    log.info("Collected into %s", result.url)
    outputs = result.jobs[0].outputs if len(result.jobs) == 1 else {}
    return {
        "set_id": set_id,
        "state": result.state,
        "result_url": result.url,
        "outputs": outputs if len(outputs) <= _MOST_OUTPUTS_IN_XCOM else {},
    }


class HpcCheckOperator(SetOperator):
    """Fails unless `result.json` says `succeeded`.

    Make it a leaf after the sensor and the collect task: without one, Airflow shows a failed run as green.
    """

    def execute(self, context: Context) -> None:
        if not as_names(self.jobs):
            fail("There is nothing to check: no job was recorded.")
        sets = new_engine(self.task_id).ledger.sets
        for set_id in as_names(self.jobs):
            result = stored_result(sets.get(set_id))
            if result.state != "succeeded":
                fail("\n".join([f"The run {result.state}. See {result.url}", *result.faults()[:20]]))
