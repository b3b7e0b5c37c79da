"""An experiment as a task group, or as a whole DAG."""

import logging
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, CronTriggerTimetable, Param, TaskGroup, get_parsing_context

from airflow_hpc.compat.forms import PLAIN_WORD
from airflow_hpc.compat.parsing import current_dag, message_first
from airflow_hpc.config.experiments import Definition, Source, Unloadable, definition_from
from airflow_hpc.factory import memory
from airflow_hpc.factory.tasks import add_tasks
from airflow_hpc.model import params
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment

MAX_ACTIVE_RUNS = 10_000
_AFTER_SUBMIT = ("wait", "collect", "check", "cleanup")
_FORM_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_STANDING_IN = "Its experiment no longer loads. Runs in flight go on, and new ones fail."
_PUT_OFF = "%s This becomes an import error once the DAGs of this file have no runs in flight."

log = logging.getLogger(__name__)


def experiment_group(
    experiment: Source,
    *,
    group_id: str | None = None,
    cluster: str | None = None,
    job_params: Mapping[str, Any] | None = None,
    inputs_from: TaskGroup | list[TaskGroup] | None = None,
    deferrable: bool = True,
) -> TaskGroup:
    """Adds the tasks `submit`, `wait`, `collect`, `check` and `cleanup` to the DAG that is being defined.

    An experiment with steps gets a group of these tasks for each step, and the group `all_steps`.

    :param experiment: the path of an experiment file, or a dict with the same keys. A relative path starts from the
        DAG's file. `schedule`, `timezone` and `timeout` are not used.
    :param group_id: the name of the task group. By default, the experiment's name.
    :param cluster: a cluster to use in place of the experiment's own. It is templated.
    :param job_params: values for the experiment's params. They are templated, and then checked as a trigger's are.
        The other params take the values of the DAG's params of the same names.
    :param inputs_from: task groups whose outputs become this group's inputs. This group runs after them.
    :param deferrable: `False` waits in an Airflow worker, for an Airflow that has no triggerer.
    """
    dag = current_dag()
    if dag is None:
        raise RuntimeError("Call experiment_group() inside a DAG.")
    definition = _definition_in(dag, experiment)
    earlier = [inputs_from] if isinstance(inputs_from, TaskGroup) else inputs_from or []
    if any("submit" not in {child.label for child in source.children.values()} for source in earlier):
        raise InputError(
            "inputs_from cannot name an experiment with steps. Name one step: group.get_child_by_label(NAME)."
        )
    sets = [source.get_child_by_label("submit").output for source in earlier]  # type: ignore[attr-defined]
    name = definition.experiment.name if isinstance(definition, Definition) else definition.name
    with TaskGroup(group_id or name.replace(".", "_")) as group:
        first = add_tasks(dag, definition, deferrable, cluster=cluster, job_params=job_params, inputs_from=sets)
    for source in earlier:
        source.get_child_by_label("check") >> first
    return group


def _definition_in(dag: DAG, experiment: Source) -> Definition | Unloadable:
    folder = Path(dag.fileloc).parent
    source = _source(experiment, folder)
    try:
        definition = definition_from(experiment, folder)
    except InputError as error:
        built = memory.built_here().get(dag.dag_id)
        if built is None or source not in built.groups or not memory.must_import():
            raise error from message_first(error)
        log.warning(_PUT_OFF, error)
        return Unloadable(built.groups[source], str(error), built.graphs.get(source, {}))
    memory.remember_group(source, dag.dag_id, definition.experiment)
    return definition


def _source(experiment: Source, folder: Path) -> str:
    if isinstance(experiment, Definition):
        return memory.source_of(experiment.folder)
    return (
        f"name: {experiment.get('name')}" if isinstance(experiment, Mapping) else memory.source_of(folder / experiment)
    )


