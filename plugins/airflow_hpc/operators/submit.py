"""Submitting an experiment's jobs."""

import getpass
import logging
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from airflow.sdk import Context

from airflow_hpc.config.experiments import Definition, Source, definition_from
from airflow_hpc.config.topology import topology_warnings
from airflow_hpc.engine import submit
from airflow_hpc.engine.choices import chosen_clusters, failed_points
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.handover import fetch_outputs
from airflow_hpc.engine.owners import OWNER_PROCESS_VARIABLE
from airflow_hpc.engine.plan import Plan, all_points, make_plan
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.model.errors import ClusterError, InputError, LoginError
from airflow_hpc.model.job import Owner
from airflow_hpc.model.params import RUN_OPTIONS, check_labels, choose_values
from airflow_hpc.operators.base import EngineOperator

log = logging.getLogger(__name__)


class HpcSubmitOperator(EngineOperator):
    """Records an experiment's jobs, stages its files and submits. Returns the id of the set of jobs.

    A retry attaches to the same jobs. Clearing the task cancels them, and starts new ones.

    :param experiment: the path of an experiment file, or a dict with the same keys. Relative paths
        start from the DAG's file.
    :param cluster: in place of the experiment's own, and of the run's choice.
    :param job_params: values for the experiment's params, in place of the run's.
    :param inputs_from: what other submit tasks returned. Their collected outputs become inputs.
    """

    # The experiment is not templated here: its own templates keep a param from becoming shell text.
    template_fields: Sequence[str] = ("cluster", "job_params", "inputs_from")

    def __init__(
        self,
        *,
        experiment: Source,
        cluster: str | None = None,
        job_params: Mapping[str, Any] | None = None,
        inputs_from: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.experiment = experiment
        self.cluster = cluster
        self.job_params = job_params
        self.inputs_from = inputs_from

    def _waits_out(self, error: ClusterError) -> bool:
        """Nothing is running yet, so whoever can mend a login, or is watching, should hear at once."""
        return not isinstance(error, LoginError) and OWNER_PROCESS_VARIABLE not in os.environ

    def execute(self, context: Context) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            return self._with_engine(lambda engine: self._submit(engine, context, Path(scratch)))

    async def _submit(self, engine: Engine, context: Context, scratch: Path) -> str:
        owner, plan = _owner(engine, context), None
        job_set = submit.attached_set(engine, owner, first_try=context["ti"].try_number == 1)
        if job_set:
            log.info("Attached to the %d job(s) of set %s.", job_set.size, job_set.id)
        else:
            plan = self._plan(engine, context, owner, scratch)
            labels = check_labels(context["params"].get("labels") or {})
            job_set = await submit.record_set(engine, plan, owner, labels)
            log.info("Recorded %d job(s) as set %s.", job_set.size, job_set.id)
        # Pushed now, so that collect and cleanup find the set even if the rest of this task fails.
        context["ti"].xcom_push("return_value", job_set.id)
        if submit.needs_staging(engine, job_set):
            await submit.stage_set(engine, job_set, plan or self._plan(engine, context, owner, scratch))
        await submit.submit_now(engine, job_set)
        return job_set.id

    def _plan(self, engine: Engine, context: Context, owner: Owner, scratch: Path) -> Plan:
        definition = definition_from(self.experiment, Path(self.dag.fileloc).parent)
        experiment, params = definition.experiment, context["params"]
        values = choose_values(experiment.params, self._given_values(definition, context))
        if earlier_run := params.get("rerun_failed"):
            points = failed_points(engine.ledger, owner, experiment, earlier_run)
        else:
            points = all_points(experiment, values)
        names = [self.cluster] if self.cluster else chosen_clusters(experiment, params.get("cluster"))
        clusters = {name: engine.cluster(name) for name in names}
        plan = make_plan(definition, points, clusters, self._inputs_from(engine, scratch))
        for warning in [*plan.warnings, *topology_warnings(engine.settings, clusters)]:
            log.warning("%s", warning)
        return plan

    def _given_values(self, definition: Definition, context: Context) -> dict[str, object]:
        experiment = definition.experiment
        given = {name: context["params"][name] for name in experiment.params if name in context["params"]}
        if self.dag_id == experiment.dag_id:
            # All of this DAG's conf is meant for the experiment, so a misspelt name must not pass unnoticed.
            conf = context["dag_run"].conf or {}
            given = {name: value for name, value in conf.items() if name not in RUN_OPTIONS} | given
        # The trigger form sends an empty field as null.
        return {name: "" if value is None else value for name, value in given.items()} | dict(self.job_params or {})

    def _inputs_from(self, engine: Engine, scratch: Path) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for set_id in as_names(self.inputs_from):
            outputs = fetch_outputs(engine.ledger.sets.get(set_id), scratch)
            if clash := sorted(outputs.keys() & files.keys()):
                raise InputError(f"inputs_from: two of the tasks have an output '{clash[0]}'.")
            files |= outputs
        return files


def _owner(engine: Engine, context: Context) -> Owner:
    ti, process = context["ti"], os.environ.get(OWNER_PROCESS_VARIABLE)
    return Owner(
        engine.settings.installation,
        ti.dag_id,
        ti.run_id,
        ti.task_id,
        map_index=-1 if ti.map_index is None else ti.map_index,
        # A clear raises max_tries, and a retry does not.
        generation=ti.max_tries,
        task_instance=str(ti.id),
        process=process,
        user=getpass.getuser() if process else context["dag_run"].triggering_user_name,
    )
