"""An experiment as a task group, or as a whole DAG."""

from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Asset, Param, TaskGroup
from airflow.sdk.definitions._internal.contextmanager import DagContext

from airflow_hpc.config.experiments import Definition, Source, definition_from
from airflow_hpc.model import params
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.operators.cleanup import HpcCleanupOperator
from airflow_hpc.operators.collect import HpcCheckOperator, HpcCollectOperator
from airflow_hpc.operators.submit import HpcSubmitOperator
from airflow_hpc.sensors.job import HpcJobSensor

MAX_ACTIVE_RUNS = 10_000
# Every task can be tried again without harm, so a worker that dies fails no run.
_TASK_DEFAULTS = {"retries": 3, "retry_delay": timedelta(seconds=10)}
_FORM_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def experiment_group(
    experiment: Source,
    *,
    group_id: str | None = None,
    cluster: str | None = None,
    job_params: Mapping[str, Any] | None = None,
    inputs_from: TaskGroup | list[TaskGroup] | None = None,
    deferrable: bool = True,
) -> TaskGroup:
    """The tasks `submit`, `wait`, `collect`, `check` and `cleanup`, in the DAG that is being defined.

    The outputs of the groups in `inputs_from` become this one's inputs, and it runs after them.
    The other arguments are those of `HpcSubmitOperator` and `HpcJobSensor`.
    """
    dag = DagContext.get_current()
    if dag is None:
        raise RuntimeError("Call experiment_group() inside a DAG.")
    definition = definition_from(experiment, Path(dag.fileloc).parent)
    earlier = [inputs_from] if isinstance(inputs_from, TaskGroup) else inputs_from or []
    sets = [source.get_child_by_label("submit").output for source in earlier]  # type: ignore[attr-defined]
    with TaskGroup(group_id or definition.experiment.name.replace(".", "_")) as group:
        submit = _chain(dag, definition, deferrable, cluster=cluster, job_params=job_params, inputs_from=sets)
    for source in earlier:
        source.get_child_by_label("check") >> submit
    return group


def build_dag(experiment: Source, *, cluster: str | None = None, **dag_args: Any) -> DAG:
    """The DAG `hpc_<name>`, with the params as its trigger form. `dag_args` go to `DAG`, and beat ours.

    A relative path starts from the current directory, so in a DAG file build it from `__file__`.
    """
    definition = definition_from(experiment, Path.cwd())
    spec = definition.experiment
    ours: dict[str, Any] = {
        "dag_id": spec.dag_id,
        "description": spec.description,
        "schedule": spec.schedule,
        "catchup": False,
        "max_active_runs": MAX_ACTIVE_RUNS,
        "dagrun_timeout": timedelta(seconds=spec.timeout) if spec.timeout else None,
        # A paused DAG leaves a triggered run queued for ever. One with a schedule is the user's to switch on.
        "is_paused_upon_creation": None if spec.schedule else False,
        "tags": {"hpc", *spec.tags},
        "params": _form(spec),
    }
    with DAG(**ours | dag_args) as dag:
        _chain(dag, definition, deferrable=True, cluster=cluster)
    return dag


def _chain(dag: DAG, definition: Definition, deferrable: bool, **submit_args: Any) -> HpcSubmitOperator:
    common: dict[str, Any] = {name: value for name, value in _TASK_DEFAULTS.items() if name not in dag.default_args}
    submit = HpcSubmitOperator(task_id="submit", experiment=definition, **submit_args, **common)
    common["jobs"] = submit.output
    wait = HpcJobSensor(task_id="wait", deferrable=deferrable, **common)
    collect = HpcCollectOperator(task_id="collect", outlets=[Asset(definition.experiment.dag_id)], **common)
    check = HpcCheckOperator(task_id="check", trigger_rule="all_success", **common)
    cleanup = HpcCleanupOperator(task_id="cleanup", **common).as_teardown(on_failure_fail_dagrun=True)
    wait >> collect >> cleanup
    [wait, collect] >> check
    return submit


def _form(experiment: Experiment) -> dict[str, Param]:
    form = {name: _field(param) for name, param in experiment.params.items()}
    choices = experiment.allowed_clusters
    if len(experiment.cluster) > 1:
        anywhere = "Leave it empty to use whichever has a free slot."
        form["cluster"] = Param(None, anywhere, type=["null", "string"], enum=[None, *choices])
    elif len(choices) > 1:
        form["cluster"] = Param(choices[0], type="string", enum=choices)
    if experiment.sweep:
        about = "The id of an earlier run. Only its failed points run, with the params that they had."
        form["rerun_failed"] = Param(None, about, type=["null", "string"], section="Run again")
    return form


def _field(param: params.Param) -> Param:
    schema = param.model_dump(include={"enum", "minimum", "maximum"}, exclude_none=True)
    kind = _FORM_TYPES[type(param.default)]
    if kind == "string" and param.enum is None:
        schema["pattern"] = param.text_pattern
    return Param(param.default, param.description, type=[kind, "null"] if param.default == "" else kind, **schema)
