"""One job in full, and the end of its logs."""

from asyncio import to_thread
from typing import Any, Literal

from fastapi import APIRouter, Request

from airflow_hpc.backends.base import Submission
from airflow_hpc.backends.registry import dialect_for
from airflow_hpc.backends.shell.submitting import batch_script
from airflow_hpc.engine.describe import iso
from airflow_hpc.engine.results.store import ResultFolder, job_folder
from airflow_hpc.ledger.unreadable import damage_in
from airflow_hpc.model.errors import ControlError
from airflow_hpc.model.event import Event
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.job_set import JobSet, Placement, Variant
from airflow_hpc.model.rules.requests import ask_for
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.web.access import Visitor, VisitorDep
from airflow_hpc.web.rows import job_rows, known_clusters
from airflow_hpc.web.stored import result_or_why
from airflow_hpc.web.tails import Tails

_MOST_FILES = 500
_OF_ATTEMPT: tuple[str, ...] = ("cluster", "batch_id", "state", "reason", "detail", "exit_code", "walltime_s")
_OF_ATTEMPT += ("memory_bytes", "walltime_limit_s", "memory_limit_bytes")

router = APIRouter(prefix="/api")


@router.get("/jobs/{job_id}")
def one_job(job_id: str, visitor: VisitorDep) -> dict[str, Any]:
    """Returns one job or worker.

    It comes with its `events`, `earlier_attempts`, `script`, `files`, `metrics` and `provenance`. For a pilot's
    worker, `dag_id` and `run_id` are `null`.
    """
    job, job_set = visitor.job(job_id)
    ledger, dag_id = visitor.ledger, job_set.owner.dag_id
    [row] = job_rows(visitor.engine, [job])
    placement = next(place for place in ledger.sets.placements([job.set_id]) if place.cluster == job.cluster)
    is_whole = job.variant < len(placement.variants) and not damage_in(job, job_set)
    variant = placement.variants[job.variant] if is_whole else Variant([])
    reads_logs, may_act = visitor.reads_logs_of(job_set), visitor.may_act_on(job_set)
    folder = job_folder(job)
    files = ResultFolder(job_set.result_url).names(folder) if job_set.result_url and reads_logs else []
    result, result_problem = result_or_why(job_set) if isinstance(job, Job) else (None, None)
    stored = next((one for one in result.jobs if one.id == job.id), None) if result else None
    return row | {
        "set_size": job_set.size,
        "task_id": None if job_set.is_of_a_pilot else job_set.owner.task_id,
        "advice": job_set.advice if job_set.size == 1 and isinstance(job_set.advice, list) else [],
        "provenance": stored.provenance if stored else {},
        "metrics": stored.metrics if stored else {},
        "result_problem": result_problem,
        "in_airflow": job_set.owner.process is None,
        "collected": job_set.collected_at is not None,
        "requested": {name: getattr(variant, name) for name in ("nodes", "cpus", "walltime_s", "memory_bytes")},
        "usage": {name: getattr(job.attempt, name) for name in ("walltime_s", "cpu_s", "memory_bytes")},
        "events": [_event(event, dag_id, visitor) for event in ledger.events.of_job(job)],
        "earlier_attempts": [
            {"attempt": attempt.number, **{name: getattr(attempt, name) for name in _OF_ATTEMPT}}
            for attempt in ledger.tracked.earlier_attempts(job.set_id, of=job.id)
        ],
        "script": _script(visitor, job, job_set, placement) if is_whole else None,
        "may_read_logs": reads_logs,
        "files": files[:_MOST_FILES],
        "files_left_out": len(files[_MOST_FILES:]),
        "actions": [action for action in Action if _would_change(job, action)] if may_act else None,
    }


@router.get("/jobs/{job_id}/logs/{name}")
async def log_tail(
    job_id: str, name: Literal["stdout", "stderr", "batch.err"], visitor: VisitorDep, request: Request
) -> dict[str, Any]:
    """Returns the end of `stdout`, `stderr` or `batch.err`: `{"text", "start", "end", "stored"}`."""
    job, job_set = await to_thread(visitor.job, job_id)
    await to_thread(visitor.need_logs, job_set)
    tails: Tails = request.app.state.tails
    stored = job_set.result_url is not None
    tail = await tails.read(job, name, stored)
    return {"text": tail.content.decode(errors="replace"), "start": tail.start, "end": tail.end, "stored": stored}


def _event(event: Event, dag_id: str, visitor: Visitor) -> dict[str, Any]:
    """Any DAG's task may run a poll, and the visitor may have no right to that DAG's name."""
    is_foreign = event.actor.startswith("task ") and not event.actor.startswith(f"task {dag_id}.")
    if is_foreign:
        # A DAG's id may have dots, as a task's has.
        candidates = {one for one in visitor.known_dag_ids if event.actor.startswith(f"task {one}.")}
        is_foreign = not candidates or not candidates <= visitor.readable.dag_ids
    moved = {"attempt": event.attempt, "from": event.from_state, "to": event.to_state}
    unnamed = "another DAG's task" if dag_id else "a DAG's task"
    return {"at": iso(event.at), **moved, "why": event.why, "by": unnamed if is_foreign else event.actor}


def _would_change(job: Tracked, action: Action) -> bool:
    try:
        return job.request is not action and bool(ask_for(job, action, Reason.USER, 0, 0).changes)
    except ControlError:
        return False


def _script(visitor: Visitor, job: Tracked, job_set: JobSet, placement: Placement) -> str | None:
    """Built anew from the ledger. A packed job's is that of its worker."""
    allocation = visitor.ledger.allocations.get(job.attempt.allocation) if job.attempt.allocation else None
    cluster = known_clusters(visitor.engine).get(job.cluster)
    if allocation and allocation.set_id != job_set.id:
        job_set, [placement] = (
            visitor.ledger.sets.get(allocation.set_id),
            visitor.ledger.sets.placements([allocation.set_id]),
        )
    if not (allocation and cluster and placement.directory):
        return None
    submission = Submission(allocation, job_set, placement.directory, placement.variants[allocation.variant])
    return batch_script(submission, dialect_for(cluster))
