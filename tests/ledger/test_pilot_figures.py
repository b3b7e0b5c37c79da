from dataclasses import replace

import pytest

from airflow_hpc.engine.describe import describe_pilots
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.job import Job, Worker
from airflow_hpc.model.job_set import JobSet, Owner, Placement, Variant
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.states import State

HOUR = 3600
NOW = 1000 * HOUR
CLUSTER = Cluster(scheduler="slurm", work_root="/scratch/me", pilots={"small": {}, "unused": {}})


@pytest.fixture
def ledger(url):
    ledger = Ledger(url, lambda: NOW)
    yield ledger
    ledger.database.close()


def add_set(ledger, set_id, variant, *members, pilot="small", cluster="big", of_workers=False):
    """Each member is a state and an attempt."""
    owner = Owner("here", "" if of_workers else "dag", set_id, "task")
    place = Placement(set_id, cluster, [variant], pilot=pilot, pool="digest" if of_workers else None)
    new = [
        (Worker if of_workers else Job)(f"{set_id}-{n}", set_id, n, cluster, state=state, attempt=attempt)
        for n, (state, attempt) in enumerate(members)
    ]
    jobs = [] if of_workers else [replace(job, packed=True) for job in new]
    ledger.sets.record(JobSet(set_id, "solver", owner, RunPolicy(), len(jobs), 0), jobs, [place], None)
    if of_workers:
        ledger.workers.add(new, ledger.leases.acquire(cluster, 1))


def ended(cpus, hours, ago):
    times = {"started_at": NOW - (ago + hours) * HOUR, "ended_at": NOW - ago * HOUR}
    return State.SUCCEEDED, Attempt(cpus=cpus, walltime_s=hours * HOUR, **times)


def running(cpus, hours, **more):
    return State.RUNNING, Attempt(cpus=cpus, started_at=NOW - hours * HOUR, allocation="a", **more)


def test_cores_jobs_and_the_hours_within_the_period(ledger):
    waiting = [(state, Attempt()) for state in (State.WAITING, State.QUEUED, State.HELD)]
    # By its heartbeat it has run for 3 hours. Its node's clock is wrong.
    live = running(16, 9, walltime_s=2 * HOUR, heartbeat_at=NOW - HOUR)
    workers = live, ended(16, 4, ago=23), ended(16, 4, ago=30), waiting[1]
    add_set(ledger, "home", Variant([], nodes=2, cpus=16, walltime_s=4 * HOUR), *workers, of_workers=True)
    add_set(ledger, "run", Variant([], cpus=2), ended(2, 1, ago=0), running(2, 2), *waiting)
    add_set(ledger, "whole", Variant([], cpus=1, exclusive=True), running(1, 5, walltime_limit_s=HOUR))
    for set_id, keys in {"packed": {"pilot": None}, "elsewhere": {"cluster": "other"}}.items():
        add_set(ledger, set_id, Variant([]), ended(1, 1, ago=0), *waiting, **keys)

    small, unused = describe_pilots(ledger, "big", CLUSTER, 24 * HOUR)
    assert small["jobs"] == {"running": 2, "waiting": 2, "held": 1}
    assert small["cores"] == {"busy": 2 + 8, "idle": 6, "queued": 16}
    assert small["core_hours"] == {"used": 2 + 4 + 1, "paid": 16 * (3 + 1), "period_s": 24 * HOUR}
    assert [(one["nodes"], one["time_left_s"]) for one in small["allocations"]] == [(2, HOUR), (2, None)]
    assert describe_pilots(ledger, "big", CLUSTER, 99 * HOUR)[0]["core_hours"]["paid"] == 16 * (3 + 4 + 4)
    assert (unused["allocations"], unused["core_hours"]["paid"], unused["jobs"]["waiting"]) == ([], 0, 0)
