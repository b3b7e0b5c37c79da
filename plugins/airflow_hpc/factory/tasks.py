"""The tasks of an experiment, in the DAG or task group that is being defined."""

from datetime import timedelta
from typing import Any

from airflow.sdk import DAG, Asset, BaseOperator, TaskGroup

from airflow_hpc.config.experiments import Definition, Unloadable
from airflow_hpc.model.steps import ALL_STEPS
from airflow_hpc.operators.cleanup import HpcCleanupOperator
from airflow_hpc.operators.collect import HpcCheckOperator, HpcCollectOperator
from airflow_hpc.operators.steps import (
    HpcJoinedCheckOperator,
    HpcJoinOperator,
    HpcLastCleanupOperator,
    HpcStepOperator,
)
from airflow_hpc.operators.submit import HpcSubmitOperator
from airflow_hpc.sensors.job import HpcJobSensor

LAST_TASKS = ["check", "cleanup", f"{ALL_STEPS}.check", f"{ALL_STEPS}.cleanup"]
# Every task can be tried again without harm, so a worker that dies fails no run.
_TASK_DEFAULTS = {"retries": 3, "retry_delay": timedelta(seconds=10)}
# A try that starts while the API server is away is lost, so the pauses together outlast a minute of that.
_GROWING_PAUSES = {"retry_exponential_backoff": 2.0, "max_retry_delay": timedelta(minutes=1)}


def add_tasks(
    dag: DAG, definition: Definition | Unloadable, deferrable: bool, **submit_args: Any
) -> list[BaseOperator]:
    """Returns the first of them."""
    ours = _TASK_DEFAULTS if "retry_delay" in dag.default_args else _TASK_DEFAULTS | _GROWING_PAUSES
    common: dict[str, Any] = {name: value for name, value in ours.items() if name not in dag.default_args}
    named = definition.experiment if isinstance(definition, Definition) else definition
    outlets, graph = [Asset(named.dag_id)], named.graph
    if not graph:
        submit = HpcSubmitOperator(task_id="submit", experiment=definition, **submit_args, **common)
        _follow(submit, deferrable, outlets, common)
        return [submit]

    submits: dict[str, BaseOperator] = {}
    checks: dict[str, BaseOperator] = {}
    for name, needs in graph.items():
        with TaskGroup(name):
            own = submit_args | ({"inputs_from": None} if needs else {})
            submits[name] = HpcStepOperator(task_id="submit", step=name, experiment=definition, **own, **common)
            checks[name] = _follow(submits[name], deferrable, [], common)
        submits[name].set_upstream([checks[need] for need in needs])
    with TaskGroup(ALL_STEPS):
        common["jobs"] = [submit.output for submit in submits.values()]
        collect = HpcJoinOperator(task_id="collect", outlets=outlets, **common)
        check = HpcJoinedCheckOperator(task_id="check", trigger_rule="all_success", **common)
        cleanup = HpcLastCleanupOperator(task_id="cleanup", **common).as_teardown(on_failure_fail_dagrun=True)
    # A check is not waited for where its sensor has failed, so the collect task has to be named too.
    collects = [submit.task_group.get_child_by_label("collect") for submit in submits.values() if submit.task_group]
    collect.set_upstream([*checks.values(), *collects])
    collect >> cleanup
    check.set_upstream([*checks.values(), collect])
    return [submits[name] for name, needs in graph.items() if not needs]


def _follow(submit: BaseOperator, deferrable: bool, outlets: list[Asset], common: dict[str, Any]) -> BaseOperator:
    """Returns the check."""
    common = common | {"jobs": submit.output}
    wait = HpcJobSensor(task_id="wait", deferrable=deferrable, **common)
    collect = HpcCollectOperator(task_id="collect", outlets=outlets, **common)
    check = HpcCheckOperator(task_id="check", trigger_rule="all_success", **common)
    cleanup = HpcCleanupOperator(task_id="cleanup", **common).as_teardown(on_failure_fail_dagrun=True)
    wait >> collect >> cleanup
    [wait, collect] >> check
    return check
