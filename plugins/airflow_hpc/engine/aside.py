"""One fault harms one job: what raises is set aside with its reason, and tried again later."""

import logging
import traceback
from asyncio import to_thread
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TypeVar

from airflow_hpc.backends.base import Backend, NodeLostError, Question
from airflow_hpc.engine.context import Engine
from airflow_hpc.ledger.database import LedgerError
from airflow_hpc.ledger.leases import Lease, LeaseLostError
from airflow_hpc.ledger.unreadable import Unreadable, damage_in, need_readable
from airflow_hpc.model.aside import CYCLE_STEPS, Mark, Step
from airflow_hpc.model.errors import ClusterError, HpcError, InputError, LoginError, reason_of
from airflow_hpc.model.evidence import Status
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.states import Action, State

OF_EVERYONE = (ClusterError, InputError, LedgerError, LeaseLostError)
"""In a cycle, these are no fault of the job or set at hand."""
_IN_LINE = (State.WAITING, State.SUBMITTING)
_LONGEST_SEARCH_S = 30
R = TypeVar("R")

log = logging.getLogger(__name__)


def log_fault(subject: str, error: Exception) -> None:
    if not isinstance(error, HpcError):
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("%s is set aside: %s\n%s", subject, reason_of(error), frames)


def _mark(engine: Engine, set_id: str, subject: str, cluster: str, step: Step, error: Exception) -> Mark:
    return Mark(set_id, subject, cluster, step, reason_of(error), engine.ledger.now(), engine.ledger.now())


@asynccontextmanager
async def marking(engine: Engine, set_id: str, step: Step, cluster: str = "") -> AsyncIterator[None]:
    """For a step outside the cycle. Its error is raised, too."""
    marks = engine.ledger.marks
    try:
        yield
    except LedgerError:
        raise
    except Exception as error:
        log_fault(set_id, error)
        with suppress(LedgerError):
            await to_thread(marks.settle, [_mark(engine, set_id, set_id, cluster, step, error)], [], engine.actor)
        raise
    if own := [mark for mark in marks.of_sets([set_id]) if (mark.step, mark.cluster) == (step, cluster)]:
        await to_thread(marks.settle, [], own, engine.actor)


