"""What the operators share: running the engine, and waiting out an outage without holding a worker."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from typing import Any, NoReturn, TypeVar

from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowRuntimeError

from airflow_hpc.backends.base import StillPreparingError
from airflow_hpc.backends.registry import OfflineError
from airflow_hpc.compat.supervisor import AirflowAwayError, is_unanswered
from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import OUTAGES, new_engine
from airflow_hpc.model.errors import ClusterError, HpcError, InputError

PATIENCE_S = 3600
_PATIENCE_IN_WORKER_S = 180
_SHORTEST_PAUSE_S = 5
T = TypeVar("T")

log = logging.getLogger(__name__)


class BadInputError(AirflowFailException):
    """`airflow-hpc trigger` knows it by this name, in the task's log."""


def fail(error: HpcError | str) -> NoReturn:
    """For what another try of the task would not change."""
    log.error("%s", error, extra={"bad_input": isinstance(error, InputError)})
    raise (BadInputError if isinstance(error, InputError) else AirflowFailException)(str(error)) from None


def _once_airflow_answers(work: Callable[[], T]) -> T:
    """A task cannot defer while the API server is away, so it waits where it is."""
    deadline = time.monotonic() + _PATIENCE_IN_WORKER_S
    while True:
        try:
            return work()
        except (AirflowAwayError, AirflowRuntimeError) as error:
            is_away = isinstance(error, AirflowAwayError) or is_unanswered(error)
            if not is_away or time.monotonic() > deadline:
                raise
            log.warning("%s Trying again in %d s.", error, _SHORTEST_PAUSE_S)
        time.sleep(_SHORTEST_PAUSE_S)


class EngineOperator(BaseOperator):
    ui_color = "#d8ecf3"
    _failing_since: float | None = None
    _was_at_work = False

    def _waits_out(self, error: HpcError) -> bool:
        return True

    def _to_remember(self) -> dict[str, Any]:
        """More arguments for `try_again`."""
        return {}

    def _time_left(self) -> timedelta | None:
        return None

    def _with_engine(self, work: Callable[[Engine], Awaitable[T]]) -> T:
        async def run() -> T:
            async with new_engine(f"task {self.dag_id}.{self.task_id}") as engine:
                return await work(engine)

        return self._patiently(lambda: asyncio.run(run()), ClusterError)

    def _patiently(self, work: Callable[[], T], *passing: type[HpcError]) -> T:
        """Waits out our own outages, and the errors in `passing`. The task then starts again."""
        waited_out: tuple[type[HpcError], ...] = (*OUTAGES, *passing)
        try:
            return _once_airflow_answers(work)
        except InputError as error:
            fail(error)
        except waited_out as error:
            is_at_work = isinstance(error, StillPreparingError)
            # The time for which the cluster was at work is no outage.
            since = (is_at_work == self._was_at_work and self._failing_since) or time.time()
            waited = time.time() - since
            is_too_long = waited > PATIENCE_S and not isinstance(error, OfflineError)
            if not is_at_work and (is_too_long or not self._waits_out(error)):
                fail(error)
            pause = timedelta(seconds=round(min(max(waited / 2, _SHORTEST_PAUSE_S), 60 if is_at_work else 300)))
            log.warning("%s Trying again in %s.", error, pause)
            kwargs, timeout = {"since": since, "at_work": is_at_work, **self._to_remember()}, self._time_left()
            self.defer(trigger=TimeDeltaTrigger(pause), method_name="try_again", kwargs=kwargs, timeout=timeout)

    def try_again(
        self, context: Context, since: float | None = None, event: object = None, at_work: bool = False
    ) -> Any:
        """`dag.test()` passes nothing but the event."""
        self._failing_since, self._was_at_work = since, at_work
        return self.execute(context)


class SetOperator(EngineOperator):
    """`jobs` is what a submit task returned."""

    template_fields: Sequence[str] = ("jobs",)

    def __init__(self, *, jobs: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.jobs = jobs
