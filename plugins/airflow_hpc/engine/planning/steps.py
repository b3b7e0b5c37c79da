"""Planning one step of a run, once the steps that it needs have ended."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from airflow_hpc.config.experiments import Definition
from airflow_hpc.config.sweep_table import MAX_BYTES, read_sweep_table
from airflow_hpc.engine.planning.choices import points_again, refuse_other_values
from airflow_hpc.engine.planning.plan import Point, all_points
from airflow_hpc.engine.results.steps import continued_sets, current_steps, jobs_of_step
from airflow_hpc.engine.results.store import open_stored
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.states import State
from airflow_hpc.model.steps import StepOfRun, SweepFrom

log = logging.getLogger(__name__)


def step_to_run(
    ledger: Ledger,
    whole: Definition,
    name: str,
    owner: Owner,
    values: Mapping[str, Scalar],
    rerun_failed: object,
    scratch: Path,
    set_by_the_dag: Collection[str] = (),
) -> tuple[Definition, list[Point], StepOfRun]:
    """`values` are those of all the experiment's params."""
    study, graph = whole.experiment, whole.experiment.graph
    if name not in graph:
        raise whole.error(("steps",), f"the step {name} has been taken out since this run began.")
    definition, current = whole.steps()[name], current_steps(ledger, owner)
    for need in graph[name]:
        if need not in current or current[need].result_state != "succeeded":
            raise InputError(f"The step {name} needs {need}, which has not succeeded. Clear that step to run it again.")
    needs = {need: current[need] for need in graph[name]}
    sweep = study.steps[name].sweep
    rows = _read_sweep(ledger, definition, sweep, needs[sweep.step], scratch) if isinstance(sweep, SweepFrom) else None
    definition = definition.with_sweep(rows) if rows else definition
    earlier = _earlier_run(ledger, owner, rerun_failed) if rerun_failed else {}
    for step in filter(None, (one.step for one in earlier.values())):
        refuse_other_values(study, values, step.values, set_by_the_dag)
        values = {key: step.values.get(key, value) for key, value in values.items()}
    experiment = definition.experiment
    record = StepOfRun(
        *(name, graph, {need: one.id for need, one in needs.items()}),
        is_sweep=rows is not None or bool(experiment.swept_names),
        values=dict(values),
    )
    record = _with_history(record, study) if experiment.metrics else record
    before = earlier.get(name)
    if before and _has_the_same_inputs(ledger, before, needs):
        if before.policy.ranges != experiment.ranges:
            raise InputError(f"rerun_failed: the ranges of the step {name} have changed since {rerun_failed!r}.")
        left, record = _what_is_left(ledger, before, record)
        return definition, points_again(ledger, owner, before, left, experiment), record
    if before and before.policy.checkpoint and any(job.has_a_checkpoint for job in ledger.jobs.of_set(before.id)):
        log.warning("rerun_failed: the step %s has new inputs, so it does not go on from its checkpoints.", name)
    return definition, [] if rows == [] else all_points(experiment, study.values_for(experiment, values)), record


def _with_history(record: StepOfRun, study: Experiment) -> StepOfRun:
    steps, behind = {name: study.step(name) for name in record.graph}, set(record.graph[record.name])
    for name in reversed(record.graph):
        behind.update(record.graph[name] if name in behind else ())
    of_refs = sorted({name for one in steps.values() if one.source for name in one.source.names_in_ref(one.params)})
    own = study.values_for(steps[record.name], record.values)
    earlier = {
        f"{step}.{name}": value
        for step in sorted(behind)
        for name, value in study.values_for(steps[step], record.values).items()
        if name not in of_refs and own.get(name) != value
    }
    return replace(record, ref_params=of_refs, earlier_values=earlier)


def _read_sweep(
    ledger: Ledger, definition: Definition, sweep: SweepFrom, source: JobSet, scratch: Path
) -> list[dict[str, Scalar]]:
    jobs = jobs_of_step(ledger, source)
    if len(jobs) != 1 or jobs[0].state is not State.SUCCEEDED or sweep.file not in jobs[0].outputs:
        raise definition.error(("sweep", "file"), f"the step {sweep.step} has not left one file '{sweep.file}'.")
    with open_stored(url := jobs[0].outputs[sweep.file]) as file:
        (copy := scratch / "sweep.csv").write_bytes(file.read(MAX_BYTES + 1))
    try:
        return read_sweep_table(copy, may_be_empty=True)
    except InputError as error:
        raise InputError(str(error).replace(str(copy), url)) from None


def _earlier_run(ledger: Ledger, owner: Owner, run_id: object) -> dict[str, JobSet]:
    earlier = current_steps(ledger, owner, run_id) if isinstance(run_id, str) and run_id != owner.run_id else {}
    if not earlier:
        raise InputError(f"rerun_failed: {owner.dag_id} has no earlier run {run_id!r} in the ledger.")
    if not all(one.collected_at for one in earlier.values()):
        raise InputError(f"rerun_failed: the run {run_id!r} has not ended, or has not been collected.")
    has_all = all(one.step and one.step.graph.keys() <= earlier.keys() for one in earlier.values())
    if has_all and all(job.passed for one in earlier.values() for job in jobs_of_step(ledger, one)):
        raise InputError(f"rerun_failed: every job of the run {run_id!r} succeeded.")
    return _with_steps_not_reached(ledger, owner, earlier)


def _with_steps_not_reached(ledger: Ledger, owner: Owner, steps: dict[str, JobSet]) -> dict[str, JobSet]:
    """A rerun may have been cut short. The steps that it never got to are as the run before it left them."""
    continued = [ledger.sets.get(one.step.continues) for one in steps.values() if one.step and one.step.continues]
    if not continued:
        return steps
    before = current_steps(ledger, owner, max(continued, key=lambda one: one.created_at).owner.run_id)
    # The id of a run that was deleted may have been given to a later one.
    last = max(one.created_at for one in steps.values())
    collected = {name: one for name, one in before.items() if one.collected_at and one.created_at < last}
    return _with_steps_not_reached(ledger, owner, collected) | steps


def _has_the_same_inputs(ledger: Ledger, before: JobSet, needs: Mapping[str, JobSet]) -> bool:
    then = {name: _origin(ledger, set_id) for name, set_id in before.step.needs.items()} if before.step else None
    return then == {name: _origin(ledger, one.id) for name, one in needs.items()}


def _origin(ledger: Ledger, set_id: str) -> str:
    """The set that last added to a step's outputs. A tolerated failure that fails again adds nothing."""
    chain = [set_id, *continued_sets(ledger, ledger.sets.get(set_id))]
    counts = ledger.jobs.counts(chain)
    return next((one for one in chain if counts[one][State.SUCCEEDED]), chain[-1])


def _what_is_left(ledger: Ledger, before: JobSet, record: StepOfRun) -> tuple[list[Job], StepOfRun]:
    """The jobs that run again. Those that an even earlier run had left are all in `before`."""
    results, owed = jobs_of_step(ledger, before), set(before.step.must_pass if before.step else ())
    numbers = {job.id: number for number, job in enumerate(results) if not job.passed}
    left = [job for job in ledger.jobs.of_set(before.id) if job.id in numbers]
    return left, replace(
        record,
        is_sweep=before.is_numbered,
        continues=before.id,
        whole_size=len(results),
        replaces=[numbers[job.id] for job in left],
        must_pass=[n for n, job in enumerate(left) if job.state is State.SUCCEEDED or job.position in owed],
    )
