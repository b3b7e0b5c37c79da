"""What whoever starts a run may choose: params, one of the listed clusters, and which points run."""

from airflow_hpc.engine.plan import Point
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.model.job import Owner
from airflow_hpc.model.states import State


def chosen_clusters(experiment: Experiment, choice: object) -> list[str]:
    if choice is None:
        return experiment.cluster
    if choice not in experiment.allowed_clusters:
        raise InputError(f"cluster must be one of {', '.join(experiment.allowed_clusters)}, not {choice!r}.")
    return [str(choice)]


def failed_points(ledger: Ledger, owner: Owner, experiment: Experiment, run_id: object) -> list[Point]:
    """The points of an earlier run of the same task that did not succeed, with the values they had."""
    sets = ledger.sets.of_run(run_id, owner.dag_id) if isinstance(run_id, str) else []
    earlier = [s for s in sets if (s.owner.task_id, s.owner.map_index) == (owner.task_id, owner.map_index)]
    if not earlier or run_id == owner.run_id:
        raise InputError(f"rerun_failed: {owner.dag_id} has no earlier run {run_id!r} in the ledger.")
    jobs = ledger.jobs.of_set(earlier[0].id)[: earlier[0].size]
    if not all(job.state.is_final for job in jobs):
        raise InputError(f"rerun_failed: the run {run_id!r} has not ended.")
    points = [Point(job.params, job.repeat) for job in jobs if job.state is not State.SUCCEEDED]
    if not points:
        raise InputError(f"rerun_failed: every job of the run {run_id!r} succeeded.")
    if points[0].params.keys() != {*experiment.params, *experiment.swept_names}:
        raise InputError(f"rerun_failed: the experiment's params or sweep have changed since {run_id!r}.")
    return points
