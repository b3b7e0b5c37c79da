"""The workers of a packed run: how many it should have, and which jobs only wait for them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from airflow_hpc.model.job import Job, Kind
from airflow_hpc.model.rules.verdict import Verdict
from airflow_hpc.model.states import STARTED_STATES, Reason, State


def waits_its_turn(job: Job) -> bool:
    """Until a marker of it appears, no rule has anything to say about it."""
    return job.kind is Kind.PACKED and job.state is State.QUEUED and job.request is None


@dataclass(frozen=True)
class Staffing:
    hire: int = 0
    dismiss: Sequence[Job] = ()
    give_up: Verdict | None = None
    """For the jobs that no worker has claimed."""


def staff(workers: Sequence[Job], unclaimed: int, running: int, wanted: int, lanes: int, tries: int) -> Staffing:
    """`workers` are all that the run has had, oldest first. Each wanted worker may fail `tries` times."""
    live = [worker for worker in workers if not worker.state.is_final]
    if not unclaimed:
        # Those that have started leave by themselves. The others could still replace one that dies.
        idle = [worker for worker in live if worker.state not in STARTED_STATES and worker.request is None]
        return Staffing(dismiss=() if running else idle)
    failed = [worker for worker in workers if worker.state is State.FAILED]
    if failed and (failed[-1].reason is Reason.REJECTED or len(failed) >= wanted * tries):
        last = failed[-1]
        reason = Reason.REJECTED if last.reason is Reason.REJECTED else Reason.NEVER_STARTED
        return Staffing(give_up=None if live else Verdict(State.FAILED, reason, f"its worker failed: {last.detail}"))
    return Staffing(hire=max(0, min(wanted, math.ceil((unclaimed + running) / lanes)) - len(live)))
