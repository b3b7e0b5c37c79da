"""Two runs side by side."""

from fastapi import APIRouter, HTTPException

from airflow_hpc.benchmarks.comparing import Comparison
from airflow_hpc.engine.results.comparing import compare_runs
from airflow_hpc.engine.results.steps import current_steps
from airflow_hpc.ledger.browse import Browse, Filter
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.web.access import Visitor, VisitorDep
from airflow_hpc.web.stored import MOST_JOBS, read_result

_MOST_CHOICES = 100

router = APIRouter(prefix="/api")


@router.get("/sets/{set_id}/compare")
def compare_sets(set_id: str, visitor: VisitorDep, a: str = "") -> Comparison:
    """Compares this set with the earlier set `a`, as `airflow-hpc compare --json` does.

    Without `a`, the set is compared with the run before it.
    """
    later = visitor.job_set(set_id)
    earlier = earlier_run(visitor, later, a)
    if earlier.experiment != later.experiment:
        raise HTTPException(422, f"One run is of {earlier.experiment}, and the other of {later.experiment}.")
    for one in (one for one in (earlier, later) if one.step):
        if sum(step.size for step in current_steps(visitor.ledger, one.owner).values()) > MOST_JOBS:
            raise HTTPException(422, f"The page compares runs of up to {MOST_JOBS:,} jobs. Use `airflow-hpc compare`.")
    try:
        return compare_runs(visitor.engine, earlier, later, read_result)
    except InputError as error:
        raise HTTPException(409, str(error)) from None


def earlier_run(visitor: Visitor, later: JobSet, set_id: str) -> JobSet:
    """By default the run before it, or else itself."""
    if set_id:
        return visitor.job_set(set_id)
    return next(iter(runs_beside(visitor, later, later.created_at)), later)


def runs_beside(visitor: Visitor, job_set: JobSet, before: float | None = None) -> list[JobSet]:
    """The experiment's latest collected sets, of the same step if it is one."""
    wanted = Filter(
        visitor.installation, visitor.readable.dag_ids, experiment=job_set.experiment, created_before=before
    )
    steps = len(job_set.step.graph) if job_set.step else 1
    found = Browse(visitor.ledger.database).sets(wanted, _MOST_CHOICES * min(steps, 10))
    return [one for one in found if one.result_url and _step_name(one) == _step_name(job_set)][:_MOST_CHOICES]


def _step_name(job_set: JobSet) -> str | None:
    return job_set.step.name if job_set.step else None
