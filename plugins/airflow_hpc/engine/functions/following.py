"""What a task that owns its one job does about it, from try to try."""

import asyncio
import time

from airflow_hpc.backends.files import LOGS, LogFile
from airflow_hpc.benchmarks.reports.summary import faults
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import stop_set
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.cycle.timeline import Timeline
from airflow_hpc.engine.functions.remote import RETURNED
from airflow_hpc.engine.results.cleanup import clean_up
from airflow_hpc.engine.results.logs import explain_failures, read_log
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import LIVE_STATES, Action, State

_COST_OF_DEFERRING_S = 3
_CONFIRM_WITHIN_S = 30
_TRACEBACK_LINES = 200


def is_worth_attaching(ledger: Ledger, job_set: JobSet, owner: Owner) -> bool:
    """A retry takes over a job that lives or has succeeded. After any other, it calls the function again."""
    if job_set.owner.task_instance == owner.task_instance:
        return True
    [job] = ledger.jobs.of_set(job_set.id)
    has_ended_badly = job.state in (State.FAILED, State.CANCELLED) or job_set.result_state not in (None, "succeeded")
    return not has_ended_badly and job.request is not Action.CANCEL


async def ends_soon(engine: Engine, set_id: str) -> bool:
    """Whether it has ended. Where a short job is seen to end at once, it is given as long as deferring would take."""
    ledger, deadline = engine.ledger, time.monotonic() + _COST_OF_DEFERRING_S
    job_set, places = ledger.sets.get(set_id), ledger.sets.placements([set_id])
    # Mapped calls come in crowds, and one that waits here keeps the next from being submitted.
    is_alone = job_set.owner.map_index < 0
    is_quick = is_alone and all(place.pilot or engine.cluster(place.cluster).poll_interval < 1 for place in places)
    while ledger.tracked.of_set(set_id, LIVE_STATES, limit=1):
        if not is_quick or time.monotonic() > deadline:
            return False
        if not any([await run_cycle(engine, place.cluster) for place in places]):
            await asyncio.sleep(0.1)
    return True


async def log_lines(engine: Engine, set_id: str) -> list[str]:
    """The lines that a trigger would have logged, for a job that is collected."""
    [job], timeline = engine.ledger.jobs.of_set(set_id), Timeline(1, [])
    lines = list(timeline.tell_events(engine.ledger.events.of_job(job)))
    for name in LOGS:
        lines += timeline.tell_output(LogFile("", "", name), name, await read_log(engine, job, name), complete=True)
    return [line.text for line in lines]


async def explain(engine: Engine, set_id: str, result: RunResult) -> str:
    """Why a collected call has not succeeded."""
    why = await explain_failures(engine, set_id, _TRACEBACK_LINES) or "\n".join(faults(result))
    return why.replace(f"the output '{RETURNED}' is missing", "its process ended, and the function had not returned")


async def give_up(engine: Engine, owner: Owner, why: str) -> None:
    """Cancels the task's job, unless the task has been cleared and has another, and cleans up."""
    job_set = engine.ledger.sets.current(owner)
    if job_set and job_set.owner.generation == owner.generation:
        await stop_set(engine, job_set.id, why, _CONFIRM_WITHIN_S)
        await clean_up(engine, job_set.id)
