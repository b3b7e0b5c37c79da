"""Waiting for jobs in the triggerer."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from airflow.triggers.base import BaseTrigger, TriggerEvent

from airflow_hpc.engine.control import request
from airflow_hpc.engine.poller import Poller
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.model.states import LIVE_STATES, Action

_ENDED_TASK_STATES = ("failed", "success", "skipped", "upstream_failed", "removed")
_CONFIRM_KILL_WITHIN_S = 20
_POLLERS: WeakKeyDictionary[asyncio.AbstractEventLoop, Poller] = WeakKeyDictionary()

log = logging.getLogger(__name__)


def shared_poller() -> Poller:
    loop = asyncio.get_running_loop()
    if loop not in _POLLERS:
        _POLLERS[loop] = Poller(lambda: new_engine("poll cycle"))
    return _POLLERS[loop]


async def follow(set_ids: Sequence[str]) -> None:
    """Logs the sets' stories, until all of their jobs have ended."""

    async def follow_one(set_id: str) -> None:
        async for line in shared_poller().wait(set_id):
            log.info("%s", line)

    await asyncio.gather(*map(follow_one, set_ids))


class HpcJobTrigger(BaseTrigger):
    """Its class path and arguments are stored with every deferred task, so they cannot change."""

    def __init__(self, set_ids: list[str]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.set_ids = set_ids

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return "airflow_hpc.triggers.job.HpcJobTrigger", {"set_ids": self.set_ids}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        await follow(self.set_ids)
        yield TriggerEvent({"ended": True})  # type: ignore[no-untyped-call]

    async def on_kill(self) -> None:
        # Airflow also calls this for a cleared task, and for one that another triggerer has taken over.
        state = await asyncio.to_thread(self._task_state)
        if state not in _ENDED_TASK_STATES:
            log.info("The task is %s, so its jobs go on.", state or "to run again")
            return
        await asyncio.to_thread(self._cancel, f"its task was marked {state}")
        with suppress(TimeoutError):
            await asyncio.wait_for(follow(self.set_ids), _CONFIRM_KILL_WITHIN_S)

    def _task_state(self) -> str | None:
        from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

        ti = self.task_instance
        if ti is None:
            return None
        states = RuntimeTaskInstance.get_task_states(
            dag_id=ti.dag_id, task_ids=[ti.task_id], run_ids=[ti.run_id], map_index=ti.map_index
        )
        return next(iter(states.get(ti.run_id, {}).values()), None)

    def _cancel(self, why: str) -> None:
        ledger = new_engine("trigger").ledger
        live = [job for set_id in self.set_ids for job in ledger.jobs.of_set(set_id, LIVE_STATES)]
        request(ledger, live, Action.CANCEL, "trigger", why=why)
