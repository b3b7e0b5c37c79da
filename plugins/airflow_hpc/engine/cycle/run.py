"""Running a cycle under the cluster's lease, so that one process at a time does."""

import asyncio
from asyncio import to_thread
from contextlib import suppress

from airflow_hpc.engine.aside import log_fault
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.steps import run_steps
from airflow_hpc.ledger.database import LedgerError
from airflow_hpc.ledger.leases import LEASE_S, Lease, LeaseLostError
from airflow_hpc.model.errors import HpcError, LoginError, reason_of

_LONGEST_PAUSE_S = 300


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
            await run_steps(engine, lease)
        except (LeaseLostError, LedgerError):
            raise
        except Exception as error:
            if reason_of(error) != lease.state.error:
                log_fault(name, error)
            pause = _pause_after(error, lease, interval, engine.ledger.now())
            await to_thread(leases.record_failure, lease, reason_of(error), pause)
        finally:
            renewing.cancel()
            await asyncio.wait([renewing])
            await to_thread(leases.release, lease)
    return True


def _pause_after(error: Exception, lease: Lease, interval: float, now: float) -> float:
    """Sites ban addresses that keep failing to log in, so those tries thin out. So do those after a fault of ours."""
    if isinstance(error, HpcError) and not isinstance(error, LoginError):
        return interval
    failing_for = now - (lease.state.failing_since or now)
    return max(interval, min(failing_for / 4, _LONGEST_PAUSE_S))


async def _keep_lease(engine: Engine, lease: Lease) -> None:
    with suppress(Exception):  # The cycle's next write finds out, too.
        while True:
            await asyncio.sleep(LEASE_S / 3)
            await to_thread(engine.ledger.leases.renew, lease)
