import csv
import json

import pytest

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Job, Worker
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.states import Reason, State
from airflow_hpc.model.tokens import new_token

DAY = 86400


def account(lab, kind="batch", reason=None, user="ana", ago=0, cluster="big", **figures):
    ledger, set_id, attempt = lab.ledger, new_token(), Attempt(**{"started_at": 1, **figures})
    place, job_set = (
        (f"{set_id}-0", set_id, 0, cluster),
        JobSet(set_id, "solver", lab.owner(user=user), RunPolicy(), 1, 0),
    )
    job = Worker(*place, attempt=attempt) if kind == "worker" else Job(*place, attempt=attempt, packed=kind == "packed")
    ledger.sets.record(job_set, [] if kind == "worker" else [job], [Placement(set_id, cluster, [])], None)
    if kind == "worker":
        ledger.workers.add([job], ledger.leases.acquire(cluster, 1))
    decision = Decision(job, 0)
    decision.end(State.FAILED if reason else State.SUCCEEDED, reason, "it ended", ledger.now() - ago)
    ledger.record([decision], "test")


def usage(lab, *arguments):
    return [tuple(row.values()) for row in json.loads(lab.cli("usage", "--json", *arguments).stdout)]


@pytest.fixture
def used(lab):
    account(lab, nodes=2, cpus=8, walltime_s=3600)
    account(lab, reason=Reason.WALLTIME, nodes=1, cpus=4, walltime_s=1800, ago=40 * DAY)
    account(lab, reason=Reason.REJECTED, started_at=None)
    account(lab, user="=bo, b", cluster="small", nodes=1, cpus=1, walltime_s=900)
    return lab


def test_hours_by_every_group(used):
    assert usage(used) == [
        ("big", "solver", "ana", "succeeded", 1, 8, 2, 0),
        ("big", "solver", "ana", "walltime", 1, 2, 0.5, 2),
        ("small", "solver", "=bo, b", "succeeded", 1, 0.25, 0.25, 0),
    ]
    assert usage(used, "--by", "Experiment") == [("solver", 3, 10.25, 2.75, 2)]
    assert usage(used, "--by", "experiment", "--since", "30d") == [("solver", 2, 8.25, 2.25, 0)]


def test_table_and_csv(used):
    assert used.cli("usage", "--by", "cluster").stdout.splitlines()[1].split() == ["big", "2", "10.00", "2.50", "2.00"]
    header, first, _ = csv.reader(used.cli("usage", "--by", "user", "--csv").stdout.splitlines())
    assert header == ["user", "attempts", "cpu_hours", "node_hours", "wasted_hours"]
    assert first == ["'=bo, b", "1", "0.25", "0.25", "0.0"]


def test_packed_jobs_and_their_worker_count_no_hour_twice(lab):
    account(lab, "worker", nodes=1, cpus=4, walltime_s=3600)
    for _ in range(2):
        account(lab, "packed", nodes=1, cpus=2, walltime_s=3600)
    assert usage(lab, "--by", "cluster") == [("big", 2, 4, 1, 0)]


def test_an_unknown_figure_is_null(lab):
    account(lab, reason=Reason.LOST)
    assert usage(lab, "--by", "outcome") == [("lost", 1, None, None, None)]


def test_a_total_of_unknown_figures_is_not_zero(lab):
    for user in ("ana", "bo"):
        account(lab, reason=Reason.LOST, user=user)
    assert lab.cli("usage", "--by", "user").stdout.splitlines()[-1].split() == ["Total", "2"]


@pytest.mark.parametrize("arguments", [("usage", "--since", "lately"), ("prune", "--older-than", "-1d")])
def test_a_bad_duration_is_refused(lab, arguments):
    done = lab.cli(*arguments)
    assert (done.returncode, arguments[-1] in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_pruning_takes_old_events_and_keeps_usage_and_metrics(lab):
    old, recent = (lab.submit("echo rate 5", metrics={"rate": {"pattern": r"rate (\d)"}}) for _ in range(2))
    for job_set in (old, recent):
        lab.finish(job_set)
        lab.collect(job_set)
    lab.ledger.sets.update(old.id, collected_at=lab.ledger.now() - 91 * DAY)
    before, events = usage(lab), len(lab.ledger.events.of_job(lab.job(old)))
    assert lab.cli("prune").stdout == f"Deleted {events} event(s).\n"
    assert [bool(lab.timeline(lab.job(job_set))) for job_set in (old, recent)] == [False, True]
    assert usage(lab) == before != []
    assert [sample.value for sample in lab.ledger.samples.history("test", 10)] == [5, 5]
