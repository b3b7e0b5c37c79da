"""Waiting for jobs in the triggerer."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import nullcontext
from contextvars import Context
from typing import Any
from weakref import WeakKeyDictionary

from airflow.triggers.base import BaseTrigger, TriggerEvent

from airflow_hpc.compat.supervisor import AirflowAwayError
from airflow_hpc.engine.cycle.poller import Poller
from airflow_hpc.hooks.bundle import keep_copying_clusters
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.triggers.kills import Kill, Kills

_PAUSE_IN_OUTAGE_S = 5
_POLLERS: WeakKeyDictionary[asyncio.AbstractEventLoop, Poller] = WeakKeyDictionary()
_KILLS: WeakKeyDictionary[asyncio.AbstractEventLoop, Kills] = WeakKeyDictionary()
_COPYING: set[asyncio.Task[None]] = set()

log = logging.getLogger(__name__)


def shared_poller() -> Poller:
    loop = asyncio.get_running_loop()
    if loop not in _POLLERS:
        _POLLERS[loop] = Poller(lambda: new_engine("poll cycle"))
        _COPYING.add(copying := asyncio.create_task(keep_copying_clusters(), context=Context()))
        copying.add_done_callback(_COPYING.discard)
    return _POLLERS[loop]


def _shared_kills() -> Kills:
    return _KILLS.setdefault(asyncio.get_running_loop(), Kills(shared_poller()))


async def follow(set_ids: Sequence[str]) -> None:
    """Logs the sets' timelines, until all of their jobs have ended."""

    async def follow_one(set_id: str) -> None:
        while True:
            try:
                async for line in shared_poller().wait(set_id):
                    log.info("%s", line.text, extra={"topic": line.topic})
                return
            except AirflowAwayError as error:  # Before this machine has its copy of a bundle's clusters.
                log.warning("%s The jobs go on.", error)
            await asyncio.sleep(_PAUSE_IN_OUTAGE_S)

    await asyncio.gather(*map(follow_one, set_ids))


class HpcJobTrigger(BaseTrigger):
    """Its class path and arguments are stored with every deferred task, so they cannot change."""

    _owns_jobs = False
    # Airflow fails a task whose trigger fires before its scheduler has heard that the deferring process has ended.
    _shortest_wait_s: float = 5

    def __init__(self, set_ids: list[str]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.set_ids = set_ids
        self._is_kill_noted = False

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return "airflow_hpc.triggers.job.HpcJobTrigger", {"set_ids": self.set_ids}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        earliest = time.monotonic() + (self._shortest_wait_s if self._kill() else 0)
        try:
            await follow(self.set_ids)
            await asyncio.sleep(max(0, earliest - time.monotonic()))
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
        if (kill := self._kill()) and not self._is_kill_noted:
            self._is_kill_noted = True
            _shared_kills().add(kill)

    def _kill(self) -> Kill | None:
        ti = self.task_instance
        return ti and Kill(ti.dag_id, ti.run_id, ti.task_id, ti.map_index, self.set_ids, self._owns_jobs)


class HpcCallTrigger(HpcJobTrigger):
    """For a task that has submitted the jobs itself, so that clearing it is the end of them."""

    _owns_jobs = True
    # It seldom has a retry to fall back on.
    _shortest_wait_s = 10

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return "airflow_hpc.triggers.job.HpcCallTrigger", {"set_ids": self.set_ids}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        with _shared_kills().watching(kill) if (kill := self._kill()) else nullcontext():
            async for event in super().run():
                yield event
