"""Finding two runs of an experiment, and comparing them."""

from collections.abc import Callable

from airflow_hpc.benchmarks.comparing import Comparison, compare
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.results.steps import current_steps, joined_result
from airflow_hpc.engine.results.store import stored_result
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.result import RunResult


def find_run(ledger: Ledger, experiment: str, name: str) -> JobSet:
    """By the id of a run or of a set. Of a run with steps, any of its sets."""
    name = name.strip()
    named = list(ledger.sets.with_ids([name]).values()) or ledger.sets.of_run(name)
    found = [job_set for job_set in named if job_set.experiment == experiment]
    if not found:
        of_others = f" It is one of {named[0].experiment}." if named else " `airflow-hpc history` lists the runs."
        raise InputError(f"{experiment} has no run {name!r}.{of_others}")
    beside = {one.id for one in current_steps(ledger, found[0].owner).values()} if found[0].step else {found[0].id}
    if any(one.id not in beside and not (one.step and one.owner.dag_id == found[0].owner.dag_id) for one in found[1:]):
        ids = ", ".join(one.id for one in found[:10])
        raise InputError(f"The run {name!r} has several sets of jobs of {experiment}. Name one of them: {ids}.")
    return found[0]


def compare_runs(
    engine: Engine, a: JobSet, b: JobSet, read: Callable[[JobSet], RunResult] = stored_result
) -> Comparison:
    """Runs with steps are compared whole, unless one of the two is a step that has run again since."""
    is_whole = all(
        one.step and one.id in {now.id for now in current_steps(engine.ledger, one.owner).values()} for one in (a, b)
    )

    def result_of(job_set: JobSet) -> RunResult:
        joined = joined_result(engine.ledger, job_set.owner, engine.settings.results_url) if is_whole else None
        if not (joined.jobs if joined else job_set.result_url):
            raise InputError(f"The run {job_set.owner.run_id} has not been collected.")
        return joined or read(job_set)

    tolerances = {
        f"{one.step.name}.{name}" if one.step else name: metric.tolerance
        for one in (current_steps(engine.ledger, b.owner).values() if is_whole else [b])
        for name, metric in one.policy.metrics.items()
        if metric.tolerance is not None
    }
    return compare(result_of(a), result_of(b), tolerances)
