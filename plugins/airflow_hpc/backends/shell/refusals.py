"""Telling a limit that waiting will get us past from one that it will not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from airflow_hpc.backends.base import Submission
from airflow_hpc.model.evidence import Answer, Receipt, Reply, Status
from airflow_hpc.schedulers.dialect import Dialect

_HOPELESS = " Waiting cannot help: the limit leaves no room for even one job."


class Scheduler(Protocol):
    dialect: Dialect

    async def run(self, commands: Sequence[str]) -> list[Reply]: ...

    async def live_jobs(self, queues: Iterable[str | None]) -> list[Status]: ...


class Refusals:
    def __init__(self) -> None:
        self._refused_with_no_job: set[str] = set()

    async def judge(
        self, scheduler: Scheduler, submissions: Sequence[Submission], receipts: Mapping[str, Receipt]
    ) -> dict[str, Receipt]:
        """The receipts, with each refusal that is for good as a rejection."""
        judged = dict(receipts)
        for one in submissions:
            receipt = receipts.get(one.token)
            if receipt and receipt.answer is Answer.ACCEPTED:
                self._refused_with_no_job.clear()
            elif receipt and receipt.answer is Answer.BUSY and await self._is_for_good(scheduler, one, receipt):
                judged[one.token] = replace(receipt, answer=Answer.REJECTED, message=receipt.message + _HOPELESS)
        return judged

    async def _is_for_good(self, scheduler: Scheduler, one: Submission, receipt: Receipt) -> bool:
        variant, dialect = one.variant, scheduler.dialect
        if commands := dialect.limit_commands(receipt.message):
            [reply] = await scheduler.run(commands)
            return dialect.is_limit_zero(reply, receipt.message, variant.account, variant.queue)
        if len(one.members) > 1 or not dialect.user_limit.search(receipt.message):
            return False
        if await scheduler.live_jobs([variant.queue]):
            self._refused_with_no_job.clear()
            return False
        # Once is not enough: the jobs that filled the limit may have ended just after the refusal.
        is_again = one.job_set.id in self._refused_with_no_job
        self._refused_with_no_job.add(one.job_set.id)
        return is_again
