"""Waiting for jobs."""

import asyncio
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from airflow.sdk import BaseSensorOperator, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSensorTimeout, AirflowSkipException

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle import run_cycle
from airflow_hpc.engine.logs import explain_failures
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.hooks.hpc import as_names
from airflow_hpc.model.states import LIVE_STATES
from airflow_hpc.operators.base import fail
from airflow_hpc.triggers.job import HpcJobTrigger, follow, shared_poller

_A_YEAR_S = 365 * 86400
_COST_OF_DEFERRING_S = 2


class HpcJobSensor(BaseSensorOperator):
    """Ends when every job has ended, and fails if one did not succeed.

    :param jobs: what a submit task returned, or a list of those.
    :param deferrable: wait in the triggerer, holding no worker slot. Otherwise `mode` applies.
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
        elif self.deferrable and not asyncio.run(self._end_at_once()):
            timeout = timedelta(seconds=self.timeout)
            self.defer(trigger=HpcJobTrigger(set_ids), method_name="execute_complete", timeout=timeout)
        asyncio.run(self._follow())
        self.execute_complete(context)

    def poke(self, context: Context) -> bool:
        async def poll() -> None:
            async with new_engine("poll cycle") as engine:
                await self._poll(engine)

        asyncio.run(poll())
        return self._all_ended()

    def execute_complete(self, context: Context, event: object = None) -> None:
        if not self._all_ended():
            self.execute(context)
        elif failures := asyncio.run(self._failures()):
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
        return not any(ledger.jobs.of_set(job_set.id, LIVE_STATES, limit=1) for job_set in sets)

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
