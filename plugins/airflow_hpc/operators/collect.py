"""Collecting results, and giving the run its verdict."""

import logging
from typing import Any

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowSkipException

from airflow_hpc.benchmarks.reports.summary import faults
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results.collect import collect
from airflow_hpc.engine.results.store import stored_result
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.model.result import RunResult
from airflow_hpc.operators.base import SetOperator, fail

_MOST_OUTPUTS_IN_XCOM = 50

log = logging.getLogger(__name__)


class HpcCollectOperator(SetOperator):
    """Copies logs and outputs to the results store, applies checks and metrics, and writes `result.json`.

    It also runs after failures, and first cancels jobs that have not ended. It returns `set_id`, `state` and
    `result_url`. For a single job with up to 50 outputs, it also returns `outputs`. If `jobs` is a list, so is the
    return value.

    :param jobs: what a submit task returned, or a list of those.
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
    for line in result.advice:
        log.info("%s", line)
    outputs = result.jobs[0].outputs if len(result.jobs) == 1 else {}
    return {
        "set_id": set_id,
        "state": result.state,
        "result_url": result.url,
        "outputs": outputs if len(outputs) <= _MOST_OUTPUTS_IN_XCOM else {},
    }


class HpcCheckOperator(SetOperator):
    """Fails unless `result.json` says `succeeded`.

    Make it a leaf after the sensor and the collect task. Without it, Airflow shows a failed run as green.

    :param jobs: what a submit task returned, or a list of those.
    """

    def execute(self, context: Context) -> None:
        if not as_names(self.jobs):
            fail("There is nothing to check: no job was recorded.")
        self._with_engine(self._check)

    async def _check(self, engine: Engine) -> None:
        for set_id in as_names(self.jobs):
            job_set = engine.ledger.sets.get(set_id)
            # The ledger has the file's verdict, and the file of a large run takes much memory to read.
            if job_set.result_state != "succeeded":
                result = stored_result(job_set)
                fail("\n".join([f"The run {result.state}. See {result.url}", *faults(result)[:20]]))
