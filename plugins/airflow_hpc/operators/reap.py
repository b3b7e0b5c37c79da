"""The reaper as a task."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from airflow.sdk import BaseNotifier, BaseOperator, Context
from airflow.sdk.exceptions import AirflowRuntimeError

from airflow_hpc.compat import metrics
from airflow_hpc.engine.reaper.owners import RunKey
from airflow_hpc.engine.reaper.reap import Finding, findings_table, reap
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.hooks.tasks import task_key


class ReapOperator(BaseOperator):
    def __init__(self, *, notifier: BaseNotifier | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.notifier = notifier

    def execute(self, context: Context) -> dict[str, int]:
        dry_run = bool(context["params"].get("dry_run"))
        findings = asyncio.run(self._reap(context, dry_run))
        table, counts = findings_table(findings), Counter(finding.rule for finding in findings)
        self.log.info("%s\n%s", "A dry run would do this:" if dry_run else "Since the last pass:", table)
        if not dry_run:
            for (cluster, rule), count in Counter((f.cluster, f.rule) for f in findings).items():
                metrics.count(f"hpc.reaper.{rule}", count, tags={"cluster": cluster})
            if self.notifier and any(finding.needs_attention for finding in findings):
                notice: Any = {**context, "hpc_report": table, "hpc_findings": [vars(f) for f in findings]}
                self.notifier(notice)
        return {str(rule): count for rule, count in counts.items()}

    async def _reap(self, context: Context, dry_run: bool) -> list[Finding]:
        async with new_engine("reaper") as engine:
            return await reap(engine, lambda runs: self._run_states(context, runs), dry_run)

    def _run_states(self, context: Context, runs: Sequence[RunKey]) -> dict[RunKey, str | None]:
        states: dict[RunKey, str | None] = {}
        ti = context["ti"]
        ask = cache(lambda dag, run, task: ti.get_task_states(dag_id=dag, run_ids=[run], task_ids=[task]).get(run, {}))
        for key in runs:
            dag_id, run_id, task_id, map_index = key
            try:
                if task_id:
                    states[key] = ask(dag_id, run_id, task_id).get(task_key(task_id, map_index))
                else:
                    states[key] = ti.get_dagrun_state(dag_id, run_id)
            except AirflowRuntimeError as error:
                if self._is_deleted(context, dag_id, run_id):
                    states[key] = None
                else:
                    self.log.warning("Airflow gave no answer about %s %s: %s", dag_id, run_id, error)
        return states

    def _is_deleted(self, context: Context, dag_id: str, run_id: str) -> bool:
        """A count of none is an answer. An error, even a 404, could come from anything on the way."""
        try:
            return context["ti"].get_dr_count(dag_id, run_ids=[run_id]) == 0
        except AirflowRuntimeError:
            return False
