"""One cycle, top to bottom: load, observe, decide, act, record."""

import gc
from asyncio import to_thread
from collections.abc import Sequence
from functools import cache

from airflow_hpc.backends.base import Observation
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.act import cancel_strays
from airflow_hpc.engine.cycle.advance import advance, cancel_undecided
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.cycle.observe import evidence_for, find_strays, question_about
from airflow_hpc.engine.cycle.stopping import remove_secrets, stop_failed_runs
from airflow_hpc.engine.cycle.submitting import submit_admitted
from airflow_hpc.engine.pools.steps import glance, serve_pools
from airflow_hpc.engine.results.offspring import note_offspring
from airflow_hpc.ledger.leases import Lease
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules.packed import waits_its_turn


async def run_steps(engine: Engine, lease: Lease) -> None:
    if lease.state.error and not lease.regular:
        return
    cycle, jobs = await _load(engine, lease)
    sweeps, saw_all = lease.regular and lease.state.sweep_wanted, False
    takes_jobs = cycle.backend.cluster.status == "online" and not lease.state.drained
    try:
        jobs, observation = await _observe(cycle, jobs, sweeps)
        jobs = await _decide_and_act(cycle, jobs, observation)
        if sweeps:
            await cancel_strays(cycle, await to_thread(find_strays, cycle, jobs, observation))
        has_news = (lease.glances and await glance(cycle)) or lease.regular or lease.state.nudged
        if has_news:
            await to_thread(stop_failed_runs, cycle)
            await remove_secrets(cycle)
        await serve_pools(cycle, takes_jobs, has_news)
        if takes_jobs and has_news:
            await submit_admitted(cycle)
        saw_all = lease.regular
    finally:
        if cycle.aside.has_marks:
            await to_thread(cycle.aside.save, lease, cycle.sets, saw_all)


async def _load(engine: Engine, lease: Lease) -> tuple[CycleContext, list[Tracked]]:
    name, tracked = lease.state.name, engine.ledger.tracked
    backend = engine.backend(name)
    if lease.regular:
        _keep_airflow_from_the_collector()
        jobs = await to_thread(tracked.watched, name)
    else:
        # A new request does not wait for the poll, but it does check first whose job the id is.
        jobs = [job for job in await to_thread(tracked.with_request, name) if not job.request_sent]
    cycle = await to_thread(CycleContext.load, engine, lease, backend)
    return cycle, cycle.to_follow(jobs)


async def _observe(cycle: CycleContext, jobs: list[Tracked], list_all: bool) -> tuple[list[Tracked], Observation]:
    """Also returns the jobs that there is something to decide about."""
    lease, observation = cycle.lease, Observation()

    async def ask(some: Sequence[Tracked]) -> Observation:
        return await cycle.backend.observe(await to_thread(question_about, cycle, some, list_all))

    if contacts := bool(jobs or list_all or lease.state.error):
        jobs, observation = await cycle.aside.sift(jobs, ask)
    if lease.regular:
        await to_thread(cycle.ledger.leases.record_observation, lease, cycle.backend.cluster.poll_interval, contacts)
    if observation.live:
        await to_thread(note_offspring, cycle.engine, cycle.placements.values(), observation.live)
    return [job for job in jobs if job.attempt.token in observation.markers or not waits_its_turn(job)], observation


async def _decide_and_act(cycle: CycleContext, jobs: list[Tracked], observation: Observation) -> list[Tracked]:
    """Returns the jobs as they now stand, without those that had to be set aside."""

    async def follow(some: Sequence[Tracked]) -> list[Tracked]:
        evidence = await to_thread(evidence_for, cycle.backend.dialect, some, observation)
        return await advance(cycle, some, evidence, deadlines_apply=cycle.lease.regular)

    followed = await cycle.aside.each(jobs, follow)
    if len(followed) < len(jobs):
        await cancel_undecided(cycle, jobs, followed, observation)
    return followed


@cache
def _keep_airflow_from_the_collector() -> None:
    """Large cycles set off full garbage collections, which stop the event loop while they walk all that is imported."""
    gc.freeze()