def build_dag(experiment: Source, *, cluster: str | None = None, **dag_args: Any) -> DAG:
    """Returns the DAG `hpc_<name>`, with the experiment's params as its trigger form.

    The DAG starts unpaused unless it has a schedule, and allows 10,000 runs at once.

    :param experiment: the path of an experiment file, or a dict with the same keys. A relative path starts from the
        current directory, so in a DAG file build it from `__file__`.
    :param cluster: a cluster to use in place of the experiment's own.
    :param dag_args: arguments for Airflow's `DAG`. They override those that come from the experiment.
    """
    source = _source(experiment, Path.cwd())
    try:
        definition = definition_from(experiment, Path.cwd())
    except InputError as error:
        for dag_id, built in memory.built_here().items():
            gone = Unloadable(built.name, str(error), built.graph)
            if (built.source, dag_id) == (source, dag_args.get("dag_id", gone.dag_id)) and memory.must_import():
                log.warning(_PUT_OFF, error)
                return stand_in_dag(gone, built.timeout, **dag_args)
        raise error from message_first(error)
    dag = dag_of(definition, cluster, **dag_args)
    memory.remember_dags(source, {dag.dag_id: definition.experiment})
    return dag


def stand_in_dag(gone: Unloadable, timeout: float | None, /, **dag_args: Any) -> DAG:
    """The same tasks, with no schedule. All but `submit` work from the ledger."""
    args = {**_common_args(gone.dag_id, timeout), "tags": {"hpc"}, **dag_args}
    args.update(description=_STANDING_IN, schedule=None)
    with DAG(**args) as dag:
        add_tasks(dag, gone, deferrable=True)
    return dag


def _common_args(dag_id: str, timeout: float | None) -> dict[str, Any]:
    return {
        "dag_id": dag_id,
        "catchup": False,
        "max_active_runs": MAX_ACTIVE_RUNS,
        "dagrun_timeout": timedelta(seconds=timeout) if timeout else None,
    }


def dag_of(definition: Definition, cluster: str | None = None, **dag_args: Any) -> DAG:
    with dag_without_tasks(definition, **dag_args) as dag:
        add_tasks(dag, definition, deferrable=True, cluster=cluster)
    return dag


def dag_without_tasks(definition: Definition, **dag_args: Any) -> DAG:
    """All that Airflow could refuse in an experiment is in this part."""
    spec = definition.experiment
    form = _form(spec)
    if (get_parsing_context().task_id or "").rpartition(".")[2] in _AFTER_SUBMIT:
        # Airflow checks a run's conf before every task, and the form may have changed since the run began.
        form = {name: Param(field.value) for name, field in form.items()}
    ours: dict[str, Any] = _common_args(spec.dag_id, spec.timeout) | {
        "description": spec.description,
        "schedule": _schedule(spec),
        # A paused DAG leaves a triggered run queued for ever. One with a schedule is the user's to switch on.
        "is_paused_upon_creation": None if spec.schedule else False,
        "tags": {"hpc", *spec.tags},
        "params": form,
    }
    return DAG(**ours | dag_args)


def _schedule(experiment: Experiment) -> str | CronTriggerTimetable | None:
    schedule, zone = experiment.schedule, experiment.timezone
    return CronTriggerTimetable(schedule, timezone=zone) if schedule and schedule != "@once" and zone else schedule


def _form(experiment: Experiment) -> dict[str, Param]:
    form = {name: _field(param) for name, param in experiment.all_params.items()}
    choices = experiment.allowed_clusters
    if len(experiment.cluster) > 1:
        anywhere = "Leave it empty to use whichever has a free slot."
        form["cluster"] = Param(None, anywhere, type=["null", "string"], enum=[None, *choices])
    elif len(choices) > 1:
        form["cluster"] = Param(choices[0], type="string", enum=choices)
    if experiment.swept_names or experiment.checkpoint or experiment.steps:
        about = "The id of an earlier run. Only its failed jobs run, with the params and checkpoints that they had."
        form["rerun_failed"] = Param(None, about, type=["null", "string"], section="Run again")
    about = "One on each line, such as commit=4f2a. They are kept with the run's metrics, and do not reach its jobs."
    form["labels"] = Param(None, about, type=["null", "string", "object"], section="Labels")
    return form


def _field(param: params.Param) -> Param:
    schema = param.model_dump(include={"enum", "minimum", "maximum"}, exclude_none=True)
    kind = _FORM_TYPES[type(param.default)]
    if kind == "string" and param.enum is None and param.pattern:
        schema["pattern"] = param.text_pattern
    elif kind == "string" and param.enum is None:
        # The default is the author's own, so it need not keep to the rule.
        schema |= {"if": {"const": param.default}, "else": {"format": PLAIN_WORD}}
    return Param(param.default, param.description, type=[kind, "null"] if param.default == "" else kind, **schema)
