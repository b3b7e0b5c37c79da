"""Adding and letting go of a pool's workers, and failing the jobs that no worker will ever run."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress

from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.cycle.stopping import dismiss_all
from airflow_hpc.engine.planning.variants import pilot_variant, pool_digest
from airflow_hpc.engine.pools import homes
from airflow_hpc.engine.pools.pool import Pool, demand_of
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.job import Worker, job_id
from airflow_hpc.model.job_set import Placement, Variant
from airflow_hpc.model.pilot import Pilot
from airflow_hpc.model.rules import failing_workers
from airflow_hpc.model.rules.scaling import Demand, Hand, Scaling, fit, scale
from airflow_hpc.model.shape import Shape
from airflow_hpc.model.states import Reason, State

FINDING = "pilot_paused"
_UNCLAIMED = (State.WAITING, State.QUEUED)
_CLOSED = Pilot.model_construct(max=0)


def _hands(cycle: CycleContext, workers: Sequence[Worker], digest: str | None) -> list[Hand]:
    live = ((worker, cycle.placements[worker.set_id]) for worker in workers if not worker.state.is_final)
    return [Hand(worker, home.variants[worker.variant].shape, home.pool != digest) for worker, home in live]


def _add(cycle: CycleContext, home: Placement, workers: Sequence[Worker], variants: Sequence[int]) -> None:
    first = cycle.sets[home.set_id].size + sum(worker.set_id == home.set_id for worker in workers)
    new = [Worker(job_id(home.set_id, n), home.set_id, n, cycle.name, one) for n, one in enumerate(variants, first)]
    if new:
        cycle.ledger.workers.add(new, cycle.lease)


def _fail_unclaimed(cycle: CycleContext, run: Placement, why: str, reason: Reason) -> None:
    dismiss_all(cycle, cycle.ledger.jobs.of_set(run.set_id, _UNCLAIMED), why, reason)


def scale_own(cycle: CycleContext, pool: Pool, workers: Sequence[Worker]) -> Scaling:
    assert pool.terms
    [run], demand = pool.runs, demand_of(cycle, pool.jobs)
    hands, variant = _hands(cycle, workers, run.pool), len(run.variants) - 1
    full = run.variants[variant].shape
    # Without a board, its workers have no more than their lanes in common with the jobs.
    demand = demand if run.pool else [one._replace(shape=Shape(full.nodes, one.shape.cpus)) for one in demand]
    scaling = scale(hands, demand, full, pool.terms, cycle.ledger.now())
    most_failures = pool.terms.max * (cycle.backend.cluster.reaper.max_reschedules + 1)
    if not (failure := failing_workers.last_failure(workers, most_failures)):
        _add(cycle, run, workers, [variant] * scaling.add)
    elif not hands and failure.reason:
        _fail_unclaimed(cycle, run, failure.why, failure.reason)
    return scaling


async def scale_pilot(cycle: CycleContext, pool: Pool, workers: Sequence[Worker], takes_jobs: bool) -> Scaling:
    assert pool.state
    cluster, now, name = cycle.backend.cluster, cycle.ledger.now(), pool.state.name
    try:
        if not pool.terms:
            raise InputError("clusters.yaml no longer has it.")
        full = pilot_variant(cluster, pool.terms)
    except InputError as error:
        for run in pool.runs:
            await to_thread(_fail_unclaimed, cycle, run, f"the pilot {name}: {error}", Reason.REJECTED)
        pool.terms, full = _CLOSED, Variant([])
    terms = pool.terms if takes_jobs else pool.terms.model_copy(update={"min": 0})
    digest = pool_digest(cluster, full)
    hands, demand = _hands(cycle, workers, digest), await to_thread(_demand_that_fits, cycle, pool, full.shape)
    scaling = scale(hands, demand, full.shape, terms, now)
    current = [worker for worker in workers if cycle.placements[worker.set_id].pool == digest]
    most = await to_thread(_most_to_add, cycle, pool, current)
    if count := min(scaling.add, most) * takes_jobs:
        await _add_to_pilot(cycle, pool, workers, full, count, demand)
    elif pool.state.set_id and not (hands or pool.runs or terms.min):
        await to_thread(homes.point_to, cycle, pool, None)
    return scaling


def _demand_that_fits(cycle: CycleContext, pool: Pool, full: Shape) -> list[Demand]:
    """A pilot may have been made smaller since its jobs were checked."""
    assert pool.state
    demand = demand_of(cycle, pool.jobs)
    if pool.terms is _CLOSED or not any(one.waiting and one.shape.lack_in(full) for one in demand):
        return demand
    for job in pool.jobs:
        if job.state is State.QUEUED and (
            lack := cycle.placements[job.set_id].variants[job.variant].shape.lack_in(full)
        ):
            dismiss_all(cycle, [job], f"the pilot {pool.state.name} has changed: {lack}", Reason.REJECTED)
    return [one for one in demand if not one.shape.lack_in(full)]


def _most_to_add(cycle: CycleContext, pool: Pool, workers: Sequence[Worker]) -> int:
    """None while it is paused, and then one at a time until a worker has shown that it works."""
    assert pool.state and pool.terms
    cluster, ledger, before = cycle.backend.cluster, cycle.ledger, pool.state
    state = pool.state = failing_workers.pause(before, workers, cluster.poll_interval, ledger.now())
    if changes := {key: value for key, value in vars(state).items() if value != getattr(before, key)}:
        ledger.pilots.set(cycle.name, state.name, cycle.lease, **changes)
    if not state.failing_since:
        return pool.terms.max
    why = f"the pilot {state.name} is paused, and will try again: {state.pause_reason}"
    for set_id in pool.set_ids if changes else ():
        finding = FINDING if set_id == state.set_id else None
        ledger.events.add(set_id, cycle.name, why, cycle.engine.actor, finding)
    live = [worker for worker in workers if not worker.state.is_final]
    if not live and ledger.now() - state.failing_since > cluster.reaper.queued_after:
        for run in pool.runs:
            if ledger.now() - cycle.sets[run.set_id].created_at > cluster.reaper.queued_after:
                _fail_unclaimed(cycle, run, f"the pilot {state.name}: {state.pause_reason}", Reason.NEVER_STARTED)
    is_trying = any(not worker.attempt.heartbeat for worker in live)
    return int(ledger.now() >= (state.paused_until or 0) and not is_trying)


async def _add_to_pilot(
    cycle: CycleContext, pool: Pool, workers: Sequence[Worker], full: Variant, count: int, demand: Sequence[Demand]
) -> None:
    assert pool.terms
    cluster, home = cycle.backend.cluster, homes.current_home(pool)
    digest = pool_digest(cluster, full)
    if not home or home.pool != digest or sum(w.set_id == home.set_id for w in workers) >= homes.MOST_WORKERS:
        home = await homes.new_home(cycle, pool, full, digest)
    if not home.staged:
        await homes.stage_home(cycle, home)
    variants = [0] * count
    if least := pool.terms.at_least:
        # What is free says nothing about a second one, until the scheduler has placed the first.
        variants, size = [0], full.shape
        with suppress(ClusterError):
            waiting = [one.shape for one in demand if one.waiting]
            size = fit(full.shape, least, waiting, await cycle.backend.free_nodes(full.queue))
        if size != full.shape:
            smaller = pilot_variant(cluster, pool.terms, size)
            if smaller not in home.variants:
                home.variants.append(smaller)
                await to_thread(cycle.ledger.sets.update_placement, home, "variants")
            variants = [home.variants.index(smaller)]
    await to_thread(_add, cycle, home, workers, variants)
