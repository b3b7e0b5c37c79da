"""The set, without jobs, that holds a pilot's workers and their directory."""

from asyncio import to_thread

from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.engine.pools.pool import Pool
from airflow_hpc.model.job_set import JobSet, Owner, Placement, Variant
from airflow_hpc.model.payload import FOR_WORKERS_ALONE
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.tokens import new_token

MOST_WORKERS = 200
"""Of one set. A pilot that is never empty then moves on, so that the old directory can be removed."""


def current_home(pool: Pool) -> Placement | None:
    return next((home for home in pool.homes if pool.state and home.set_id == pool.state.set_id), None)


async def new_home(cycle: CycleContext, pool: Pool, full: Variant, digest: str) -> Placement:
    assert pool.state
    ledger, name, set_id = cycle.ledger, pool.state.name, new_token()
    owner = Owner(cycle.engine.settings.installation, dag_id="", run_id=set_id, task_id=name)
    job_set = JobSet(set_id, f"pilot_{name}", owner, RunPolicy(submit_as="packed"), 0, ledger.now())
    # In this order, or the reaper could take the new set for one that the pilot has left.
    await to_thread(point_to, cycle, pool, set_id)
    home = Placement(set_id, cycle.name, [full], pilot=name, pool=digest)
    await to_thread(ledger.sets.record, job_set, [], [home], None)
    cycle.sets[set_id], cycle.placements[set_id] = job_set, home
    pool.homes.append(home)
    return home


def point_to(cycle: CycleContext, pool: Pool, set_id: str | None) -> None:
    """The set that it pointed to before is the reaper's, once its workers have ended."""
    assert pool.state
    cycle.ledger.pilots.set(cycle.name, pool.state.name, cycle.lease, set_id=set_id)
    pool.state.set_id = set_id


async def stage_home(cycle: CycleContext, home: Placement) -> None:
    sets = cycle.ledger.sets
    home.directory = home.directory or await cycle.backend.choose_directory(cycle.sets[home.set_id], ())
    await to_thread(sets.update_placement, home, "directory")
    await cycle.backend.stage(home.directory, home.set_id, FOR_WORKERS_ALONE)
    home.staged = True
    await to_thread(sets.update_placement, home, "staged")
