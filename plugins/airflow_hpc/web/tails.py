"""Log tails that all browsers share, so that the load on a cluster does not grow with their number."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from airflow_hpc.backends.files import Tail
from airflow_hpc.engine.results.logs import read_log
from airflow_hpc.model.errors import ClusterError, HpcError, LoginError
from airflow_hpc.model.job import Tracked
from airflow_hpc.web.backend import Backend

TAIL_BYTES = 2**16
FRESH_S = 2
MOST_LOGS = 128
_PAUSE_AFTER_FAILURE_S = 30
_PAUSE_AFTER_REFUSED_LOGIN_S = 300  # Sites ban addresses that keep failing to log in.
_LEAST_GAP_S = 0.1


@dataclass
class _Door:
    """Lets one read at a time through to a cluster."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    next_read_at: float = 0
    failure: str = ""
    closed_until: float = 0


@dataclass(frozen=True)
class _Reading:
    at: float
    outcome: Tail | str


class Tails:
    def __init__(self, backend: Backend, now: Callable[[], float] = time.monotonic) -> None:
        self._backend, self._now = backend, now
        self._readings: dict[tuple[object, ...], asyncio.Task[_Reading]] = {}
        self._doors: dict[str, _Door] = defaultdict(_Door)

    async def read(self, job: Tracked, name: str, stored: bool) -> Tail:
        """The last `TAIL_BYTES`, at most `FRESH_S` old."""
        self._readings = {key: task for key, task in self._readings.items() if self._is_fresh(task)}
        key = (job.id, job.token, name, stored)
        if key not in self._readings:
            if len(self._readings) >= MOST_LOGS:
                raise HpcError("Too many logs are being watched at once. This one follows when there is room.")
            self._readings[key] = self._backend.start(self._fetch(job, name, stored))
        outcome = (await asyncio.shield(self._readings[key])).outcome
        if isinstance(outcome, str):
            raise HpcError(outcome)
        return outcome

    def _is_fresh(self, task: asyncio.Task[_Reading]) -> bool:
        if not task.done():
            return True
        return not task.cancelled() and not task.exception() and self._now() - task.result().at < FRESH_S

    async def _fetch(self, job: Tracked, name: str, stored: bool) -> _Reading:
        outcome: Tail | str
        try:
            is_remote = job.folder and not stored
            outcome = await (self._from_cluster(job, name) if is_remote else self._read(job, name))
        except HpcError as error:
            outcome = f"The log cannot be read now. {error}"
        return _Reading(self._now(), outcome)

    async def _read(self, job: Tracked, name: str) -> Tail:
        return await read_log(self._backend.engine, job, name, limit=TAIL_BYTES)

    async def _from_cluster(self, job: Tracked, name: str) -> Tail:
        door = self._doors[job.cluster]
        async with door.lock:
            if self._now() < door.closed_until:
                raise ClusterError(door.failure)
            await asyncio.sleep(max(0, door.next_read_at - self._now()))
            door.next_read_at = self._now() + _LEAST_GAP_S
            try:
                return await self._read(job, name)
            except ClusterError as error:
                pause = _PAUSE_AFTER_REFUSED_LOGIN_S if isinstance(error, LoginError) else _PAUSE_AFTER_FAILURE_S
                door.failure, door.closed_until = str(error), self._now() + pause
                raise
