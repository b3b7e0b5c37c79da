"""Offering waiting jobs to their pool, a window at a time, so that a cycle's cost does not grow with a run."""

import math
from asyncio import to_thread
from collections import Counter

from airflow_hpc.engine.cycle import act
from airflow_hpc.engine.cycle.admission import next_in_line
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.pools.pool import Pool, is_on_offer
from airflow_hpc.model.aside import Step
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.job_set import Placement, origin_of
from airflow_hpc.model.rules.allocating import put_on_offer
from airflow_hpc.model.shape import Shape

LEAST_WINDOW = 2500
_OFFERS_PER_ROUND_TRIP = 2500


async def offer_jobs(cycle: CycleContext, pool: Pool, can_glance: bool) -> bool:
    """They take no slot in the scheduler, so no limit applies to them. Returns whether there were any."""
    before, left_out = len(pool.jobs), cycle.aside.left_out(Step.SUBMITTING)
    for run in pool.runs:
        if run.set_id not in left_out:
            # Only a glance comes soon enough to refill a window.
            window = _window(pool, run) if can_glance and (run.pilot or run.pool) else math.inf
            async with cycle.aside.around_directory(Step.SUBMITTING, run.set_id, cycle.backend):
                await _offer(cycle, pool, run, window)
    return len(pool.jobs) > before


def _worker_shape(pool: Pool, run: Placement) -> Shape:
    assert pool.terms
    asked = pool.terms.resources
    return Shape(asked.nodes or 1, asked.cpus or asked.ranks or 1) if run.pilot else run.variants[-1].shape


def _window(pool: Pool, run: Placement) -> int:
    """Enough to show that every worker is needed."""
    assert pool.terms
    return max(LEAST_WINDOW, 2 * _worker_shape(pool, run).cores * pool.terms.max)


async def _offer(cycle: CycleContext, pool: Pool, run: Placement, window: float) -> None:
    own = [job for job in pool.jobs if job.set_id == run.set_id]
    room, in_flight = window - sum(map(is_on_offer, own)), Counter(origin_of(run.variants, job.variant) for job in own)

    def is_throttled(variant: int) -> bool:
        return in_flight[origin_of(run.variants, variant)] >= (run.variants[variant].throttle or math.inf)

    def next_jobs() -> list[Tracked]:
        shut_out, jobs = list(filter(is_throttled, in_flight)), []
        for job in next_in_line(cycle, run, cycle.ledger.jobs, int(min(room, _OFFERS_PER_ROUND_TRIP)), shut_out):
            if not is_throttled(job.variant):
                in_flight[origin_of(run.variants, job.variant)] += 1
                jobs.append(job)
        return jobs

    while room > 0 and (waiting := await to_thread(next_jobs)):
        now, worker = cycle.ledger.now(), _worker_shape(pool, run)
        offered = await act.offer(cycle, run, [put_on_offer(job, run, worker, cycle.clock, now) for job in waiting])
        cycle.aside.worked(Step.SUBMITTING, [run.set_id])
        pool.jobs += [job for job in offered if isinstance(job, Job)]
        room -= len(offered)
    if room <= 0 or any(map(is_throttled, in_flight)):
        pool.has_more |= bool(await to_thread(cycle.ledger.jobs.waiting, run.set_id, 1))
