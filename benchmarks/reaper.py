"""One pass of the reaper over 10,000 running jobs, in a SQLite ledger that holds a million ended ones.

Only `squeue` is a stand-in: a script that prints a line for each job. The shell, the marker files, the parsing and
the ledger are real. Every job has a new heartbeat, so every live row is written.
"""

import asyncio
import json
import tempfile
import time
from pathlib import Path

from sqlalchemy import Connection, Table, text

from airflow_hpc.config.settings import Settings
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.reaper.reap import reap
from airflow_hpc.ledger import tables
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Job, job_id
from airflow_hpc.model.job_set import JobSet, Owner, Placement, Variant
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.states import State
from airflow_hpc.model.tokens import batch_name, new_token

LIVE, ENDED, JOBS_PER_SET, PASSES = 10_000, 1_000_000, 100, 3
_NAME = "big"


def _record_running_set(ledger: Ledger, root: Path, first_id: int) -> list[Job]:
    set_id, jobs = new_token(), []
    for position in range(JOBS_PER_SET):
        token = new_token()
        attempt = Attempt(token=token, allocation=token, batch_id=str(first_id + position), started_at=time.time())
        jobs.append(Job(job_id(set_id, position), set_id, position, _NAME, attempt=attempt, state=State.RUNNING))
    job_set = JobSet(set_id, "bench", Owner("bench", "dag", set_id, "submit"), RunPolicy(), len(jobs), time.time())
    placement = Placement(set_id, _NAME, [Variant([])], directory=str(root / "work" / set_id), staged=True)
    ledger.sets.record(job_set, jobs, [placement], None)
    return jobs


def _add_history(ledger: Ledger, root: Path, sets: int) -> None:
    """One set is ended as the engine would end it, and SQL copies it."""
    jobs = _record_running_set(ledger, root, 1)
    decisions = [Decision(job, 0) for job in jobs]
    for decision in decisions:
        decision.end(State.SUCCEEDED, None, "exit code 0", time.time())
    ledger.record(decisions, "bench")
    ledger.sets.update(jobs[0].set_id, collected_at=time.time())
    ledger.sets.mark_removed(*ledger.sets.placements([jobs[0].set_id]))
    with ledger.database.writing() as connection:
        for table in (tables.job_sets, tables.placements, tables.jobs, tables.attempts, tables.events):
            _multiply(connection, table, sets - 1)
    ledger.leases.set(_NAME, reaped_event=ledger.events.last_id())


def _multiply(connection: Connection, table: Table, copies: int) -> None:
    names = [column.name for column in table.c if (table, column.name) != (tables.events, "id")]
    keys = ("id", "set_id", "job_id", "tracked_id", "task_key")
    values = [f"printf('%06d', n) || {c}" if c in keys else f'"{c}"' for c in names]
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {copies})"
    select = f"SELECT {', '.join(values)} FROM numbers CROSS JOIN {table.name}"
    connection.execute(text(f"{numbers} INSERT INTO {table.name} ({', '.join(names)}) {select}"))


def _write_cluster(root: Path, jobs: list[Job], beat: int) -> None:
    lines = []
    for job in jobs:
        folder = root / "work" / job.set_id / "attempts" / str(job.token)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "claim").write_text(f"{job.batch_id} {job.token} 1800000000 n01 .\n")
        (folder / "heartbeat").write_text(f"{beat} {60 * beat} {beat} 0 .\n")
        name = batch_name("bench", str(job.token), 64)
        lines.append(
            f"{job.batch_id}|RUNNING|0:0|prod|abc|n01|1|1800000000|1800090000|1:00|None|{job.batch_id}|{name}\n"
        )
    (root / "queue").write_text("".join(lines))
    (root / "squeue").write_text(f'#!/bin/sh\nexec cat "{root}/queue"\n')
    (root / "squeue").chmod(0o755)


async def _timed_pass(settings: Settings, ledger: Ledger) -> tuple[float, float]:
    ledger.leases.set(_NAME, next_poll_at=0)
    began, cpu_before = time.perf_counter(), time.process_time()
    async with Engine("bench", settings=settings, ledger=ledger) as engine:
        if findings := await reap(engine, lambda runs: dict.fromkeys(runs, "running")):
            raise RuntimeError(f"The jobs are healthy, but the pass found {findings[0]}.")
    return time.perf_counter() - began, time.process_time() - cpu_before


def measure(scale: float) -> dict[str, float]:
    """The median of three passes. The wait for the cluster's next regular poll is left out."""
    live_sets, ended_sets = (max(2, round(count * scale / JOBS_PER_SET)) for count in (LIVE, ENDED))
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        settings = Settings(root, root / "clusters.yaml", f"sqlite:///{root}/ledger.db", str(root), "bench")
        cluster = {"scheduler": "slurm", "work_root": str(root / "work"), "bin_dir": str(root)}
        settings.clusters_file.write_text(json.dumps({_NAME: cluster}))
        ledger = Ledger(settings.ledger_url)
        _add_history(ledger, root, ended_sets)
        jobs = [job for n in range(live_sets) for job in _record_running_set(ledger, root, (n + 1) * JOBS_PER_SET)]
        times = []
        for beat in range(1, PASSES + 1):
            _write_cluster(root, jobs, beat)
            times.append(asyncio.run(_timed_pass(settings, ledger)))
            if [job.attempt.heartbeat for job in ledger.jobs.watched(_NAME)] != [beat] * len(jobs):
                raise RuntimeError("The pass did not record every heartbeat.")
        with ledger.database.reading() as connection:
            ended = connection.scalar(text("SELECT count(*) FROM hpc_jobs WHERE state = 'succeeded'"))
        ledger.database.close()
    seconds, cpu_seconds = sorted(times)[PASSES // 2]
    return {"live_jobs": len(jobs), "ended_jobs": ended, "seconds": seconds, "cpu_seconds": cpu_seconds}


if __name__ == "__main__":
    print("| Live jobs | Ended jobs | One pass | Our CPU time |\n|---|---|---|---|")
    for share in (0.1, 1):
        print("| {live_jobs:,} | {ended_jobs:,} | {seconds:.2f} s | {cpu_seconds:.2f} s |".format(**measure(share)))
