"""Cancelling the jobs of deferred tasks that were marked failed or successful, or were cleared."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context
from dataclasses import dataclass

from airflow_hpc.compat import supervisor
from airflow_hpc.engine.control import request
from airflow_hpc.engine.cycle.poller import Poller
from airflow_hpc.engine.reaper.owners import ENDED_TASK_STATES
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.hooks.tasks import task_key
from airflow_hpc.model.errors import reason_of
from airflow_hpc.model.states import LIVE_STATES, Action
from airflow_hpc.schedulers.base import in_chunks

_CONFIRM_WITHIN_S = 600
_LOOK_FOR_CLEARS_EVERY_S = 10
# Run ids travel in a URL, which Airflow's client limits to 64 KiB, and many a proxy to 8.
_RUNS_PER_QUESTION = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kill:
    dag_id: str
    run_id: str
    task_id: str
    map_index: int | None
    set_ids: Sequence[str]
    owns_jobs: bool = False


class Kills:
    """Airflow interrupts `on_kill` after about a second, and answers one question at a time.

    So kills are settled in batches, by tasks that outlive their triggers.
    """

    def __init__(self, poller: Poller) -> None:
        self._poller = poller
        self._waiting: list[Kill] = []
        self._asking = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._watched: dict[int, Kill] = {}
        self._is_watching = False

    def add(self, kill: Kill) -> None:
        self._waiting.append(kill)
        self._start(self._work())

    @contextmanager
    def watching(self, kill: Kill) -> Iterator[None]:
        """Airflow lets the trigger of a cleared task run until that task is scheduled again, however late."""
        self._watched[id(kill)] = kill
        if not self._is_watching:
            self._is_watching = True
            self._start(self._watch())
        try:
            yield
        finally:
            del self._watched[id(kill)]

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work, context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _watch(self) -> None:
        while self._watched:
            await asyncio.sleep(_LOOK_FOR_CLEARS_EVERY_S)
            try:
                async with self._asking:
                    await asyncio.to_thread(_settle, list(self._watched.values()))
            except Exception as error:
                log.warning("Whether a task was cleared cannot be seen now: %s", reason_of(error))
        self._is_watching = False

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
    run_ids = defaultdict(set)
    for kill in kills:
        run_ids[kill.dag_id, kill.task_id].add(kill.run_id)
    runs = {task: _task_states(*task, list(own)) for task, own in run_ids.items()}
    set_ids: set[str] = set()
    for kill in kills:
        state = runs[kill.dag_id, kill.task_id].get(kill.run_id, {}).get(task_key(kill.task_id, kill.map_index))
        # Airflow also kills the trigger of a cleared task, and of one that another triggerer has taken over.
        # While its jobs live, a task that owns them leaves `deferred` only by someone's hand.
        if state in ENDED_TASK_STATES or (kill.owns_jobs and state != "deferred"):
            set_ids.update(kill.set_ids)
        elif not kill.owns_jobs:
            log.info("Task %s of %s %s is %s, so its jobs go on.", kill.task_id, kill.dag_id, kill.run_id, state)
    if not set_ids:
        return set_ids
    ledger = new_engine("trigger").ledger
    live = [job for set_id in set_ids for job in ledger.tracked.of_set(set_id, LIVE_STATES)]
    request(ledger, live, Action.CANCEL, "trigger", why="its task was cleared, or marked as ended")
    return set_ids


def _task_states(dag_id: str, task_id: str, run_ids: Sequence[str]) -> dict[str, dict[str, str | None]]:
    states = {}
    for chunk in in_chunks(run_ids, _RUNS_PER_QUESTION):
        states.update(supervisor.task_states(dag_id, list(chunk), task_id))
    return states