def _halves(jobs: Sequence[Tracked]) -> tuple[Sequence[Tracked], Sequence[Tracked]]:
    """Sets part first, so that a fault of one set soon stops holding up the others."""
    set_ids = list(dict.fromkeys(job.set_id for job in jobs))
    if first := set(set_ids[: len(set_ids) // 2]):
        return [job for job in jobs if job.set_id in first], [job for job in jobs if job.set_id not in first]
    return jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]


class Aside:
    """The marks on one cluster, and those that one cycle adds. Only `save` writes."""

    def __init__(self, engine: Engine, cluster: str) -> None:
        self._engine, self._cluster, self._now = engine, cluster, engine.ledger.now()
        self._standing = {(m.step, m.subject): m for m in engine.ledger.marks.on(cluster) if m.step in CYCLE_STEPS}
        self._resting = {key for key, mark in self._standing.items() if mark.retry_at > self._now}
        self._worked: set[tuple[str, str]] = set()
        self._logged: set[str] = set()
        self._search_ends: float | None = None
        self.failed: dict[tuple[str, str], Mark] = {}

    def fail(self, step: Step, subject: Tracked | str, error: Exception) -> None:
        """`subject` is a job, or the id of a set."""
        set_id, name = (subject, subject) if isinstance(subject, str) else (subject.set_id, subject.id)
        mark = _mark(self._engine, set_id, name, self._cluster, step, error)
        if (step, name) not in self._standing and mark.reason not in self._logged:
            self._logged.add(mark.reason)
            log_fault(name, error)
        self.failed[step, name] = mark

    def worked(self, step: Step, subjects: Iterable[str]) -> None:
        if self._standing:
            self._worked.update((step, subject) for subject in subjects)

    def turns(self, set_ids: Collection[str]) -> list[list[str]]:
        """A set whose submit has failed goes by itself, since it may have been another set's fault."""
        marked = [set_id for set_id in set_ids if (Step.SUBMITTING, set_id) in self._standing]
        others = [set_id for set_id in set_ids if set_id not in marked]
        return [*([set_id] for set_id in marked), others]

    def jobs_in(self, set_id: str) -> list[str]:
        """The ids of those that have a mark of their own."""
        marks = (self._standing | self.failed).values()
        return list({mark.subject for mark in marks if mark.set_id == set_id != mark.subject})

    def left_out(self, step: Step) -> set[str]:
        """The ids of the jobs and sets that have failed in this cycle, or whose next try has not come."""
        return {subject for at, subject in (*self._resting, *self.failed) if at in (step, Step.FOLLOWING)}

    def sure_strays(self, strays: Sequence[tuple[str, Status]]) -> list[tuple[str, Status]]:
        """A batch job may be the attempt of a job that this cycle has not seen, so that job's set has no strays."""
        marks, jobs = self._standing | self.failed, self._engine.ledger.tracked
        unseen = {marks[Step.FOLLOWING, subject].set_id for subject in self.left_out(Step.FOLLOWING)}
        unseen |= {set_id for set_id in dict(strays) if damage_in(*jobs.of_set(set_id))}
        return [(set_id, status) for set_id, status in strays if set_id not in unseen]

    def to_follow(
        self, jobs: Sequence[Tracked], sets: Iterable[JobSet], placements: Mapping[str, Placement]
    ) -> list[Tracked]:
        """A job that is to be cancelled is never left out."""
        for job_set in sets:
            with self.around(Step.FOLLOWING, job_set.id):
                need_readable([job_set, placements[job_set.id]])
        for job in jobs:
            if isinstance(job, Unreadable):
                with self.around(Step.FOLLOWING, job):
                    need_readable([job])
        out = self.left_out(Step.FOLLOWING)
        return [job for job in jobs if job.request is Action.CANCEL or not (job.id in out or job.set_id in out)]

    async def each(self, jobs: Sequence[Tracked], work: Callable[[Sequence[Tracked]], Awaitable[list[R]]]) -> list[R]:
        """`work` on all the jobs that it does not fail on. It must do no harm when it is repeated."""
        try:
            return await work(jobs) if jobs else []
        except OF_EVERYONE:
            raise
        except Exception as error:
            now = self._engine.ledger.now()
            self._search_ends = self._search_ends or now + _LONGEST_SEARCH_S
            if len(jobs) == 1 or now > self._search_ends:
                for job in jobs:
                    self.fail(Step.FOLLOWING, job, error)
                return []
        first, second = _halves(jobs)
        return await self.each(first, work) + await self.each(second, work)

    async def sift(
        self, jobs: list[Tracked], work: Callable[[Sequence[Tracked]], Awaitable[R]]
    ) -> tuple[list[Tracked], R]:
        """For work that has one result for all: the jobs that it does not fail on, and their result."""

        async def passing(some: Sequence[Tracked]) -> list[Tracked]:
            await work(some)
            return list(some)

        with self.around(Step.FOLLOWING):
            return jobs, await work(jobs)
        await work([])  # Raises if no job is to blame.
        sound = await self.each(jobs, passing)
        return sound, await work(sound)

    @contextmanager
    def around(self, step: Step, *subjects: Tracked | str) -> Iterator[None]:
        try:
            yield
        except OF_EVERYONE:
            raise
        except Exception as error:
            for subject in subjects:
                self.fail(step, subject, error)

    @asynccontextmanager
    async def around_directory(self, step: Step, set_id: str, backend: Backend) -> AsyncIterator[None]:
        """For a command in one set's directory. If the cluster still answers, its failure is the set's."""
        try:
            with self.around(step, set_id):
                yield
        except (LoginError, NodeLostError):
            raise
        except ClusterError as error:
            await backend.observe(Question())
            self.fail(step, set_id, error)

    @property
    def has_marks(self) -> bool:
        return bool(self._standing or self.failed)

    def save(self, lease: Lease, active_sets: Collection[str], saw_all: bool) -> None:
        """`saw_all` after a regular cycle that ran to its end, and so has followed and scaled all that was due."""
        lifted = [
            mark
            for key, mark in self._standing.items()
            if key not in self.failed and (key in self._worked or (saw_all and self._is_over(mark, active_sets)))
        ]
        # A job that is being cancelled is tried before its time, which does not put off its next try.
        failed = [mark for key, mark in self.failed.items() if key not in self._resting]
        if any(step == Step.FOLLOWING for step, _ in (*self._standing, *self.failed)):
            self._engine.ledger.tracked.forget(self._cluster)
        self._engine.ledger.marks.settle(failed, lifted, self._engine.actor, lease)

    def _is_over(self, mark: Mark, active_sets: Collection[str]) -> bool:
        jobs = self._engine.ledger.tracked
        if mark.set_id not in active_sets:
            return True
        if mark.retry_at > self._now:
            return False
        if mark.step != Step.SUBMITTING:
            return mark.step == Step.FOLLOWING or mark.set_id not in self.left_out(Step.FOLLOWING)
        # While it waits for a slot, nobody knows whether submitting it works.
        if mark.subject == mark.set_id:
            return not jobs.of_set(mark.set_id, _IN_LINE, limit=1)
        return not any(job.state in _IN_LINE for job in jobs.with_ids([mark.subject]))
