"""Jobs and pilots as `--json`, the page and `HpcHook` show them. Keys may be added, never changed."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from airflow_hpc.ledger.browse import Browse
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.ledger.pilot_figures import PilotFigures
from airflow_hpc.ledger.unreadable import damage_in
from airflow_hpc.model.aside import CYCLE_STEPS, Mark
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.job import Job, Tracked, Worker
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.pilot import Pilot, PilotState
from airflow_hpc.model.rules.scaling import Hand
from airflow_hpc.model.shape import Shape
from airflow_hpc.model.states import LIVE_STATES, STARTED_STATES, State

_AS_THEY_ARE = ("id", "set_id", "cluster", "batch_id", "exit_code", "detail")
_MOMENTS = ("submitted_at", "started_at", "ended_at", "heartbeat_at")


def describe(job: Tracked, whole: Attempt, job_set: JobSet) -> dict[str, Any]:
    """`whole` has the figures of all its segments."""
    return {
        **{name: getattr(job, name) for name in _AS_THEY_ARE},
        "params": job.params if isinstance(job, Job) else {},
        "queue": job.attempt.queue,
        "account": job.attempt.account,
        "state": job.state.value,
        "reason": job.reason and job.reason.value,
        "attempts": job.attempt.number,
        "hosts": job.attempt.hosts or [],
        "walltime_s": whole.walltime_s,
        "segment": job.segment if isinstance(job, Job) else None,
        "experiment": job_set.experiment,
        "step": job_set.step and job_set.step.name,
        **describe_run(job_set),
        "user": job_set.owner.user,
        **{name: iso(getattr(whole, name)) for name in _MOMENTS},
    }


def describe_run(job_set: JobSet) -> dict[str, str | None]:
    owner = job_set.owner
    return {name: None if job_set.is_of_a_pilot else getattr(owner, name) for name in ("dag_id", "run_id")}


def describe_all(ledger: Ledger, jobs: Sequence[Tracked]) -> list[dict[str, Any]]:
    sets = ledger.sets.with_ids(list({job.set_id for job in jobs}))
    states, marks = ledger.leases.states(), {mark.subject: mark for mark in ledger.marks.of_sets(list(sets))}
    pilots, wholes = Browse(ledger.database).pilots_of(list(sets)), ledger.jobs.over_segments(jobs)
    return [
        describe(job, wholes[job.id], sets[job.set_id])
        | {
            "pilot": pilots.get(job.set_id),
            "set_aside": _describe_aside(marks, sets[job.set_id], job),
            "cluster_error": None if job.state.is_final or job.cluster not in states else states[job.cluster].error,
        }
        for job in jobs
    ]


def describe_login_nodes(cluster: Cluster, state: ClusterState) -> list[dict[str, Any]]:
    """Empty unless it has several."""
    health = state.node_health
    return [
        {
            "name": node,
            "in_use": node == health.in_use,
            "error": (failure := health.failures.get(node)) and failure.reason,
            "refused": bool(failure and failure.refused),
            "failed_at": iso(failure.at if failure else None),
        }
        for node in (cluster.login_nodes if cluster.fails_over else ())
    ]


def _describe_aside(marks: Mapping[str, Mark], job_set: JobSet, job: Tracked) -> dict[str, Any] | None:
    """`marks` are by their subject."""
    for mark in (marks.get(job.id), marks.get(job.set_id)):
        if mark and not (job.state.is_final and mark.step in CYCLE_STEPS):
            return describe_mark(mark)
    return describe_damage(job, job_set)


def describe_mark(mark: Mark) -> dict[str, Any]:
    return {"reason": mark.why, "since": iso(mark.since), "retry_at": iso(mark.retry_at)}


def describe_damage(*records: object) -> dict[str, Any] | None:
    """For a row that no step has stumbled over yet."""
    damage = damage_in(*records)
    return {"reason": damage, "since": None, "retry_at": None} if damage else None


def describe_pilots(ledger: Ledger, name: str, cluster: Cluster, period_s: float) -> list[dict[str, Any]]:
    """Those of one cluster, also any that clusters.yaml has lost while its workers or jobs live."""
    states = ledger.pilots.on(name)
    if not (cluster.pilots or states):
        return []
    figures, now, health = PilotFigures(ledger.database, name), ledger.now(), ledger.leases.states().get(name)
    homes, counts = figures.homes(), figures.live_jobs()
    allocations = _allocations(ledger, figures, [set_id for own in homes.values() for set_id in own])
    used, paid = figures.core_hours_used(now - period_s), figures.core_hours_paid(now - period_s)
    described = []
    for pilot in sorted({*cluster.pilots, *states}):
        state, jobs = states.get(pilot) or PilotState(name, pilot), counts.get(pilot, Counter())
        own = [one for one in allocations if one["set_id"] in homes.get(pilot, ())]
        if not (pilot in cluster.pilots or own or jobs):
            continue
        working = {one["set_id"] for one in own} | {state.set_id}
        marks = [
            m for m in ledger.marks.of_sets(homes.get(pilot, [])) if m.set_id in working or m.step not in CYCLE_STEPS
        ]
        hours = {"used": round(used.get(pilot, 0), 6), "paid": round(paid.get(pilot, 0), 6)}
        described.append(
            {
                "cluster": name,
                "name": pilot,
                **_size(state, cluster.pilots.get(pilot)),
                "set_id": state.set_id,
                "allocations": own,
                "cores": _cores(own),
                "jobs": {
                    "running": sum(jobs[one] for one in STARTED_STATES),
                    "waiting": jobs[State.WAITING] + jobs[State.QUEUED],
                    "held": jobs[State.HELD],
                },
                "core_hours": hours | {"period_s": period_s},
                "paused": _pause(state, now),
                "set_aside": describe_mark(marks[0]) if marks else None,
                "observed_at": iso(health.observed_at) if health else None,
                "cluster_error": health.error if health else None,
            }
        )
    return described


def _size(state: PilotState, pilot: Pilot | None) -> dict[str, Any]:
    if not pilot:
        return {"min": 0, "max": 0, "resized": False, "configured": None}
    size, is_resized = state.resized(pilot), (state.min, state.max) != (None, None)
    return {"min": size.min, "max": size.max, "resized": is_resized, "configured": {"min": pilot.min, "max": pilot.max}}


def _pause(state: PilotState, now: float) -> dict[str, Any] | None:
    if not state.failing_since:
        return None
    return {
        "reason": state.pause_reason,
        "since": iso(state.failing_since),
        "worker": state.failed_worker,
        "next_try_at": iso(state.paused_until) if (state.paused_until or 0) > now else None,
    }


def _cores(allocations: Sequence[dict[str, Any]]) -> dict[str, int]:
    started = sum(one["cores"] for one in allocations if one["state"] in STARTED_STATES or one["busy_cores"])
    busy = sum(one["busy_cores"] for one in allocations)
    return {"busy": busy, "idle": started - busy, "queued": sum(one["cores"] for one in allocations) - started}


def _allocations(ledger: Ledger, figures: PilotFigures, homes: Sequence[str]) -> list[dict[str, Any]]:
    workers = [worker for home in homes for worker in ledger.workers.of_set(home, LIVE_STATES)]
    by_token = {worker.attempt.allocation: worker for worker in workers if worker.attempt.allocation}
    running = [alike for alike in figures.running() if alike.allocation in by_token] if by_token else []
    places = {place.set_id: place for place in ledger.sets.placements([*homes, *{one.set_id for one in running}])}
    shapes, busy = {worker.id: _shape(places[worker.set_id], worker.variant) for worker in workers}, Counter[str]()
    for alike in running:
        worker = by_token[alike.allocation or ""]
        busy[worker.id] += alike.jobs * _shape(places[alike.set_id], alike.variant).inside(shapes[worker.id]).cores
    workers.sort(key=lambda worker: worker.attempt.submitted_at or math.inf)
    return [_allocation(worker, shapes[worker.id], busy[worker.id], ledger.now()) for worker in workers]


def _shape(place: Placement, variant: int) -> Shape:
    """A damaged row counts as one core."""
    return place.variants[variant].shape if variant < len(place.variants) else Shape()


def _allocation(worker: Worker, shape: Shape, busy: int, now: float) -> dict[str, Any]:
    hand = Hand(worker, shape)
    return {
        "id": worker.id,
        "set_id": worker.set_id,
        "batch_id": worker.batch_id,
        "state": worker.state.value,
        "detail": worker.detail,
        "nodes": shape.nodes,
        "cores": shape.cores,
        # One job may be seen to start before the last is seen to end.
        "busy_cores": min(busy, shape.cores),
        "hosts": worker.attempt.hosts or [],
        "time_left_s": max(0, round(hand.time_left(now))) if hand.has_started and shape.walltime_s else None,
    }


def iso(epoch: float | None) -> str | None:
    try:
        return None if epoch is None else datetime.fromtimestamp(int(epoch), UTC).isoformat()
    except (OverflowError, ValueError, OSError):
        return None  # A cluster's clock can say anything.
