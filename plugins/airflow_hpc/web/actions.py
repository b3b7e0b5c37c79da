"""Hold, release, suspend, resume and cancel. An action counts as done only once a poll has confirmed it."""

import asyncio
from asyncio import to_thread
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import confirm, members_of, refusal_of, request
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.states import LIVE_STATES, Action, State
from airflow_hpc.web.access import Visitor, VisitorDep
from airflow_hpc.web.backend import BackendDep
from airflow_hpc.web.listing import STATE_CHOICES

PATIENCE_S = 10.0
_MOST_MESSAGES = 10

router = APIRouter(prefix="/api")

Ids = Annotated[list[Annotated[str, StringConstraints(pattern=r"^[\w-]{1,100}$")]], Field(max_length=1000)]


class Selection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    jobs: Ids = []
    sets: Ids = []
    """Each stands for its live jobs, and that of a pilot for its live workers."""
    state: str = ""
    cluster: str = ""
    """The filters of the list that they were chosen in. Jobs that these do not show are left alone."""

    def shows(self, job: Tracked) -> bool:
        return job.state in STATE_CHOICES.get(self.state.lower(), [job.state]) and self.cluster in ("", job.cluster)


@router.post("/selection")
def count(selection: Selection, visitor: VisitorDep) -> dict[str, Counter[str]]:
    """Counts the live jobs that an action would touch, by `states` and by open `requests`.

    It takes the same body as an action, and changes nothing.
    """
    jobs = [job for job in _editable_jobs(visitor, selection) if not job.state.is_final]
    return {
        "states": Counter(job.state for job in jobs),
        "requests": Counter(job.request for job in jobs if job.request),
    }


@router.post("/actions/{action}")
async def act(action: Action, selection: Selection, visitor: VisitorDep, backend: BackendDep) -> JSONResponse:
    """Asks for `hold`, `release`, `suspend`, `resume` or `cancel`, and waits up to 10 s for a poll to confirm it.

    The body is `{"jobs": [ids], "sets": [ids]}`, with up to 1,000 of each. A `state` and a `cluster` in it narrow
    the choice. The answer is `{"done", "unconfirmed", "refused", "messages"}`. The status is 200 if all is done, 202
    if something is not confirmed yet, and 409 if something was refused.
    """
    jobs = await to_thread(_editable_jobs, visitor, selection)
    if not jobs:
        raise HTTPException(409, "None of these jobs is live, or the filter no longer shows them.")
    live = [job for job in jobs if not job.state.is_final]
    refusals = {job.id: f"Cannot {action} job {job.id}: it is {job.state}." for job in jobs if job.state.is_final}
    refusals |= await to_thread(request, visitor.ledger, live, action, f"{visitor.name} (HPC page)")
    asked = [job for job in live if job.id not in refusals]
    await asyncio.wait([backend.start(_pursue(visitor.engine, asked, action))], timeout=PATIENCE_S)
    report = await to_thread(_report, visitor, asked, action, refusals)
    return JSONResponse(report, 409 if report["refused"] else 202 if report["unconfirmed"] else 200)


def _editable_jobs(visitor: Visitor, selection: Selection) -> list[Tracked]:
    """All of them, or an error before anything is done."""
    if not selection.jobs and not selection.sets:
        raise HTTPException(422, "Name some jobs or sets.")
    if selection.state and selection.state.lower() not in STATE_CHOICES:
        raise HTTPException(422, f"There is no state {selection.state!r}.")
    ledger = visitor.ledger
    jobs = {job.id: job for job in ledger.tracked.with_ids(selection.jobs)}
    sets = ledger.sets.with_ids([*selection.sets, *{job.set_id for job in jobs.values()}])
    of_pilots = [job_set for job_set in sets.values() if job_set.is_of_a_pilot]
    readable = visitor.allowed("GET", (s.owner.dag_id for s in sets.values() if not s.is_of_a_pilot))
    seen = {s.id for s in sets.values() if s.owner.dag_id in readable and s.owner.installation == visitor.installation}
    seen |= {job_set.id for job_set in of_pilots if visitor.sees(job_set)}
    unknown = [name for name in selection.jobs if name not in jobs or jobs[name].set_id not in seen]
    if unknown := unknown + [name for name in selection.sets if name not in seen]:
        raise HTTPException(404, f"There is no job or set {unknown[0]!r} that you may see.")
    if barred := readable - visitor.allowed("PUT", readable):
        raise HTTPException(403, f"You may not edit the DAG {min(barred)}, so you cannot act on its jobs.")
    if not all(map(visitor.may_act_on, of_pilots)):
        raise HTTPException(403, "To act on a pilot's workers, you need permission to edit pools.")
    for set_id in set(selection.sets):
        jobs |= {job.id: job for job in members_of(ledger, sets[set_id], LIVE_STATES)}
    return list(filter(selection.shows, jobs.values()))


async def _pursue(engine: Engine, jobs: Sequence[Tracked], action: Action) -> None:
    with suppress(HpcError):  # The ledger has the outcome of each job, and the report is made from that.
        await confirm(engine, jobs, action, PATIENCE_S)


def _report(visitor: Visitor, asked: Sequence[Tracked], action: Action, refusals: Mapping[str, str]) -> dict[str, Any]:
    jobs = visitor.ledger.tracked.with_ids([job.id for job in asked])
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


def _refusal(job: Tracked, action: Action) -> str | None:
    """For a job whose request is no longer open."""
    if action is Action.CANCEL:
        return None if job.state is State.CANCELLED else f"Job {job.id} was not cancelled: it is {job.outcome}."
    if job.request:
        return f"Cannot {action} job {job.id}: a {job.request} was requested after it."
    return refusal_of(job, action)
