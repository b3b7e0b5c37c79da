"""Asking for a hold, release, suspend, resume or cancel, and waiting until a poll confirms it."""

import asyncio
import logging
from asyncio import to_thread
from collections.abc import Iterable, Sequence

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.errors import ClusterError, ControlError, InputError
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.rules.requests import ask_for
from airflow_hpc.model.states import LIVE_STATES, Action, Reason, State

_LOOK_EVERY_S = 0.25

log = logging.getLogger(__name__)


class UnconfirmedError(ControlError, ClusterError):
    """The request stands, and the poll cycle goes on sending it."""


def find_jobs(ledger: Ledger, names: Sequence[str], ended_too: bool = False) -> list[Tracked]:
    """A name is the id of a job or a worker, of a set, or of a run. The last two stand for their live jobs.

    The set of a pilot stands for its workers.
    """
    found = {job.id: job for job in ledger.tracked.with_ids(names)}
    for name in [name for name in names if name not in found]:
        sets = list(ledger.sets.with_ids([name]).values()) or ledger.sets.of_run(name)
        if not sets:
            raise InputError(f"There is no job, set or run {name!r}. `airflow-hpc jobs` lists the jobs.")
        if len(dags := sorted({job_set.owner.dag_id for job_set in sets})) > 1:
            raise InputError(f"Several DAGs have a run {name!r}: {', '.join(dags)}. Name the jobs instead.")
        for job_set in sets:
            found |= {job.id: job for job in members_of(ledger, job_set, None if ended_too else LIVE_STATES)}
    return list(found.values())


def members_of(ledger: Ledger, job_set: JobSet, states: Iterable[State] | None) -> Sequence[Tracked]:
    return (ledger.workers if job_set.is_of_a_pilot else ledger.jobs).of_set(job_set.id, states)


def find_targets(ledger: Ledger, names: Sequence[str], action: Action) -> list[Tracked]:
    jobs = find_jobs(ledger, names)
    if not jobs and action is not Action.CANCEL:
        raise ControlError(f"Cannot {action} {', '.join(names) or 'anything'}: no job of it is live.")
    return jobs


def request(
    ledger: Ledger,
    jobs: Sequence[Tracked],
    action: Action,
    actor: str,
    reason: Reason = Reason.USER,
    why: str = "",
) -> dict[str, str]:
    """Records the request, for the next cycle to send. Returns the refusals, by job."""
    refusals, states = {}, ledger.leases.states()
    clusters = {job.cluster for job in jobs}
    # Whoever sees the job may have no right to the name of that task's DAG. The timeline has it for those who do.
    by = "a task" if actor.startswith("task ") else actor
    while jobs:
        decisions = []
        for job in jobs:
            clock = states[job.cluster].clock if job.cluster in states else 0
            try:
                decisions.append(ask_for(job, action, reason, clock, ledger.now(), why, by))
            except ControlError as refusal:
                refusals[job.id] = str(refusal)
        recorded = set(ledger.record(decisions, actor))
        jobs = ledger.tracked.with_ids([decision.before.id for decision in decisions if decision not in recorded])
    for cluster in clusters:
        ledger.leases.set(cluster, nudged=True)
    return refusals


async def confirm(
    engine: Engine, jobs: Sequence[Tracked], action: Action, timeout: float | None = None
) -> list[Tracked]:
    """Polls until no request is open. Raises `ControlError` if one was refused, or is open after `timeout`."""
    ledger, ids = engine.ledger, [job.id for job in jobs]
    if timeout is None:
        timeout = 60 + 4 * max((engine.cluster(job.cluster).poll_interval for job in jobs), default=0)
    deadline, open_ids = ledger.now() + timeout, ids
    while unconfirmed := [job for job in await to_thread(ledger.tracked.with_ids, open_ids) if job.request]:
        if ledger.now() >= deadline:
            raise UnconfirmedError(_explain_unconfirmed(ledger, unconfirmed, action))
        open_ids = [job.id for job in unconfirmed]
        if not any(await asyncio.gather(*(run_cycle(engine, name) for name in {j.cluster for j in unconfirmed}))):
            await asyncio.sleep(_LOOK_EVERY_S)
    jobs = await to_thread(ledger.tracked.with_ids, ids)
    if action is not Action.CANCEL and (refusals := [text for job in jobs if (text := refusal_of(job, action))]):
        raise ControlError("\n".join(refusals[:20]))
    return jobs


def refusal_of(job: Tracked, action: Action) -> str | None:
    if job.state.is_final and action in (Action.HOLD, Action.SUSPEND):
        return f"Cannot {action} job {job.id}: it has ended."
    return job.refusal


def _explain_unconfirmed(ledger: Ledger, jobs: Sequence[Tracked], action: Action) -> str:
    marks = [m for m in ledger.marks.of_sets([jobs[0].set_id]) if m.subject in (jobs[0].id, jobs[0].set_id)]
    set_aside = f"It is set aside, as {marks[0].why}" if marks else ""
    cause = ledger.leases.state(jobs[0].cluster).error or jobs[0].refusal or set_aside
    listed = ", ".join(f"{job.id} ({job.state})" for job in jobs[:10])
    return f"The {action} is not confirmed for {listed}. It stays requested, and is sent again. {cause}".strip()


async def control(
    engine: Engine, jobs: Sequence[Tracked], action: Action, timeout: float | None = None
) -> list[Tracked]:
    """Jobs that can obey do so, even if others cannot."""
    refusals = await to_thread(request, engine.ledger, jobs, action, engine.actor)
    confirmed = await confirm(engine, [job for job in jobs if job.id not in refusals], action, timeout)
    if refusals:
        raise ControlError("\n".join(list(refusals.values())[:20]))
    return confirmed


async def stop_set(engine: Engine, set_id: str, why: str, timeout: float | None = None) -> None:
    """Returns once none of the set's jobs lives."""
    while live := await to_thread(engine.ledger.tracked.of_set, set_id, LIVE_STATES):
        log.info("Cancelling %d live job(s): %s.", len(live), why)
        await to_thread(request, engine.ledger, live, Action.CANCEL, engine.actor, why=why)
        await confirm(engine, live, Action.CANCEL, timeout)
