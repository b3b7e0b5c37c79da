"""One job in full, and the end of its logs."""

from asyncio import to_thread
from typing import Any, Literal

from fastapi import APIRouter, Request

from airflow_hpc.engine.batches import Batch
from airflow_hpc.engine.describe import iso
from airflow_hpc.engine.store import ResultFolder, job_folder
from airflow_hpc.ledger.browse import Browse
from airflow_hpc.model.errors import ControlError
from airflow_hpc.model.job import Event, Job, JobSet, Kind, Placement
from airflow_hpc.model.rules.requests import ask_for
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.schedulers import dialect_for
from airflow_hpc.web.access import Visitor, VisitorDep
from airflow_hpc.web.rows import job_rows, known_clusters
from airflow_hpc.web.tails import Tails

_MOST_FILES = 500
_OF_ATTEMPT = ("attempt", "cluster", "batch_id", "state", "reason", "detail", "exit_code", "walltime_s")

router = APIRouter(prefix="/api")


@router.get("/jobs/{job_id}")
def one_job(job_id: str, visitor: VisitorDep) -> dict[str, Any]:
    job, job_set = visitor.job(job_id)
    ledger, dag_id = visitor.ledger, job_set.owner.dag_id
    [row] = job_rows(visitor.engine, [job])
    placement = next(place for place in ledger.sets.placements([job.set_id]) if place.cluster == job.cluster)
    variant, reads_logs = placement.variants[job.variant], visitor.may_read_logs(dag_id)
    folder = job_folder(job)
    files = ResultFolder(job_set.result_url).names(folder) if job_set.result_url and reads_logs else []
    return row | {
        "set_size": job_set.size,
        "task_id": job_set.owner.task_id,
        "in_airflow": job_set.owner.process is None,
        "collected": job_set.collected_at is not None,
        "requested": {name: getattr(variant, name) for name in ("nodes", "cpus", "walltime_s", "memory_bytes")},
        "usage": {"walltime_s": job.walltime_s, "cpu_s": job.cpu_s, "memory_bytes": job.memory_bytes},
        "events": [_event(event, dag_id) for event in ledger.events.of_job(job)],
        "earlier_attempts": [
            {name: getattr(attempt, name) for name in _OF_ATTEMPT}
            for attempt in Browse(ledger.database).earlier_attempts(job)
        ],
        "script": _script(visitor, job, job_set, placement),
        "may_read_logs": reads_logs,
        "files": files[:_MOST_FILES],
        "files_left_out": len(files[_MOST_FILES:]),
        "actions": [action for action in Action if _would_change(job, action)] if visitor.may_edit(dag_id) else None,
    }


@router.get("/jobs/{job_id}/logs/{name}")
async def log_tail(
    job_id: str, name: Literal["stdout", "stderr", "batch.err"], visitor: VisitorDep, request: Request
) -> dict[str, Any]:
    job, job_set = await to_thread(visitor.job, job_id)
    await to_thread(visitor.need_logs, job_set)
    tails: Tails = request.app.state.tails
    stored = job_set.result_url is not None
    tail = await tails.read(job, name, stored)
    return {"text": tail.content.decode(errors="replace"), "start": tail.start, "end": tail.end, "stored": stored}


def _event(event: Event, dag_id: str) -> dict[str, Any]:
    """Any DAG's task may run a poll, and the visitor may have no right to that DAG's name."""
    is_foreign = event.actor.startswith("task ") and not event.actor.startswith(f"task {dag_id}.")
    moved = {"attempt": event.attempt, "from": event.from_state, "to": event.to_state}
    return {"at": iso(event.at), **moved, "why": event.why, "by": "another DAG's task" if is_foreign else event.actor}


def _would_change(job: Job, action: Action) -> bool:
    try:
        return job.request is not action and bool(ask_for(job, action, Reason.USER, 0, 0).changes)
    except ControlError:
        return False


def _script(visitor: Visitor, job: Job, job_set: JobSet, placement: Placement) -> str | None:
    """Built anew from the ledger. A packed job's is that of its worker."""
    if job.kind is Kind.PACKED:
        workers = visitor.ledger.jobs.workers(job.set_id) if job.carrier else []
        job = next((worker for worker in workers if worker.carrier == job.carrier), job)
    cluster = known_clusters(visitor.engine).get(job.cluster)
    if job.kind is Kind.PACKED or not (job.carrier and cluster and placement.directory):
        return None
    members = [job] * (1 if job.slot is None else Browse(visitor.ledger.database).array_size(job))
    batch = Batch(job_set, placement.directory, placement.variants[job.variant], job.carrier, members)
    return batch.script(dialect_for(cluster))
