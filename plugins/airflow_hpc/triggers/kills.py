"""Cancelling the jobs of deferred tasks that were marked failed or successful."""

import asyncio
import logging
from collections.abc import Sequence
from contextvars import Context
from dataclasses import dataclass

from airflow_hpc.engine.control import request
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.model.states import LIVE_STATES, Action

ENDED_TASK_STATES = ("failed", "success", "skipped", "upstream_failed", "removed")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kill:
    dag_id: str
    run_id: str
    task_key: str
    set_ids: Sequence[str]


class Kills:
    """Airflow answers one question at a time, and gives `on_kill` 30 s.

    So kills are settled in batches, by a task that goes on when their triggers have been given up.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[Kill, asyncio.Future[str | None]]] = []
        self._working: asyncio.Task[None] | None = None

    async def settle(self, kill: Kill) -> str | None:
        """Returns the task's state. If it has ended, a cancel of its jobs has been requested."""
        state: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self._waiting.append((kill, state))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work(), context=Context())
        return await asyncio.shield(state)

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                states = await asyncio.to_thread(_settle, [kill for kill, _ in batch])
            except Exception:
                log.exception("The state of a killed task is unknown, so its jobs are left to the reaper.")
                states = [None] * len(batch)
            for (_, future), state in zip(batch, states, strict=True):
                future.set_result(state)


def _settle(kills: Sequence[Kill]) -> list[str | None]:
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

    runs = {
        dag_id: RuntimeTaskInstance.get_task_states(
            dag_id, run_ids=list({k.run_id for k in kills if k.dag_id == dag_id})
        )
        for dag_id in {kill.dag_id for kill in kills}
    }
    states = [runs[kill.dag_id].get(kill.run_id, {}).get(kill.task_key) for kill in kills]
    # Airflow also kills the trigger of a cleared task, and of one that another triggerer has taken over.
    ended = [kill for kill, state in zip(kills, states, strict=True) if state in ENDED_TASK_STATES]
    ledger = new_engine("trigger").ledger
    set_ids = {set_id for kill in ended for set_id in kill.set_ids}
    live = [job for set_id in set_ids for job in ledger.jobs.of_set(set_id, LIVE_STATES)]
    request(ledger, live, Action.CANCEL, "trigger", why="its task was marked as ended")
    return states
