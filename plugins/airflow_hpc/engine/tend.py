"""What a cycle does for whole sets: stopping at the first failure, and keeping packed runs staffed."""

from collections import Counter

from airflow_hpc.engine.scene import Scene
from airflow_hpc.ledger.leases import Lease
from airflow_hpc.model.job import Job, JobSet, Kind, job_id
from airflow_hpc.model.rules.pool import staff
from airflow_hpc.model.rules.requests import ask_for
from airflow_hpc.model.states import LIVE_STATES, STARTED_STATES, Action, Reason, State

Counts = Counter[tuple[Kind, State]]


def tend_sets(scene: Scene, lease: Lease) -> None:
    ledger = scene.engine.ledger
    tended = [s for s in scene.sets.values() if s.handling.stop_on_failure or s.handling.submit_as == "packed"]
    counts = ledger.jobs.counts([job_set.id for job_set in tended])
    for job_set in tended:
        count = counts[job_set.id]
        failures = count[Kind.BATCH, State.FAILED] + count[Kind.PACKED, State.FAILED]
        if job_set.handling.stop_on_failure and not job_set.handling.tolerates(failures, job_set.size):
            _cancel(scene, lease, ledger.jobs.of_set(job_set.id, LIVE_STATES), "another job of the run failed")
        elif job_set.handling.submit_as == "packed" and scene.placements[job_set.id].staged:
            _staff(scene, lease, job_set, count)


def _cancel(scene: Scene, lease: Lease, jobs: list[Job], why: str, reason: Reason = Reason.USER) -> None:
    ledger = scene.engine.ledger
    decisions = [ask_for(job, Action.CANCEL, reason, lease.state.clock, ledger.now()) for job in jobs]
    decisions = [decision for decision in decisions if decision.changes]
    for decision in decisions:
        decision.note(why)
        decision.job.detail = why
    if decisions:
        ledger.jobs.apply(decisions, scene.engine.actor, lease)
        ledger.leases.set(scene.name, nudged=True)


def _staff(scene: Scene, lease: Lease, job_set: JobSet, count: Counts) -> None:
    ledger, placement = scene.engine.ledger, scene.placements[job_set.id]
    workers = ledger.jobs.workers(job_set.id)
    staffing = staff(
        workers,
        unclaimed=sum(count[Kind.PACKED, state] for state in (State.WAITING, State.SUBMITTING, State.QUEUED)),
        running=sum(count[Kind.PACKED, state] for state in STARTED_STATES),
        wanted=job_set.handling.workers.count,
        lanes=placement.lanes,
        tries=scene.site.cluster.reaper.max_reschedules + 1,
    )
    _cancel(scene, lease, list(staffing.dismiss), "no job is left for this worker")
    if staffing.give_up and staffing.give_up.reason:
        unclaimed = ledger.jobs.of_set(job_set.id, (State.WAITING, State.QUEUED))
        _cancel(scene, lease, unclaimed, staffing.give_up.why, staffing.give_up.reason)
    first, variant = job_set.size + len(workers), len(placement.variants) - 1
    hired = [
        Job(job_id(job_set.id, position), job_set.id, position, scene.name, Kind.WORKER, variant=variant)
        for position in range(first, first + staffing.hire)
    ]
    if hired:
        ledger.jobs.add(hired, lease)
