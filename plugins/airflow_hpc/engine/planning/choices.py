"""What whoever starts a run may choose: params, one of the listed clusters, and which points run."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from airflow_hpc.engine.planning.plan import Point
from airflow_hpc.engine.planning.script_arrays import index_variables
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.checkpoint import Saved
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.experiment import MAX_JOBS, Experiment
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.ranges import Ranges
from airflow_hpc.model.rules.segments import next_segment
from airflow_hpc.model.states import State

log = logging.getLogger(__name__)


def run_to_repeat(choice: object) -> object:
    """As it may have been pasted."""
    return choice.strip() if isinstance(choice, str) else choice


def refuse_other_values(
    experiment: Experiment, values: Mapping[str, Scalar], earlier: Mapping[str, Scalar], of_the_dag: Collection[str]
) -> None:
    """A run that goes on from another keeps its params.

    A default cannot be told from a field that was left alone, and what the DAG itself sets is nobody's choice.
    """
    for name, param in experiment.all_params.items():
        if name in earlier and values[name] != earlier[name]:
            if values[name] != param.default and name not in of_the_dag:
                raise InputError(
                    f"rerun_failed: that run had {name}={earlier[name]}, and its jobs cannot be finished with "
                    f"{values[name]}. Leave {name} as it is, or start a new run without rerun_failed."
                )
            log.warning("rerun_failed: %s is %s as in that run, and not %s.", name, earlier[name], values[name])


def chosen_clusters(experiment: Experiment, choice: object) -> list[str]:
    if choice is None:
        return experiment.cluster
    if choice not in experiment.allowed_clusters:
        raise InputError(f"cluster must be one of {', '.join(experiment.allowed_clusters)}, not {choice!r}.")
    return [str(choice)]


def clusters_again(ledger: Ledger, earlier: JobSet, usual: list[str], allowed: Collection[str] | None) -> list[str]:
    """A run that goes on from another stays where that was, if that is `allowed`. With `None`, any cluster is."""
    before = [placement.cluster for placement in ledger.sets.placements([earlier.id])]
    if set(before) == set(usual):
        return usual
    if allowed is not None and not set(before) <= set(allowed):
        log.warning("rerun_failed: that run was on %s, and this one is on %s.", ", ".join(before), ", ".join(usual))
        return usual
    log.warning("rerun_failed: this run is on %s, as that one was. Name a cluster to move it.", ", ".join(before))
    return before


def sets_of_the_task(ledger: Ledger, owner: Owner, run_id: str) -> list[JobSet]:
    """In another run."""
    sets = ledger.sets.of_run(run_id, owner.dag_id)
    return [one for one in sets if (one.owner.task_id, one.owner.map_index) == (owner.task_id, owner.map_index)]


def set_to_repeat(ledger: Ledger, owner: Owner, run_id: object) -> JobSet:
    """That of the same task in an earlier run."""
    earlier = sets_of_the_task(ledger, owner, run_id) if isinstance(run_id, str) else []
    if not earlier or run_id == owner.run_id:
        raise InputError(f"rerun_failed: {owner.dag_id} has no earlier run {run_id!r} in the ledger.")
    return earlier[0]


def failed_points(ledger: Ledger, owner: Owner, experiment: Experiment, run_id: object) -> list[Point]:
    """The points of an earlier run of the same task that did not succeed, with the values they had."""
    earlier = set_to_repeat(ledger, owner, run_id)
    jobs = ledger.jobs.of_set(earlier.id)[: earlier.size]
    if not all(job.state.is_final for job in jobs):
        raise InputError(f"rerun_failed: the run {run_id!r} has not ended.")
    if not earlier.collected_at and any(job.state is State.SUCCEEDED or job.has_a_checkpoint for job in jobs):
        raise InputError(f"rerun_failed: the run {run_id!r} has not been collected. `airflow-hpc reap` does that.")
    failed = [job for job in jobs if job.state is not State.SUCCEEDED]
    if not failed:
        raise InputError(f"rerun_failed: every job of the run {run_id!r} succeeded.")
    if experiment.metrics and experiment.repeat > 1:
        # A point is judged by the median of its repeats, so one alone would pass for the whole point.
        unfinished = {repr(job.params) for job in failed}
        failed = [job for job in jobs if repr(job.params) in unfinished]
    points = points_again(ledger, owner, earlier, failed, experiment)
    return _cut_again(points, experiment.ranges) if experiment.ranges else points


def points_again(
    ledger: Ledger, owner: Owner, job_set: JobSet, jobs: Sequence[Job], experiment: Experiment
) -> list[Point]:
    """Some of the set's jobs, for a later run. Each goes on from its checkpoint, if it has one."""
    run_id, before, ranges = job_set.owner.run_id, job_set.policy.ranges, experiment.ranges
    if (before and before.items) != (ranges and ranges.items):
        raise InputError(f"rerun_failed: the items of the experiment's ranges have changed since {run_id!r}.")
    names = {*experiment.params, *experiment.swept_names}
    if jobs and jobs[0].params.keys() - index_variables(experiment) != names:
        raise InputError(f"rerun_failed: the experiment's params or sweep have changed since {run_id!r}.")
    if not experiment.checkpoint:
        return [Point(job.params, job.repeat) for job in jobs]
    # If this task has been cleared, what it recorded before has taken the checkpoints over.
    saved: dict[tuple[str, int], Saved] = {}
    for holder in [job_set, *reversed(ledger.sets.generations(owner))]:
        places = {place.cluster: place for place in ledger.sets.placements([holder.id]) if place.staged}
        for key, job in _keyed(jobs if holder is job_set else ledger.jobs.of_set(holder.id)):
            if job.cluster in places and (job.has_a_checkpoint if holder is job_set else job.first_segment):
                where = (job.cluster, places[job.cluster].directory or "", job.position)
                saved[key] = Saved(job.id, holder.id, *where, next_segment(job))
    for key, job in _keyed(jobs):
        if job.has_a_checkpoint and key not in saved:
            raise InputError(f"rerun_failed: {run_id!r} never got the checkpoint of {job.id}. Name the run before it.")
    return [Point(job.params, job.repeat, saved.get(key)) for key, job in _keyed(jobs)]


def _keyed(jobs: Sequence[Job]) -> Iterator[tuple[tuple[str, int], Job]]:
    """By what is the same from run to run. A sweep may have a row twice."""
    seen = Counter[str]()
    for job in jobs:
        seen[point := repr((job.params, job.repeat))] += 1
        yield (point, seen[point]), job


def _cut_again(points: list[Point], ranges: Ranges) -> list[Point]:
    """`per_job` may have been lowered since, as for ranges that ran out of time."""
    if (jobs := sum(ranges.job_count(point.params) for point in points)) > MAX_JOBS:
        raise InputError(f"rerun_failed: with this per_job, that makes {jobs:,} jobs. The limit is {MAX_JOBS:,}.")
    # A checkpoint is of the whole range.
    cuts = ((point, [point.params] if point.saved else ranges.cut(point.params)) for point in points)
    return [replace(point, params=params) for point, parts in cuts for params in parts]
