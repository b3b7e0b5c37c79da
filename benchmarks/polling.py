"""One poll cycle with many live jobs, against the scheduler's status command alone."""

import asyncio
import json
import statistics
import subprocess
import sys
import time

import psutil

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.run import run_cycle
from benchmarks.rig import ratio

ROUNDS = 7


def poll_cycle(rig, scale):
    count = round(10_000 * scale)
    with rig.lab() as lab:
        job_set = lab.submit("true", sweep={"N": list(range(count))}, scheduler_args=["--hold"])
        lab.wait_for(job_set, "held", timeout=600)
        lab.configure(poll_interval=0.01)
        probe = subprocess.run(
            [sys.executable, "-m", __name__], env=lab.env, stdout=subprocess.PIPE, check=True, text=True
        )
        lab.sets.clear()
    rig.slurm.cancel_all()
    found = json.loads(probe.stdout.splitlines()[-1])
    yield (
        f"{count} jobs: cycle {found['cycle']:.2f} s, squeue {found['status']:.2f} s: "
        f"{ratio(found['cycle'] / found['status'], at_most=3)}; "
        f"adds {found['megabytes']:.0f} MB (goal: under 200); "
        f"blocks the loop {found['blocked']:.3f} s (goal: under 0.2)"
    )


async def _probe():
    """In a process of its own, with Airflow loaded as it is in a triggerer, and on an open connection."""
    from airflow_hpc.hooks.connections import connect

    process, longest_block, peak = psutil.Process(), 0, 0

    async def watch_loop():
        nonlocal longest_block, peak
        while True:
            began = time.perf_counter()
            await asyncio.sleep(0.02)
            longest_block = max(longest_block, time.perf_counter() - began - 0.02)
            peak = max(peak, process.memory_info().rss)

    async def seconds(work):
        await asyncio.sleep(0.05)
        began = time.perf_counter()
        assert await work
        return time.perf_counter() - began

    async with Engine("benchmark", connect) as engine:
        backend = engine.backend("test")
        await backend.run(["true"])
        before, watching = process.memory_info().rss, asyncio.create_task(watch_loop())
        await asyncio.sleep(0.05)
        assert await run_cycle(engine, "test")  # The first reads every row.
        commands = backend.dialect.status_commands(
            [job.batch_id for job in await asyncio.to_thread(engine.ledger.jobs.watched, "test")]
        )
        await asyncio.sleep(1)
        rounds = [
            (await seconds(backend.run(commands)), await seconds(run_cycle(engine, "test"))) for _ in range(ROUNDS)
        ]
        watching.cancel()
        assert engine.ledger.leases.state("test").error is None
    status, cycle = map(statistics.median, zip(*rounds, strict=True))
    return {"status": status, "cycle": cycle, "blocked": longest_block, "megabytes": (peak - before) / 1e6}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(_probe())))
