"""Waiting for jobs."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

from airflow.sdk import BaseSensorOperator, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSensorTimeout, AirflowSkipException

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.results.logs import explain_failures
from airflow_hpc.hooks.connections import OUTAGES, new_engine
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.model.states import LIVE_STATES
from airflow_hpc.operators.base import fail
from airflow_hpc.triggers.job import HpcJobTrigger, follow, shared_poller

_A_YEAR_S = 365 * 86400
_COST_OF_DEFERRING_S = 2
T = TypeVar("T")

log = logging.getLogger(__name__)


def _unless_away(look: Callable[[], T]) -> T | None:
    """A sensor that failed for an outage of ours would get its jobs cancelled."""
    try:
        return look()
    except OUTAGES as error:
        log.warning("%s The jobs go on.", error)
        return None


class HpcJobSensor(BaseSensorOperator):
    """Ends when every job has ended, and fails if one did not succeed.

    Its log shows what happens to the jobs. For a set of up to 8 jobs, it also shows their output.

    :param jobs: what a submit task returned, or a list of those.
    :param deferrable: whether to wait in the triggerer, which takes no worker slot. Otherwise `mode` applies.
    :param timeout: how long to wait. By default, a year.
    """

    template_fields: Sequence[str] = ("jobs",)

    def __init__(
        self, *, jobs: Any, deferrable: bool = True, timeout: timedelta | float = _A_YEAR_S, **kwargs: Any
    ) -> None:
        super().__init__(timeout=timeout, **kwargs)
        self.jobs = jobs
        self.deferrable = deferrable

    def execute(self, context: Context) -> None:
        try:
            self._wait(context)
        except (AirflowFailException, AirflowSensorTimeout) as error:
            # Airflow applies these two only to a poke, and after a deferral.
            if self.soft_fail or self.never_fail:
                raise AirflowSkipException(str(error)) from None
            raise

    def _wait(self, context: Context) -> None:
        set_ids = as_names(self.jobs)
        if not set_ids:
            fail("There is nothing to wait for: no job was recorded.")
        if self.reschedule:
            super().execute(context)
        elif self.deferrable and not _unless_away(lambda: asyncio.run(self._end_at_once())):
            timeout = timedelta(seconds=self.timeout)
            self.defer(trigger=HpcJobTrigger(set_ids), method_name="execute_complete", timeout=timeout)
        asyncio.run(self._follow())
        self.execute_complete(context)

    def poke(self, context: Context) -> bool:
        async def poll() -> bool:
            async with new_engine("poll cycle") as engine:
                await self._poll(engine)
            return self._all_ended()

        return bool(_unless_away(lambda: asyncio.run(poll())))

    def execute_complete(self, context: Context, event: object = None) -> None:
        failures = _unless_away(lambda: asyncio.run(self._failures()) if self._all_ended() else None)
        if failures is None:
            self.execute(context)
        elif failures:
            fail("\n".join(failures))

    def _clusters(self, engine: Engine) -> set[str]:
        return {place.cluster for place in engine.ledger.sets.placements(as_names(self.jobs))}

    async def _poll(self, engine: Engine) -> bool:
        """One cycle on each cluster. False if none was due."""
        return any([await run_cycle(engine, name) for name in self._clusters(engine)])

    def _all_ended(self) -> bool:
        ledger = new_engine(self.task_id).ledger
        # Getting the set fails on a machine with another ledger, where no job would look like no live job.
        sets = [ledger.sets.get(set_id) for set_id in as_names(self.jobs)]
        return not any(ledger.tracked.of_set(job_set.id, LIVE_STATES, limit=1) for job_set in sets)

    async def _end_at_once(self) -> bool:
        """Deferring takes longer than a tiny job does. Where others wait too, their poller does the polling."""
        set_ids, deadline = as_names(self.jobs), time.monotonic() + _COST_OF_DEFERRING_S
        async with new_engine("poll cycle") as engine:
            sets = engine.ledger.sets
            is_worth_it = sum(sets.get(set_id).size for set_id in set_ids) == 1 and all(
                engine.cluster(name).poll_interval < _COST_OF_DEFERRING_S and len(sets.active_on(name)) == 1
                for name in self._clusters(engine)
            )
            while not (ended := self._all_ended()) and is_worth_it and time.monotonic() < deadline:
                if not await self._poll(engine):
                    await asyncio.sleep(0.05)
        return ended

    async def _follow(self) -> None:
        try:
            await asyncio.wait_for(follow(as_names(self.jobs)), self.timeout)
        except TimeoutError:
            raise AirflowSensorTimeout(f"The jobs have not ended after {self.timeout:g} s.") from None
        finally:
            await shared_poller().close()

    async def _failures(self) -> list[str]:
        async with new_engine(self.task_id) as engine:
            return [text for set_id in as_names(self.jobs) if (text := await explain_failures(engine, set_id))]
