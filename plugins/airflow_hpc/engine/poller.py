"""One poller for all that wait in an event loop: it runs the cycles, and reads the ledger once for everyone."""

import asyncio
import logging
import math
from asyncio import to_thread
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle import run_cycle
from airflow_hpc.engine.story import Story
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Event, Job, Kind
from airflow_hpc.remote.layout import attempt_folder
from airflow_hpc.remote.listing import LOGS
from airflow_hpc.remote.tails import read_tails

_LOOK_EVERY_S = 0.5
_READ_AT_LEAST_EVERY_S = 10
_LINGER_S = 5
_OUTPUT_BYTES_PER_POLL = 16_384

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Waiter:
    set_id: str
    story: Story
    directories: dict[str, str]
    """By cluster."""
    lines: asyncio.Queue[str | None] = field(default_factory=asyncio.Queue)
    """`None` once every job has ended."""

    def tell(self, lines: Sequence[str]) -> None:
        for line in lines:
            self.lines.put_nowait(line)


class Poller:
    def __init__(self, new_engine: Callable[[], Engine]) -> None:
        self._new_engine = new_engine
        self._engine: Engine | None = None
        self._waiters: set[_Waiter] = set()
        self._running: asyncio.Task[None] | None = None
        self._wake = asyncio.Event()
        self._cycles: dict[str, asyncio.Task[None]] = {}
        self._tailing: dict[str, asyncio.Task[None]] = {}
        self._tailed: dict[str, float | None] = {}
        self._last_seen: object = None
        self._last_read = -math.inf
        self._problem: str | None = None

    async def wait(self, set_id: str) -> AsyncIterator[str]:
        """Yields the set's story as it happens, and ends when all of its jobs have."""
        waiter = await to_thread(self._new_waiter, set_id)
        self._waiters.add(waiter)
        self._last_seen = None
        self._wake.set()
        if self._running is None or self._running.done():
            # In the first waiter's context, it would log into that waiter's task.
            self._running = asyncio.create_task(self._run(), context=Context())
        try:
            while (line := await waiter.lines.get()) is not None:
                yield line
            with suppress(HpcError):
                for name in waiter.directories:
                    await self._tail(name, [waiter])
            while not waiter.lines.empty():
                yield waiter.lines.get_nowait() or ""
        finally:
            self._waiters.discard(waiter)

    async def close(self) -> None:
        """Lets a cycle that is under way finish."""
        await asyncio.gather(*self._cycles.values(), return_exceptions=True)
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    @property
    def engine(self) -> Engine:
        self._engine = self._engine or self._new_engine()
        return self._engine

    def _new_waiter(self, set_id: str) -> _Waiter:
        sets = self.engine.ledger.sets
        size, placements = sets.get(set_id).size, sets.placements([set_id])
        directories = {place.cluster: place.directory or "" for place in placements if place.staged}
        return _Waiter(set_id, Story(size, list(directories)), directories)

    async def _run(self) -> None:
        async with self.engine:
            loop = asyncio.get_running_loop()
            busy_at = loop.time()
            while self._waiters or loop.time() - busy_at < _LINGER_S:
                self._wake.clear()
                pause = _LOOK_EVERY_S
                if self._waiters or not all(task.done() for task in self._cycles.values()):
                    busy_at = loop.time()
                    try:
                        pause = await self._look()
                    except Exception as error:
                        self._report(error)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), pause)
            self._running = None

    def _report(self, error: Exception) -> None:
        """Whatever is wrong on our side is no reason to give up on a job."""
        if str(error) != self._problem:
            self._problem = str(error)
            log.error("Polling failed, and will be tried again.", exc_info=error)
            for waiter in self._waiters:
                waiter.tell([f"Polling failed, and will be tried again: {error}"])

    async def _look(self) -> float:
        """Returns how long to sleep."""
        ledger = self.engine.ledger
        names = {name for waiter in self._waiters for name in waiter.directories}
        known = await to_thread(ledger.leases.states)
        states = {name: known.get(name) or ClusterState(name) for name in names}
        seen, now = (
            [(state.epoch, state.lease_until, state.drained) for state in states.values()],
            ledger.now(),
        )
        if seen != self._last_seen or now - self._last_read > _READ_AT_LEAST_EVERY_S:
            self._last_seen, self._last_read = seen, now
            await self._read(states)
        for name, state in states.items():
            waiters = [waiter for waiter in self._waiters if name in waiter.directories]
            if waiters and state.is_due(ledger.now()) and _is_idle(self._cycles, name):
                self._cycles[name] = asyncio.create_task(self._cycle(name))
            if state.observed_at != self._tailed.get(name) and _is_idle(self._tailing, name):
                self._tailed[name] = state.observed_at
                self._tailing[name] = asyncio.create_task(self._tail_quietly(name, waiters))
        due_in = (state.next_poll_at - ledger.now() for state in states.values())
        return min([_LOOK_EVERY_S, *(seconds for seconds in due_in if seconds > 0)])

    async def _cycle(self, name: str) -> None:
        try:
            if await run_cycle(self.engine, name):
                self._problem = None
                self._wake.set()
        except Exception as error:
            self._report(error)

    async def _read(self, states: dict[str, ClusterState]) -> None:
        ledger, waiters = self.engine.ledger, list(self._waiters)
        counts = await to_thread(ledger.jobs.counts, [waiter.set_id for waiter in waiters])
        after = min((waiter.story.last_event for waiter in waiters), default=0)
        in_full = [waiter.set_id for waiter in waiters if waiter.story.follows_jobs]
        events: dict[str, list[Event]] = defaultdict(list)
        for event in await to_thread(ledger.events.since, after, list(counts), in_full):
            events[event.set_id].append(event)
        draining = set()
        with suppress(HpcError):
            draining = {name for name in states if self.engine.cluster(name).status == "draining"}
        newest = max((told[-1].id for told in events.values()), default=0)
        for waiter in waiters:
            story, count = waiter.story, counts[waiter.set_id]
            waiter.tell([*story.tell_events(events[waiter.set_id]), *story.tell_counts(count)])
            story.last_event = max(story.last_event, newest)
            if all(state.is_final for _, state in count):
                waiter.lines.put_nowait(None)
                self._waiters.discard(waiter)
            else:
                waiter.tell(list(story.tell_clusters(states, draining)))

    async def _tail_quietly(self, name: str, waiters: Sequence[_Waiter]) -> None:
        with suppress(HpcError):  # The cycle reports a cluster that does not answer.
            await self._tail(name, waiters)

    async def _tail(self, name: str, waiters: Sequence[_Waiter]) -> None:
        """Output goes from the cluster to the task's log, never through the ledger: it may hold secrets."""
        followed = {waiter.set_id: waiter for waiter in waiters if waiter.story.follows_jobs}
        jobs = await to_thread(self.engine.ledger.jobs.started, list(followed), name) if followed else []
        logs: dict[str, tuple[_Waiter, Job, str]] = {}
        for job in jobs:
            waiter = followed[job.set_id]
            if job.kind is not Kind.WORKER:
                folder = attempt_folder(waiter.directories[name], job.token)
                logs |= {f"{folder}/{stream}": (waiter, job, stream) for stream in LOGS}
        if not logs:
            return
        offsets = {path: waiter.story.offsets.get(path, 0) for path, (waiter, _, _) in logs.items()}
        for path, tail in (await read_tails(self.engine.site(name).shell, offsets, _OUTPUT_BYTES_PER_POLL)).items():
            waiter, job, stream = logs[path]
            label = f"{job.id} {stream}" if waiter.story.size > 1 else stream
            waiter.tell(list(waiter.story.tell_output(path, label, tail, job.state.is_final)))


def _is_idle(tasks: dict[str, asyncio.Task[None]], name: str) -> bool:
    return name not in tasks or tasks[name].done()
