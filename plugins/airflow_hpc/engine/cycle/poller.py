"""One poller for all that wait in an event loop: it runs the cycles, and reads the ledger once for everyone."""

import asyncio
import logging
import math
from asyncio import to_thread
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field

from airflow_hpc.backends.files import LOGS, LogFile
from airflow_hpc.engine.aside import log_fault
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.cycle.timeline import Line, Timeline
from airflow_hpc.engine.results.masking import read_masked_logs
from airflow_hpc.ledger.database import LedgerError
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.aside import pause_after
from airflow_hpc.model.errors import ClusterError, HpcError, InputError, reason_of
from airflow_hpc.model.event import Event
from airflow_hpc.model.job_set import Placement

_LOOK_EVERY_S = 0.5
_READ_AT_LEAST_EVERY_S = 10
_LINGER_S = 5
_RETRY_AFTER_S = 2
_LONGEST_REST_S = 10
_OUTPUT_BYTES_PER_POLL = 16_384

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Waiter:
    set_id: str
    timeline: Timeline
    placements: dict[str, Placement]
    """By cluster."""
    lines: asyncio.Queue[Line | None] = field(default_factory=asyncio.Queue)
    """`None` once every job has ended."""
    problems: set[str] = field(default_factory=set)
    """Those that it has been told of since the last cycle that worked."""
    is_output_failing: bool = False

    def tell_problem(self, error: Exception) -> bool:
        """Whatever is wrong on our side is no reason to give up on a job. False if it is no news."""
        if (reason := reason_of(error)) in self.problems:
            return False
        self.problems.add(reason)
        self.tell([Line(f"Polling failed, and will be tried again: {reason}")])
        return True

    def tell(self, lines: Sequence[Line]) -> None:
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
        self._last_read, self._last_event = -math.inf, 0
        self._failing: dict[str, tuple[float, float]] = {}
        """By cluster, since when its cycle cannot begin, and when it is tried again."""

    async def wait(self, set_id: str) -> AsyncIterator[Line]:
        """Yields the set's timeline as it happens, and ends when all of its jobs have."""
        told = None
        while True:
            try:
                waiter = await to_thread(self._new_waiter, set_id)
                break
            except LedgerError as error:
                if told != (told := str(error)):
                    yield Line(f"Polling failed, and will be tried again: {error}")
                await asyncio.sleep(_RETRY_AFTER_S)
        self._waiters.add(waiter)
        self._last_seen = None
        self._wake.set()
        if self._running is None or self._running.done():
            # In the first waiter's context, it would log into that waiter's task.
            self._running = asyncio.create_task(self._run(), context=Context())
        try:
            while (line := await waiter.lines.get()) is not None:
                yield line
            for name in waiter.placements:
                await self._tail_quietly(name, [waiter])
            while not waiter.lines.empty():
                yield waiter.lines.get_nowait() or Line("")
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
        staged = {place.cluster: place for place in placements if place.staged}
        return _Waiter(set_id, Timeline(size, list(staged)), staged)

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
                        _report(error, self._waiters)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), pause)
            self._running = None

    async def _look(self) -> float:
        """Returns how long to sleep."""
        ledger = self.engine.ledger
        names = {name for waiter in self._waiters for name in waiter.placements}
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
            waiters = self._on(name)
            is_resting = name in self._failing and ledger.now() < self._failing[name][1]
            if waiters and state.is_due(ledger.now()) and not is_resting and _is_idle(self._cycles, name):
                self._cycles[name] = asyncio.create_task(self._cycle(name))
            if state.observed_at != self._tailed.get(name) and _is_idle(self._tailing, name):
                self._tailed[name] = state.observed_at
                self._tailing[name] = asyncio.create_task(self._tail_quietly(name, waiters))
        due_in = (state.next_due_at - ledger.now() for state in states.values())
        return min([_LOOK_EVERY_S, *(seconds for seconds in due_in if seconds > 0)])

    async def _cycle(self, name: str) -> None:
        ledger = self.engine.ledger
        try:
            if await run_cycle(self.engine, name):
                self._failing.pop(name, None)
                for waiter in self._on(name):
                    if not self._failing.keys() & waiter.placements:
                        waiter.problems.clear()
                self._wake.set()
        except Exception as error:
            now = ledger.now()
            since, _ = self._failing.get(name, (now, now))
            self._failing[name] = since, now + min(pause_after(now - since), _LONGEST_REST_S)
            try:
                if isinstance(error, LedgerError):
                    raise
                # As when clusters.yaml has a mistake. The waiters read it from there, as the page does.
                await to_thread(ledger.leases.note_failure, name, reason_of(error))
                self._last_seen = None
            except LedgerError as unrecorded:
                _report(unrecorded, self._on(name))

    def _on(self, name: str) -> list[_Waiter]:
        return [waiter for waiter in self._waiters if name in waiter.placements]

    async def _read(self, states: dict[str, ClusterState]) -> None:
        ledger, waiters = self.engine.ledger, list(self._waiters)
        set_ids = [waiter.set_id for waiter in waiters]
        # In this order: a worker is added only while a job lives.
        counts, workers = await to_thread(lambda: (ledger.jobs.counts(set_ids), ledger.workers.counts(set_ids)))
        after = min((waiter.timeline.last_event for waiter in waiters), default=0)
        # What is not told of a large run is read only once. Up to the last look, no writer is still under way.
        settled, self._last_event = self._last_event, await to_thread(ledger.events.last_id)
        in_full = [waiter.set_id for waiter in waiters if waiter.timeline.follows_jobs]
        events: dict[str, list[Event]] = defaultdict(list)
        for event in await to_thread(ledger.events.since, after, list(counts), in_full):
            events[event.set_id].append(event)
        draining = set()
        for name in states:
            with suppress(HpcError):
                draining |= {name} if self.engine.cluster(name).status == "draining" else set()
        newest = max([settled, *(told[-1].id for told in events.values())])
        for waiter in waiters:
            timeline, count = waiter.timeline, counts[waiter.set_id]
            has_ended = all(state.is_final for state in count + workers[waiter.set_id])
            try:
                waiter.tell([*timeline.tell_events(events[waiter.set_id]), *timeline.tell_counts(count)])
                waiter.tell([] if has_ended else list(timeline.tell_clusters(states, draining)))
            except Exception as error:
                _report(error, [waiter])
            timeline.last_event = max(timeline.last_event, newest)
            if has_ended:
                waiter.lines.put_nowait(None)
                self._waiters.discard(waiter)

    async def _tail_quietly(self, name: str, waiters: Sequence[_Waiter]) -> None:
        try:
            await self._tail(name, waiters)
        except (ClusterError, InputError, LedgerError):
            pass  # The cycle reports a cluster that does not answer.
        except Exception as error:
            if len(waiters) > 1:
                for waiter in waiters:
                    await self._tail_quietly(name, [waiter])
            elif waiters and not waiters[0].is_output_failing:
                waiters[0].is_output_failing = True
                waiters[0].tell([Line(f"The output cannot be shown here for now: {reason_of(error)}")])

    async def _tail(self, name: str, waiters: Sequence[_Waiter]) -> None:
        """Output goes from the cluster to the task's log, never through the ledger: it may hold secrets."""
        followed = {waiter.set_id: waiter for waiter in waiters if waiter.timeline.follows_jobs}
        jobs = await to_thread(self.engine.ledger.jobs.started, list(followed), name) if followed else []
        logs = {
            LogFile(followed[job.set_id].placements[name].directory or "", job.folder or "", stream): job
            for job in jobs
            for stream in LOGS
        }
        if not logs:
            return
        offsets = {file: followed[job.set_id].timeline.offsets.get(file, 0) for file, job in logs.items()}
        placements = [followed[job.set_id].placements[name] for job in jobs]
        for file, tail in (await read_masked_logs(self.engine, placements, offsets, _OUTPUT_BYTES_PER_POLL)).items():
            job, stream = logs[file], file.name
            waiter = followed[job.set_id]
            label = f"{job.id} {stream}" if waiter.timeline.size > 1 else stream
            waiter.tell(list(waiter.timeline.tell_output(file, label, tail, job.state.is_final)))


def _report(error: Exception, waiters: Iterable[_Waiter]) -> None:
    if sum(waiter.tell_problem(error) for waiter in waiters):
        log.error("Polling failed, and will be tried again: %s", reason_of(error))
        log_fault("A poll", error)


def _is_idle(tasks: dict[str, asyncio.Task[None]], name: str) -> bool:
    return name not in tasks or tasks[name].done()
