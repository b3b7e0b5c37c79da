"""The tasks of an experiment with steps that differ from those of any other."""

import asyncio
import logging
from pathlib import Path
from typing import Any

from airflow.sdk import Context

from airflow_hpc.benchmarks.reports.summary import faults
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.planning.choices import run_to_repeat
from airflow_hpc.engine.planning.plan import Plan, plan_ahead
from airflow_hpc.engine.planning.steps import step_to_run
from airflow_hpc.engine.results.cleanup import clean_up
from airflow_hpc.engine.results.steps import current_steps, joined_result, store_joined
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.hooks.secrets import read_secrets
from airflow_hpc.model.job_set import Owner
from airflow_hpc.model.params import choose_values
from airflow_hpc.operators.base import fail
from airflow_hpc.operators.cleanup import HpcCleanupOperator
from airflow_hpc.operators.collect import HpcCheckOperator, HpcCollectOperator
from airflow_hpc.operators.submit import HpcSubmitOperator

log = logging.getLogger(__name__)


class HpcStepOperator(HpcSubmitOperator):
    """Submits one step of an experiment."""

    def __init__(self, *, step: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.step = step

    async def _plan(self, engine: Engine, context: Context, owner: Owner, scratch: Path) -> Plan:
        whole, params = self._definition(), context["params"]
        study = whole.experiment
        values = choose_values(study.all_params, self._given_values(whole, context))
        repeated = run_to_repeat(params.get("rerun_failed"))
        definition, points, record = step_to_run(
            engine.ledger,
            whole,
            self.step,
            owner,
            values,
            repeated,
            scratch,
            self.job_params or (),
        )
        earlier = current_steps(engine.ledger, owner, str(repeated)) if repeated else {}
        placed = {name for name, step in study.steps.items() if "cluster" in step.model_fields_set}
        like_the_run = next((one for name, one in earlier.items() if name not in placed), None)
        chosen = self._clusters(engine, context, study, like_the_run)

        def clusters_of(name: str) -> list[str]:
            if name not in placed:
                return chosen
            return self._clusters(engine, context, study.step(name), earlier.get(name), may_choose=False)

        # A mistake in the last step should not cost the allocations of all the others.
        for name, other in whole.steps().items() if not record.needs else ():
            clusters = {cluster: engine.cluster(cluster) for cluster in clusters_of(name)}
            plan_ahead(other, study.values_for(other.experiment, record.values), clusters, most_points=1)
            await asyncio.to_thread(read_secrets, other)
        return await self._plan_points(engine, context, definition, points, clusters_of(self.step), scratch, record)


class HpcJoinOperator(HpcCollectOperator):
    """Writes one `result.json`, with its reports, for all steps."""

    def execute(self, context: Context) -> dict[str, Any]:
        [summary] = super().execute(context)
        assert isinstance(summary, dict)
        return summary

    async def _collect(self, engine: Engine) -> list[dict[str, Any]]:
        result = store_joined(engine.ledger, as_names(self.jobs), engine.settings.results_url)
        if result is None:
            fail("There is nothing to collect: no step has been recorded.")
        log.info("Collected all steps into %s", result.url)
        steps = {name: step.state for name, step in result.steps.items()}
        return [{"state": result.state, "result_url": result.url, "steps": steps}]


class HpcJoinedCheckOperator(HpcCheckOperator):
    """Fails unless every step has succeeded, on the present outputs of those that it needs."""

    async def _check(self, engine: Engine) -> None:
        owner = engine.ledger.sets.get(as_names(self.jobs)[0]).owner
        result = joined_result(engine.ledger, owner, engine.settings.results_url)
        if not result or result.state != "succeeded":
            fail("\n".join(["The run has not succeeded.", *(faults(result)[:20] if result else ())]))


class HpcLastCleanupOperator(HpcCleanupOperator):
    """Also removes the directories that were kept for a step which never ran."""

    async def _clean_up(self, engine: Engine) -> None:
        for set_id in as_names(self.jobs):
            await clean_up(engine, set_id, run_is_over=True)
