"""Hold, release, suspend, resume and cancel. An action counts as done only once a poll has confirmed it."""

import asyncio
from asyncio import to_thread
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import confirm, refusal_of, request
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.states import LIVE_STATES, Action, State
from airflow_hpc.web.access import Visitor, VisitorDep
from airflow_hpc.web.backend import BackendDep

PATIENCE_S = 10.0
_MOST_MESSAGES = 10

router = APIRouter(prefix="/api")

Ids = Annotated[list[Annotated[str, StringConstraints(pattern=r"^[\w-]{1,100}$")]], Field(max_length=1000)]


class Selection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    jobs: Ids = []
    sets: Ids = []
    """Each stands for its live jobs."""


@router.post("/actions/{action}")
async def act(action: Action, selection: Selection, visitor: VisitorDep, backend: BackendDep) -> JSONResponse:
    """200 if all is done, 202 if some is not confirmed yet, and 409 if some was refused."""
    jobs = await to_thread(_editable_jobs, visitor, selection)
    live = [job for job in jobs if not job.state.is_final]
    refusals = {job.id: f"Cannot {action} job {job.id}: it is {job.state}." for job in jobs if job.state.is_final}
    refusals |= await to_thread(request, visitor.ledger, live, action, f"{visitor.name} (HPC page)")
    asked = [job for job in live if job.id not in refusals]
    await asyncio.wait([backend.start(_pursue(visitor.engine, asked, action))], timeout=PATIENCE_S)
    report = await to_thread(_report, visitor, asked, action, refusals)
    return JSONResponse(report, 409 if report["refused"] else 202 if report["unconfirmed"] else 200)


def _editable_jobs(visitor: Visitor, selection: Selection) -> list[Job]:
    """All of them, or an error before anything is done."""
    if not selection.jobs and not selection.sets:
        raise HTTPException(422, "Name some jobs or sets.")
    ledger = visitor.ledger
    jobs = {job.id: job for job in ledger.jobs.with_ids(selection.jobs)}
    sets = ledger.sets.with_ids([*selection.sets, *{job.set_id for job in jobs.values()}])
    readable = visitor.allowed("GET", (job_set.owner.dag_id for job_set in sets.values()))
    seen = {s.id for s in sets.values() if s.owner.dag_id in readable and s.owner.installation == visitor.installation}
    unknown = [name for name in selection.jobs if name not in jobs or jobs[name].set_id not in seen]
    if unknown := unknown + [name for name in selection.sets if name not in seen]:
        raise HTTPException(404, f"There is no job or set {unknown[0]!r} that you may see.")
    if barred := readable - visitor.allowed("PUT", readable):
        raise HTTPException(403, f"You may not edit the DAG {min(barred)}, so you cannot act on its jobs.")
    for set_id in set(selection.sets):
        jobs |= {job.id: job for job in ledger.jobs.of_set(set_id, LIVE_STATES) if job.kind is not Kind.WORKER}
    if not jobs:
        raise HTTPException(409, "None of these jobs is live.")
    return list(jobs.values())


async def _pursue(engine: Engine, jobs: Sequence[Job], action: Action) -> None:
    with suppress(HpcError):  # The ledger has the outcome of each job, and the report is made from that.
        await confirm(engine, jobs, action, PATIENCE_S)


def _report(visitor: Visitor, asked: Sequence[Job], action: Action, refusals: Mapping[str, str]) -> dict[str, Any]:
    jobs = visitor.ledger.jobs.with_ids([job.id for job in asked])
    pending = [job for job in jobs if job.request is action]
    late = [text for job in jobs if job.request is not action and (text := _refusal(job, action))]
    refused = [*refusals.values(), *late]
    states = visitor.ledger.leases.states()
    causes = (states[job.cluster].error or job.refusal for job in pending)
    return {
        "done": len(jobs) - len(pending) - len(late),
        "unconfirmed": len(pending),
        "refused": len(refused),
        "messages": [*refused, *dict.fromkeys(filter(None, causes))][:_MOST_MESSAGES],
    }


def _refusal(job: Job, action: Action) -> str | None:
    """For a job whose request is no longer open."""
    if action is Action.CANCEL:
        return None if job.state is State.CANCELLED else f"Job {job.id} was not cancelled: it is {job.outcome}."
    if job.request:
        return f"Cannot {action} job {job.id}: a {job.request} was requested after it."
    return refusal_of(job, action)
