"""Cancelling the jobs of deferred tasks that were marked failed or successful."""

import asyncio
import logging
from collections.abc import Sequence
from contextvars import Context
from dataclasses import dataclass

from airflow_hpc.engine.control import request
from airflow_hpc.engine.poller import Poller
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.model.states import LIVE_STATES, Action
from airflow_hpc.schedulers.base import in_chunks

_CONFIRM_WITHIN_S = 600
# Run ids travel in a URL, which Airflow's client limits to 64 KiB, and many a proxy to 8.
_RUNS_PER_QUESTION = 100
_ENDED_TASK_STATES = ("failed", "success", "skipped", "upstream_failed", "removed")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kill:
    dag_id: str
    run_id: str
    task_key: str
    set_ids: Sequence[str]


class Kills:
    """Airflow interrupts `on_kill` after about a second, and answers one question at a time.

    So kills are settled in batches, by tasks that outlive their triggers.
    """

    def __init__(self, poller: Poller) -> None:
        self._poller = poller
        self._waiting: list[Kill] = []
        self._asking = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    def add(self, kill: Kill) -> None:
        self._waiting.append(kill)
        task = asyncio.create_task(self._work(), context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _work(self) -> None:
        try:
            async with self._asking:
                batch, self._waiting = self._waiting, []
                cancelled = await asyncio.to_thread(_settle, batch) if batch else ()
            async with asyncio.timeout(_CONFIRM_WITHIN_S):
                await asyncio.gather(*map(self._see_through, cancelled))
        except Exception:
            log.exception("The jobs of a killed task are left to its cleanup task, or to the reaper.")

    async def _see_through(self, set_id: str) -> None:
        """The poller runs cycles only for those who wait."""
        async for _ in self._poller.wait(set_id):
            pass


def _settle(kills: Sequence[Kill]) -> set[str]:
    """Requests the cancels that are due, and returns their sets."""
    runs = {
        dag_id: _task_states(dag_id, list({kill.run_id for kill in kills if kill.dag_id == dag_id}))
        for dag_id in {kill.dag_id for kill in kills}
    }
    set_ids: set[str] = set()
    for kill in kills:
        state = runs[kill.dag_id].get(kill.run_id, {}).get(kill.task_key)
        # Airflow also kills the trigger of a cleared task, and of one that another triggerer has taken over.
        if state in _ENDED_TASK_STATES:
            set_ids.update(kill.set_ids)
        else:
            log.info("Task %s of %s %s is %s, so its jobs go on.", kill.task_key, kill.dag_id, kill.run_id, state)
    ledger = new_engine("trigger").ledger
    live = [job for set_id in set_ids for job in ledger.jobs.of_set(set_id, LIVE_STATES)]
    request(ledger, live, Action.CANCEL, "trigger", why="its task was marked as ended")
    return set_ids


def _task_states(dag_id: str, run_ids: Sequence[str]) -> dict[str, dict[str, str | None]]:
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

    states = {}
    for chunk in in_chunks(run_ids, _RUNS_PER_QUESTION):
        states.update(RuntimeTaskInstance.get_task_states(dag_id, run_ids=list(chunk)))
    return states
