"""Limits, priorities and several clusters."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

import pytest

from airflow_hpc.backends.registry import OfflineError
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.planning.recording import record_set, stage_set
from airflow_hpc.ledger.ledger import Ledger
from tests.support.lab import COUNT_RUN, Lab

NAP = "sleep 600"


def points(count):
    return {"N": list(range(count))}


def in_groups_of(count):
    """Keeps a job in its slot until so many have started."""
    return f'{COUNT_RUN}until [ $(($(wc -l <"$RUNS") % {count})) = 0 ]; do sleep 0.1; done; '


def submitted(lab, job_set):
    return sum(job.token is not None for job in lab.jobs(job_set))


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_max_active_holds_across_runs_and_pollers(tmp_path, request, database):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else None
    with Lab(tmp_path, url) as lab:
        lab.configure(limits={"max_active": 3}, poll_interval=0.01)
        command = COUNT_RUN + 'echo 1 >>"$RUNS.load"; sleep 0.2; echo -1 >>"$RUNS.load"'
        sets = [lab.stage(command, sweep=points(5)) for _ in range(3)]

        def poll_until_done(_):
            engine = Engine("another", settings=lab.settings, ledger=Ledger(lab.settings.ledger_url))
            while not all(job.state.is_final for job_set in sets for job in lab.jobs(job_set)):
                asyncio.run(run_cycle(engine, "test"))
            engine.ledger.database.close()

        with ThreadPoolExecutor(3) as pollers:
            list(pollers.map(poll_until_done, range(3)))
        assert {job.state for job_set in sets for job in lab.jobs(job_set)} == {"succeeded"}
        assert Counter(Counter(lab.payload_runs()).values()) == {1: 15}
        assert max(accumulate(map(int, (tmp_path / "runs.load").read_text().split()))) <= 3


def test_max_queued_counts_only_jobs_that_have_not_started(slurm_lab):
    slurm_lab.configure(limits={"max_queued": 2})
    running = slurm_lab.submit(NAP, sweep=points(3))
    slurm_lab.wait_for(running, "running")
    held = slurm_lab.submit(NAP, sweep=points(3), scheduler_args=["--hold"])
    slurm_lab.poll_until(lambda: [job.state for job in slurm_lab.jobs(held)][:2] == ["held", "held"])
    slurm_lab.poll_for(0.5)
    assert [job.state for job in slurm_lab.jobs(held)] == ["held", "held", "waiting"]


def test_submits_per_cycle_is_not_reset_by_another_run(lab):
    lab.configure(limits={"submits_per_cycle": 3}, poll_interval=600)
    first, second = lab.submit(NAP, sweep=points(2)), lab.submit(NAP, sweep=points(2))
    assert (submitted(lab, first), submitted(lab, second)) == (2, 1)


def test_submit_interval_spaces_the_cycles_that_submit(lab):
    lab.configure(limits={"submits_per_cycle": 1, "submit_interval": 1})
    first, second = lab.finish(lab.submit("true", sweep=points(2)))
    assert second.attempt.submitted_at - first.attempt.submitted_at > 0.9


def test_a_full_queue_holds_up_no_job_for_another(lab):
    lab.configure(limits={"queues": {"debug": {"max_active": 1}}})
    job_set = lab.submit(NAP, sweep={"Q": ["debug", "debug", "debug", "prod"]}, resources={"queue": "{{ Q }}"})
    lab.poll_for(0.5)
    assert [job.token is not None for job in lab.jobs(job_set)] == [True, False, False, True]


def test_priority_goes_first_and_then_a_sweep_starves_no_single_job(lab):
    lab.configure(limits={"max_active": 5})
    sweep, single = lab.stage(NAP, sweep=points(50)), lab.stage(NAP)
    urgent, idle = lab.stage(NAP, sweep=points(2), priority=1), lab.stage(NAP, priority=-1)
    lab.poll()
    assert [submitted(lab, job_set) for job_set in (urgent, single, sweep, idle)] == [2, 1, 2, 0]


@pytest.mark.parametrize("how", ["file", "command"])
def test_a_draining_cluster_takes_no_new_job_and_finishes_those_it_has(lab, how):
    running = lab.submit("sleep 1")
    if how == "file":
        lab.configure(status="draining")
    else:
        assert lab.cli("drain", "test").returncode == 0
    waiting = lab.submit("true")
    assert [job.state for job in lab.finish(running)] == ["succeeded"]
    assert lab.job(waiting).state == "waiting"
    lab.configure(status="online")
    lab.ledger.leases.set("test", drained=False)
    assert [job.state for job in lab.finish(waiting)] == ["succeeded"]


def test_an_offline_cluster_is_not_contacted(slurm_lab, slurm):
    job_set = slurm_lab.submit("true")
    slurm_lab.configure(status="offline")
    calls = len(slurm.calls())
    slurm_lab.poll_for(1)
    with pytest.raises(OfflineError):
        slurm_lab.run(stage_set(slurm_lab.engine, *unstaged(slurm_lab)))
    assert (len(slurm.calls()), slurm_lab.job(job_set).state) == (calls, "queued")
    slurm_lab.configure(status="online")
    assert [job.state for job in slurm_lab.finish(job_set)] == ["succeeded"]


def unstaged(lab):
    plan = lab.plan("true")
    return lab.run(record_set(lab.engine, plan, lab.owner(), {})), plan


def test_one_bad_request_does_not_sink_the_batch(slurm_lab):
    result = slurm_lab.result("true", sweep={"Q": ["debug", "nowhere", "debug"]}, resources={"queue": "{{ Q }}"})
    assert [job.reason for job in result.jobs] == [None, "rejected", None]


def test_a_passing_fault_gets_submit_attempts_tries(slurm_lab, tmp_path):
    error = "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation"
    flaky = slurm_lab.write("flaky", f"#!/bin/sh\necho >>{tmp_path}/tries\necho '{error}' >&2\nexit 1\n", True)
    slurm_lab.configure(submit_command=str(flaky), limits={"submit_attempts": 2})
    [job] = slurm_lab.finish(slurm_lab.submit("true"))
    assert (job.state, job.reason, (tmp_path / "tries").read_text()) == ("failed", "never_started", "\n\n")
    assert "Socket timed out" in job.detail


def test_a_closed_queue_is_probed_with_one_job_and_holds_up_no_other_run(slurm_lab, slurm):
    calls = len(slurm.calls("sbatch"))
    shut_out = slurm_lab.submit("true", sweep=points(20), resources={"queue": "closed"})
    assert len(slurm.calls("sbatch")) == calls + 1
    assert [job.state for job in slurm_lab.result("true").jobs] == ["succeeded"]
    assert {job.state for job in slurm_lab.jobs(shut_out)} == {"waiting"}
    slurm.run("scontrol", "update", "PartitionName=closed", "State=UP")
    try:
        assert {job.state for job in slurm_lab.finish(shut_out)} == {"succeeded"}
    finally:
        slurm.run("scontrol", "update", "PartitionName=closed", "State=DRAIN")


def test_each_job_goes_to_a_cluster_with_a_free_slot(lab, tmp_path):
    lab.configure(limits={"max_active": 1})
    lab.configure("other", scheduler="local", work_root=str(tmp_path / "other"), limits={"max_active": 2})
    lab.configure("away", scheduler="local", status="offline")
    overrides = {"other": {"env": {"WHERE": "other"}}}
    job_set = lab.submit(
        in_groups_of(3) + "echo $WHERE",
        sweep=points(3),
        cluster=["away", "test", "other"],
        clusters=overrides,
        env={"WHERE": "test"},
    )
    lab.finish(job_set)
    jobs = lab.collect(job_set).jobs
    assert [Path(job.stdout).read_text().strip() for job in jobs] == [job.cluster for job in jobs]
    assert {job.cluster for job in jobs} == {"test", "other"}
    lab.clean_up(job_set)
    assert [*lab.work_root.iterdir(), *(tmp_path / "other").iterdir()] == []


def test_clusters_that_share_a_work_root_keep_their_own_variables_and_directories(lab):
    lab.write("mesh", "")
    for name in ("test", "other"):
        lab.configure(name, scheduler="local", limits={"max_active": 1})
    there = {name: {"env": {"WHERE": name}} for name in ("test", "other")}
    keys = {"cluster": list(there), "clusters": there, "repeat": 2, "inputs": [{"path": "mesh", "shared": True}]}
    jobs = lab.result(in_groups_of(2) + 'printf "$WHERE"', **keys).jobs
    assert {job.cluster: Path(job.stdout).read_text() for job in jobs} == {"test": "test", "other": "other"}
    lab.clean_up(lab.sets[0])
    assert [path.name for path in lab.work_root.iterdir()] == ["shared"]
