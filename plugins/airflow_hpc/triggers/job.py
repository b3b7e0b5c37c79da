"""Waiting for jobs in the triggerer."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from airflow.triggers.base import BaseTrigger, TriggerEvent

from airflow_hpc.engine.poller import Poller
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.hooks.tasks import task_key
from airflow_hpc.triggers.kills import Kill, Kills

_POLLERS: WeakKeyDictionary[asyncio.AbstractEventLoop, Poller] = WeakKeyDictionary()
_KILLS: WeakKeyDictionary[asyncio.AbstractEventLoop, Kills] = WeakKeyDictionary()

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
        self._is_kill_noted = False

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return "airflow_hpc.triggers.job.HpcJobTrigger", {"set_ids": self.set_ids}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        try:
            await follow(self.set_ids)
        except asyncio.CancelledError as cancelled:
            # Under load, Airflow's repeated cancel can come before it has called on_kill at all.
            # A user's action carries a message, and an orderly shutdown has none.
            if cancelled.args:
                self._note_kill()
            raise
        yield TriggerEvent({"ended": True})  # type: ignore[no-untyped-call]

    async def on_kill(self) -> None:
        self._note_kill()

    def _note_kill(self) -> None:
        if (ti := self.task_instance) and not self._is_kill_noted:
            self._is_kill_noted = True
            kills = _KILLS.setdefault(asyncio.get_running_loop(), Kills(shared_poller()))
            kills.add(Kill(ti.dag_id, ti.run_id, task_key(ti.task_id, ti.map_index), self.set_ids))
