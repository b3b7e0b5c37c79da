"""The poll cycle: the one function that moves jobs forward."""

import asyncio
import gc
from asyncio import to_thread
from contextlib import suppress
from functools import cache

from airflow_hpc.engine.admit import offer_packed_jobs, submit_admitted
from airflow_hpc.engine.advance import advance
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.observe import evidence_for, find_strays, question_about
from airflow_hpc.engine.scene import Scene
from airflow_hpc.engine.site import Observation
from airflow_hpc.engine.tend import tend_sets
from airflow_hpc.ledger.leases import LEASE_S, Lease, LeaseLostError
from airflow_hpc.model.errors import ClusterError, InputError, LoginError
from airflow_hpc.model.job import Job
from airflow_hpc.model.rules.pool import waits_its_turn

_LONGEST_PAUSE_AFTER_REFUSED_LOGIN_S = 300
_MANY_JOBS = 1000


async def run_cycle(engine: Engine, name: str) -> bool:
    """Polls if it is time, and submits and sends what is waiting. False if it was not our turn.

    A cluster's failure is recorded on the cluster, not raised.
    """
    leases, interval = engine.ledger.leases, engine.cluster(name).poll_interval
    lease = await to_thread(leases.acquire, name, interval)
    if lease is None:
        return False
    renewing = asyncio.create_task(_keep_lease(engine, lease))
    with suppress(LeaseLostError):
        try:
            await _cycle(engine, name, lease)
        except (ClusterError, InputError) as error:
            pause = _pause_after(error, lease, interval, engine.ledger.now())
            await to_thread(leases.record_failure, lease, str(error), pause)
        finally:
            renewing.cancel()
            await asyncio.wait([renewing])
            await to_thread(leases.release, lease)
    return True


def _pause_after(error: Exception, lease: Lease, interval: float, now: float) -> float:
    """Sites ban addresses that keep failing to log in, so those tries thin out."""
    if not isinstance(error, LoginError):
        return interval
    failing_for = now - (lease.state.failing_since or now)
    return max(interval, min(failing_for / 4, _LONGEST_PAUSE_AFTER_REFUSED_LOGIN_S))


async def _keep_lease(engine: Engine, lease: Lease) -> None:
    with suppress(Exception):  # The cycle's next write finds out, too.
        while True:
            await asyncio.sleep(LEASE_S / 3)
            await to_thread(engine.ledger.leases.renew, lease)


async def _cycle(engine: Engine, name: str, lease: Lease) -> None:
    ledger, state = engine.ledger, lease.state
    if state.error and not lease.regular:
        return
    site = engine.site(name)
    if lease.regular:
        jobs = await to_thread(ledger.jobs.watched, name)
        if len(jobs) >= _MANY_JOBS:
            _keep_airflow_from_the_collector()
    else:
        # A new request does not wait for the poll, but it does check first whose job the id is.
        jobs = [job for job in await to_thread(ledger.jobs.with_request, name) if not job.request_sent]
    scene = await to_thread(Scene.load, engine, name, site)
    await _observe_and_advance(scene, lease, [job for job in jobs if job.set_id in scene.sets])
    takes_jobs = site.cluster.status == "online" and not state.drained
    if takes_jobs:
        await offer_packed_jobs(scene, lease)
    await to_thread(tend_sets, scene, lease)
    if takes_jobs:
        await submit_admitted(scene, lease)


@cache
def _keep_airflow_from_the_collector() -> None:
    """Large cycles set off full garbage collections, which stop the event loop while they walk all that is imported."""
    gc.freeze()


async def _observe_and_advance(scene: Scene, lease: Lease, jobs: list[Job]) -> None:
    ledger = scene.engine.ledger
    sweep = lease.regular and lease.state.sweep_wanted
    observation = Observation()
    if jobs or sweep or lease.state.error:
        observation = await scene.site.observe(await to_thread(question_about, scene, jobs, sweep))
    if lease.regular:
        await to_thread(ledger.leases.record_observation, lease, scene.site.cluster.poll_interval)
    jobs = [job for job in jobs if job.token in observation.markers or not waits_its_turn(job)]
    if jobs:
        evidence = await to_thread(evidence_for, scene.site, jobs, observation)
        jobs = await advance(scene, lease, jobs, evidence, deadlines_apply=lease.regular)
    if sweep:
        await _cancel_strays(scene, lease, jobs, observation)


async def _cancel_strays(scene: Scene, lease: Lease, jobs: list[Job], observation: Observation) -> None:
    engine = scene.engine
    strays = await to_thread(find_strays, scene, jobs, observation)
    await to_thread(engine.ledger.leases.renew, lease, sweep_wanted=False)
    complaint = await scene.site.cancel_batch_jobs([status.batch_id for _, status in strays]) if strays else None
    for set_id, status in strays:
        why = f"cancelling batch job {status.batch_id}, which has our token and is no job's attempt"
        why += f". The scheduler said: {complaint}" if complaint else ""
        await to_thread(engine.ledger.events.add, set_id, scene.name, why, engine.actor, "stray")
