"""A cycle's work on its pools: glance, offer, scale, and tell the workers."""

from asyncio import to_thread
from collections.abc import Mapping, Sequence

from airflow_hpc.backends.base import Question, WorkRootError, by_directory
from airflow_hpc.engine.cycle import act
from airflow_hpc.engine.cycle.advance import advance
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.cycle.stopping import dismiss_all
from airflow_hpc.engine.pools.offering import offer_jobs
from airflow_hpc.engine.pools.pool import Pool, hand_out, pools_of, queues_of
from airflow_hpc.engine.pools.scaling import scale_own, scale_pilot
from airflow_hpc.model.aside import Step
from airflow_hpc.model.board import EVERY_WORKER, Board
from airflow_hpc.model.errors import ClusterError, HpcError
from airflow_hpc.model.evidence import Evidence, Markers
from airflow_hpc.model.job import Job, Tracked, Worker
from airflow_hpc.model.rules.scaling import Scaling
from airflow_hpc.model.states import STARTED_STATES, State

_GLANCE_EVERY_S = 0.8
_JOBS_GLANCED_AT_A_SECOND = 500
_WAIT_FOR_OFFERS_S = 300


def _in_workers(cycle: CycleContext) -> list[Job]:
    jobs = cycle.to_follow(cycle.ledger.jobs.in_workers(cycle.name))
    return [job for job in jobs if isinstance(job, Job) and job.variant < len(cycle.placements[job.set_id].variants)]


async def glance(cycle: CycleContext) -> bool:
    """Between polls, the markers alone tell what has begun and ended in the workers. Returns whether anything has."""
    jobs = await to_thread(_in_workers, cycle)
    workers = cycle.to_follow(await to_thread(cycle.ledger.workers.queued, cycle.name))
    running = by_directory(((j.set_id, j.token) for j in jobs if j.state in STARTED_STATES), cycle.directories)
    lines = [(queue.directory, [job.token or "" for job in queue.jobs]) for queue in queues_of(cycle, jobs)]
    lines += [(cycle.directories[worker.set_id], [worker.token or ""]) for worker in workers]
    markers = await cycle.backend.glance(running, lines) if jobs else {}
    news: list[Tracked] = [
        job for job in jobs if (seen := markers.get(job.token or "")) and (seen.exit or job.state is State.QUEUED)
    ]
    news += [worker for worker in workers if _has_begun(worker, markers)]
    await _follow_markers(cycle, news, markers)
    return bool(news)


def _has_begun(worker: Tracked, markers: Mapping[str, Markers]) -> bool:
    claim = markers.get(worker.token or "", Markers()).claim
    return claim is not None and not claim.fenced


async def _follow_markers(cycle: CycleContext, tracked: Sequence[Tracked], markers: Mapping[str, Markers]) -> None:
    async def follow(some: Sequence[Tracked]) -> list[Tracked]:
        return await advance(cycle, some, [Evidence(markers[one.token or ""], asked=False) for one in some])

    await cycle.aside.each(tracked, follow)


async def _dismiss_unstarted(cycle: CycleContext, workers: Sequence[Worker]) -> None:
    markers = await act.fence_workers(cycle, workers)
    begun = [worker for worker in workers if _has_begun(worker, markers)]
    if begun:
        # The next board can then tell them to leave.
        await _follow_markers(cycle, begun, markers)
        await to_thread(cycle.ledger.leases.set, cycle.name, nudged=True)
    await to_thread(dismiss_all, cycle, [w for w in workers if w not in begun], "no job is left for this worker")


async def serve_pools(cycle: CycleContext, takes_jobs: bool, has_news: bool) -> None:
    """Without news, nothing is sent to the cluster."""
    if not (pools := await to_thread(pools_of, cycle)):
        return
    hand_out(pools, await to_thread(_in_workers, cycle))
    can_glance = any(pool.runs for pool in pools) and await cycle.backend.stays_connected()
    for pool in pools:
        has_offered = takes_jobs and pool.terms is not None and await offer_jobs(cycle, pool, can_glance)
        workers = await to_thread(_workers_of, cycle, pool)
        if has_news or has_offered:
            await _scale_and_post(cycle, pool, workers, takes_jobs)
            workers = await to_thread(_workers_of, cycle, pool) if pool.jobs else workers
        if can_glance and (due := _next_glance(cycle, pool, workers)):
            cycle.lease.next_glance_at = max(due, cycle.lease.next_glance_at or 0)


def _workers_of(cycle: CycleContext, pool: Pool) -> list[Worker]:
    return [worker for home in pool.homes for worker in cycle.ledger.workers.of_set(home.set_id)]


async def _scale_and_post(cycle: CycleContext, pool: Pool, workers: Sequence[Worker], takes_jobs: bool) -> None:
    """A fault is put down to the pool's own set. A pilot that has none yet shares it with its runs."""
    subject = next(iter(pool.set_ids), None) if not pool.state else pool.state.set_id
    if subject in cycle.aside.left_out(Step.SCALING):
        return
    with cycle.aside.around(Step.SCALING, *([subject] if subject else pool.set_ids)):
        if pool.state:
            try:
                scaling = await scale_pilot(cycle, pool, workers, takes_jobs)
            except (WorkRootError, ClusterError) as error:
                await cycle.backend.observe(Question())
                raise HpcError(f"the pilot {pool.state.name} has no directory: {error}") from error
        else:
            scaling = await to_thread(scale_own, cycle, pool, workers)
        await _dismiss_unstarted(cycle, scaling.dismiss)
        if pool.jobs or scaling.add or any(not worker.state.is_final for worker in workers):
            await _post(cycle, pool, scaling)


async def _post(cycle: CycleContext, pool: Pool, scaling: Scaling) -> None:
    assert pool.terms
    board = Board(
        [home.directory for home in pool.homes if home.directory and home.staged and home.pool],
        queues_of(cycle, pool.jobs),
        max(pool.terms.idle_timeout, _WAIT_FOR_OFFERS_S * pool.has_more),
        pool.terms.abandoned_after,
        keep=[EVERY_WORKER] if scaling.keeps_all else [worker.attempt.allocation or "" for worker in scaling.keep],
        drain=[worker.attempt.allocation or "" for worker in scaling.drain],
    )
    complaints = await act.post(cycle, board)
    for set_id in pool.set_ids:
        if complaint := complaints.get(cycle.directories.get(set_id, "")):
            why = f"its workers cannot be told of its jobs (is the disk of work_root full?): {complaint}"
            cycle.aside.fail(Step.SCALING, set_id, HpcError(why))


def _next_glance(cycle: CycleContext, pool: Pool, workers: Sequence[Worker]) -> float | None:
    """While a worker is at work, or was submitted since the last poll and so may be."""
    now, running = cycle.ledger.now(), sum(job.state in STARTED_STATES for job in pool.jobs)
    recently = now - cycle.backend.cluster.poll_interval
    is_at_work = any(
        worker.state in STARTED_STATES
        or (not worker.state.is_final and (worker.attempt.submitted_at or now) > recently)
        for worker in workers
    )
    if not (running or (pool.jobs and is_at_work)):
        return None
    return now + max(_GLANCE_EVERY_S, running / _JOBS_GLANCED_AT_A_SECOND)
