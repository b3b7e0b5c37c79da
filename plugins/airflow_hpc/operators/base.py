"""What the operators share: running the engine, and waiting out an outage without holding a worker."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from typing import Any, NoReturn, TypeVar

from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException

from airflow_hpc.engine.context import Engine, OfflineError
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.model.errors import ClusterError, HpcError, InputError

PATIENCE_S = 3600
T = TypeVar("T")

log = logging.getLogger(__name__)


class BadInputError(AirflowFailException):
    """`airflow-hpc trigger` knows it by this name, in the task's log."""


def fail(error: HpcError | str) -> NoReturn:
    """For what another try of the task would not change."""
    log.error("%s", error, extra={"bad_input": isinstance(error, InputError)})
    raise (BadInputError if isinstance(error, InputError) else AirflowFailException)(str(error)) from None


class EngineOperator(BaseOperator):
    ui_color = "#d8ecf3"
    _failing_since: float | None = None

    def _waits_out(self, error: ClusterError) -> bool:
        return True

    def _with_engine(self, work: Callable[[Engine], Awaitable[T]]) -> T:
        async def run() -> T:
            async with new_engine(f"task {self.dag_id}.{self.task_id}") as engine:
                return await work(engine)

        try:
            return asyncio.run(run())
        except InputError as error:
            fail(error)
        except ClusterError as error:
            since = self._failing_since or time.time()
            waited = time.time() - since
            if not self._waits_out(error) or (waited > PATIENCE_S and not isinstance(error, OfflineError)):
                fail(error)
            pause = timedelta(seconds=round(min(max(waited / 2, 5), 300)))
            log.warning("%s Trying again in %s.", error, pause)
            self.defer(trigger=TimeDeltaTrigger(pause), method_name="try_again", kwargs={"since": since})

    def try_again(self, context: Context, since: float, event: object = None) -> Any:
        self._failing_since = since
        return self.execute(context)


class SetOperator(EngineOperator):
    """`jobs` is what a submit task returned."""

    template_fields: Sequence[str] = ("jobs",)

    def __init__(self, *, jobs: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.jobs = jobs
