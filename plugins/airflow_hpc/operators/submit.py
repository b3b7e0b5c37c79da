"""Submitting an experiment's jobs."""

import asyncio
import getpass
import logging
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from airflow.sdk import Context

from airflow_hpc.config.experiments import Definition, Source, Unloadable, definition_from
from airflow_hpc.config.topology import topology_warnings
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.timeline import Topic
from airflow_hpc.engine.planning import recording
from airflow_hpc.engine.planning.choices import (
    chosen_clusters,
    clusters_again,
    failed_points,
    refuse_other_values,
    run_to_repeat,
    set_to_repeat,
)
from airflow_hpc.engine.planning.handover import inputs_from, refuse_parts
from airflow_hpc.engine.planning.plan import Plan, Point, all_points, make_plan
from airflow_hpc.engine.planning.sources import pinned_sources, source_to_record
from airflow_hpc.engine.reaper.owners import OWNER_PROCESS_VARIABLE
from airflow_hpc.hooks.bundle import publish_clusters
from airflow_hpc.hooks.connections import OUTAGES
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.hooks.secrets import read_secrets
from airflow_hpc.hooks.source import fetch_source
from airflow_hpc.model.errors import HpcError, InputError, LoginError
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.params import RUN_OPTIONS, check_labels, choose_values
from airflow_hpc.model.steps import StepOfRun
from airflow_hpc.operators.base import EngineOperator

log = logging.getLogger(__name__)


class HpcSubmitOperator(EngineOperator):
    """Records an experiment's jobs, copies its inputs to the cluster, and submits what the limits allow.

    It returns the id of the set of jobs. A retry of the task attaches to the same jobs. Clearing the task cancels
    them, and starts new ones.

    :param experiment: the path of an experiment file, or a dict with the same keys. A relative path starts from the
        DAG's file.
    :param cluster: a cluster to use in place of the experiment's own, and of the run's choice.
    :param job_params: values for the experiment's params, in place of the run's.
    :param inputs_from: what other submit tasks returned. The outputs of their jobs become inputs.
    """

    # The experiment is not templated here: its own templates keep a param from becoming shell text.
    template_fields: Sequence[str] = ("cluster", "job_params", "inputs_from")

    def __init__(
        self,
        *,
        experiment: Source | Unloadable,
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
        publish_clusters()

    def _waits_out(self, error: HpcError) -> bool:
        """Nothing is running yet, so whoever can mend a login, or is watching, should hear at once."""
        is_watched = OWNER_PROCESS_VARIABLE in os.environ
        return isinstance(error, OUTAGES) or not (isinstance(error, LoginError) or is_watched)

    def execute(self, context: Context) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            return self._with_engine(lambda engine: self._submit(engine, context, Path(scratch)))

    async def _submit(self, engine: Engine, context: Context, scratch: Path) -> str:
        owner, plan = owner_of(engine, context), None
        job_set = recording.attached_set(engine, owner, first_try=context["ti"].try_number == 1)
        if job_set:
            log.info("Attached to the %d job(s) of set %s.", job_set.size, job_set.id)
        else:
            labels = check_labels(context["params"].get("labels") or {})
            plan = await self._plan(engine, context, owner, scratch)
            job_set = await recording.record_set(engine, plan, owner, labels)
            log.info("Recorded %d job(s) as set %s.", job_set.size, job_set.id, extra={"topic": Topic.JOB})
        # Pushed now, so that collect and cleanup find the set even if the rest of this task fails.
        context["ti"].xcom_push("return_value", job_set.id)
        if recording.needs_staging(engine, job_set):
            await recording.stage_set(engine, job_set, plan or await self._plan(engine, context, owner, scratch))
        await recording.submit_now(engine, job_set)
        return job_set.id

    def _definition(self) -> Definition:
        if isinstance(self.experiment, Unloadable):
            raise InputError(f"The experiment {self.experiment.name} no longer loads. {self.experiment.problem}")
        return definition_from(self.experiment, Path(self.dag.fileloc).parent)

    async def _plan(self, engine: Engine, context: Context, owner: Owner, scratch: Path) -> Plan:
        definition = self._definition()
        experiment, params = definition.experiment, context["params"]
        if experiment.steps:
            raise definition.error(("steps",), "each step needs tasks of its own. Use experiment_group or build_dag.")
        values = choose_values(experiment.params, self._given_values(definition, context))
        if earlier_run := run_to_repeat(params.get("rerun_failed")):
            points = failed_points(engine.ledger, owner, experiment, earlier_run)
            refuse_other_values(experiment, values, points[0].params, self.job_params or ())
        else:
            points = all_points(experiment, values)
        earlier = set_to_repeat(engine.ledger, owner, earlier_run) if earlier_run else None
        names = self._clusters(engine, context, experiment, earlier)
        return await self._plan_points(engine, context, definition, points, names, scratch)

    def _clusters(
        self, engine: Engine, context: Context, experiment: Experiment, earlier: JobSet | None, may_choose: bool = True
    ) -> list[str]:
        """`earlier` is a set of the run that this one finishes."""
        if self.cluster:
            return [self.cluster]
        usual = chosen_clusters(experiment, context["params"].get("cluster") if may_choose else None)
        if not earlier:
            return usual
        # Whoever runs a command can edit the file too.
        allowed = None if OWNER_PROCESS_VARIABLE in os.environ else experiment.allowed_clusters
        if may_choose and (context["dag_run"].conf or {}).get("cluster"):
            allowed = []  # The choice stands.
        return clusters_again(engine.ledger, earlier, usual, allowed)

    async def _plan_points(
        self,
        engine: Engine,
        context: Context,
        definition: Definition,
        points: Sequence[Point],
        names: Sequence[str],
        scratch: Path,
        step: StepOfRun | None = None,
    ) -> Plan:
        clusters = {name: engine.cluster(name) for name in names}
        earlier = [engine.ledger.sets.get(set_id) for set_id in as_names(self.inputs_from)]
        repeated = run_to_repeat(context["params"].get("rerun_failed"))
        refuse_parts(engine.ledger, earlier, repeated)
        files, links = inputs_from(engine.ledger, earlier, clusters, scratch)
        sources = pinned_sources(engine.ledger, owner_of(engine, context), step, repeated)
        if checkout := await fetch_source(definition, points, scratch, sources):
            for name in checkout.files.keys() & {name.partition("/")[0] for name in (*files, *links)}:
                raise definition.error(("source",), f"its '{name}' also comes from an earlier job. Use `into`.")
            files |= checkout.files
        plan = make_plan(definition, points, clusters, files, linked_inputs=links)
        read_sets = [*(step.needs.values() if step else ()), *(job_set.id for job_set in earlier)]
        plan.step, plan.source = (
            step,
            source_to_record(engine.ledger, checkout.provenance if checkout else None, read_sets),
        )
        for warning in [*plan.warnings, *topology_warnings(engine.settings, clusters)]:
            log.warning("%s", warning)
        plan.secrets = await asyncio.to_thread(read_secrets, definition) if definition.experiment.secrets else {}
        return plan

    def _given_values(self, definition: Definition, context: Context) -> dict[str, object]:
        experiment = definition.experiment
        given = {name: context["params"][name] for name in experiment.all_params if name in context["params"]}
        if self.dag_id == experiment.dag_id:
            # All of this DAG's conf is meant for the experiment, so a misspelt name must not pass unnoticed.
            conf = context["dag_run"].conf or {}
            given = {name: value for name, value in conf.items() if name not in RUN_OPTIONS} | given
        # The trigger form sends an empty field as null.
        return {name: "" if value is None else value for name, value in given.items()} | dict(self.job_params or {})


def owner_of(engine: Engine, context: Context) -> Owner:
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
