"""Pilots through the real engine. `tests/native/test_pilots.py` has what takes several nodes."""

import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from airflow_hpc.engine.pools import homes, offering
from airflow_hpc.ledger import tracked
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.shape import Shape
from tests.engine.cycle.test_field_faults import shim
from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until

GATED = COUNT_RUN + 'until [ -e "$RUNS.open" ]; do sleep 0.1; done\n'


def pilot(lab, cpus=2, resources=None, **keys):
    lab.configure(pilots={"small": {"resources": {"cpus": cpus, **(resources or {})}, **keys}})


def submit(lab, command, jobs=1, **keys):
    return lab.submit(command, pilot="small", sweep={"N": list(range(jobs))}, **keys)


def open_gate(lab):
    Path(f"{lab.runs_file}.open").touch()


def states(records):
    return [one.state for one in records]


def yielding_lanes(lab, worker):
    return (lab.attempt_folder(worker) / "lanes/yield").read_text().split()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_runs_share_a_warm_worker_which_then_leaves_nothing_behind(slurm_lab, slurm):
    lab = slurm_lab
    pilot(lab)
    first = submit(lab, COUNT_RUN + "echo $E", 3, env={"E": "first"})
    lab.finish(first)
    lab.clean_up(first)

    lab.configure(poll_interval=600)
    lab.poll_until(lambda: lab.ledger.leases.state("test").next_poll_at > lab.ledger.now() + 100)
    calls = len(slurm.calls("squeue")), len(slurm.calls("sbatch"))
    second = submit(lab, COUNT_RUN + "echo ${E-unset}; exit $N", 2)
    assert [job.exit_code for job in lab.finish(second)] == [0, 1]
    assert (len(slurm.calls("squeue")), len(slurm.calls("sbatch"))) == calls
    assert [Path(job.stdout).read_text() for job in lab.collect(second).jobs] == ["unset\n"] * 2
    [worker] = lab.workers()
    assert {job.batch_id for job in lab.jobs(first) + lab.jobs(second)} == {worker.batch_id}
    assert len(set(lab.payload_runs())) == len(lab.payload_runs()) == 5

    lab.configure(poll_interval=0.2, keep={"failed": 0})
    pilot(lab, idle_timeout=1)
    lab.ledger.leases.set("test", next_poll_at=0)
    lab.poll_until(lambda: states(lab.workers()) == ["succeeded"])
    foreseen = {(finding.subject, finding.rule) for finding in lab.reap(dry_run=True)}
    assert {(finding.subject, finding.rule) for finding in lab.reap()} == foreseen
    assert {rule for _, rule in foreseen} == {"expired"}
    assert not list(lab.work_root.iterdir())


def test_the_pool_grows_with_the_jobs_of_all_runs_and_a_resize_drains_it(lab):
    pilot(lab, max=2)
    runs = [submit(lab, GATED, 1), submit(lab, GATED, 1)]
    lab.poll_until(lambda: len(lab.payload_runs()) == 2)
    assert len(lab.workers()) == 1
    runs.append(submit(lab, GATED, 5))
    lab.poll_until(lambda: len(lab.payload_runs()) == 4)
    lab.ledger.pilots.set("test", "small", max=0)
    lab.poll_until(lambda: all(len(yielding_lanes(lab, worker)) == 2 for worker in lab.workers()))
    lab.poll_for(1)
    assert states(lab.workers()) == ["running"] * 2
    open_gate(lab)
    lab.poll_until(lambda: states(lab.workers()) == ["succeeded"] * 2)
    assert len(lab.payload_runs()) == 4
    lab.ledger.pilots.set("test", "small", max=None)
    assert {(job.state, job.attempt.number) for run in runs for job in lab.finish(run)} == {("succeeded", 1)}
    assert len(lab.payload_runs()) == 7


@pytest.mark.parametrize("glances", [True, False])
def test_a_worker_that_no_poll_has_seen_start_is_not_taken_for_a_queued_one(lab, glances):
    lab.configure(poll_interval=600)
    pilot(lab)
    job_set = submit(lab, GATED)
    wait_until(lab.payload_runs)
    lab.ledger.pilots.set("test", "small", max=None if glances else 0)
    lab.ledger.leases.set("test", nudged=True, **({} if glances else {"next_glance_at": None}))
    lab.wait_for(job_set, "running")
    assert [(worker.state, worker.request) for worker in lab.workers()] == [("running", None)]
    open_gate(lab)
    assert [(job.state, job.attempt.number) for job in lab.finish(job_set)] == [("succeeded", 1)]


def test_the_reaper_keeps_min_warm_and_a_worker_that_hears_nothing_leaves(lab):
    pilot(lab, min=1, idle_timeout=0)
    assert lab.reap() == []
    [worker] = lab.workers()
    # No poll has seen it start, and it stays all the same.
    wait_until((lab.attempt_folder(worker) / "lanes").exists)
    time.sleep(2)
    assert not (lab.attempt_folder(worker) / "exit").exists()
    pilot(lab, min=1, idle_timeout=0, abandoned_after=4)
    lab.poll_for(3)
    [worker] = lab.workers()
    assert worker.state == "running"
    wait_until((lab.attempt_folder(worker) / "exit").exists)
    assert "Airflow has not been heard from" in (lab.attempt_folder(worker) / "stdout").read_text()


def test_a_worker_is_replaced_before_its_walltime_and_the_pilot_moves_to_a_new_directory(lab, monkeypatch):
    monkeypatch.setattr(homes, "MOST_WORKERS", 1)
    pilot(lab, min=1, max=2, resources={"walltime": "1h"})
    lab.poll_until(lambda: any(worker.attempt.heartbeat for worker in lab.workers()))
    [first] = lab.workers()

    def is_replaced_after_50_minutes():
        # A real last quarter of a short walltime would be over before a slow poll came.
        (lab.attempt_folder(first) / "heartbeat").write_text("3000 3000 0 0 .\n")
        return len(lab.workers()) == 2

    lab.poll_until(is_replaced_after_50_minutes)
    old, new = sorted(lab.workers(), key=lambda worker: worker.attempt.submitted_at)
    assert old.state == "running" and old.set_id != new.set_id


def test_a_changed_request_retires_the_old_workers_and_fails_what_no_longer_fits(lab):
    pilot(lab, cpus=4)
    large = submit(lab, GATED, 2, resources={"cpus": 4})
    lab.poll_until(lambda: states(lab.jobs(large)) == ["running", "queued"])
    pilot(lab, cpus=2)
    lab.poll_until(lambda: lab.jobs(large)[1].state == "failed")
    assert "a worker has 2" in lab.jobs(large)[1].detail
    small = submit(lab, "true")
    open_gate(lab)
    assert states([*lab.finish(small), lab.jobs(large)[0]]) == ["succeeded"] * 2
    assert sorted((worker.attempt.cpus, worker.state) for worker in lab.workers()) == [(2, "running"), (4, "succeeded")]


def test_the_jobs_of_a_pilot_that_is_taken_out_fail(lab):
    pilot(lab, max=0)
    job_set = submit(lab, "true")
    lab.configure(pilots=None)
    [job] = lab.finish(job_set)
    assert (job.reason, "no longer has it" in job.detail) == ("rejected", True)


def test_failing_workers_pause_the_pool_and_it_tries_again(slurm_lab):
    lab = slurm_lab
    pilot(lab, resources={"queue": "nowhere"})
    job_set = submit(lab, "true")
    lab.poll_until(lambda: len(lab.workers()) == 3)
    times = [worker.attempt.ended_at for worker in lab.workers()]
    assert times[1] - times[0] >= 0.4
    assert "invalid partition" in lab.ledger.pilots.on("test")["small"].pause_reason.lower()
    assert "is paused" in lab.timeline(lab.job(job_set))
    pilot(lab)
    assert states(lab.finish(job_set)) == ["succeeded"]
    assert lab.ledger.pilots.on("test")["small"].pause_reason is None


def test_an_urgent_run_and_a_large_job_get_past_a_long_sweep(lab):
    pilot(lab)
    sweep = submit(lab, "sleep 0.3", 1000)
    lab.poll_until(lambda: "succeeded" in states(lab.jobs(sweep)))
    large = submit(lab, "true", resources={"cpus": 2})
    assert states(lab.finish(large)) == ["succeeded"]
    urgent = submit(lab, GATED, 2, priority=1)
    lab.wait_for(urgent, "running")
    assert "queued" in states(lab.jobs(sweep))


def test_each_job_has_its_own_walltime_and_leaves_no_process_behind(lab):
    pilot(lab)
    leave = 'trap "" TERM; setsid sleep 600 </dev/null >/dev/null 2>&1 & echo $! >>"$RUNS"; trap - TERM\n'
    job_set = submit(lab, leave + '[ "$N" != 0 ] || sleep 600', 3, resources={"walltime": 4})
    assert [job.reason for job in lab.finish(job_set)] == ["walltime", None, None]
    assert [is_gone(int(pid)) for pid in lab.payload_runs()] == [True] * 3
    assert states(lab.workers()) == ["running"]


def test_a_job_that_signals_its_process_group_spares_its_neighbours(lab):
    pilot(lab)
    lab.write("tidy.sh", "trap exit TERM; trap 'kill 0' EXIT\n")
    job_set = submit(lab, COUNT_RUN + '[ "$N" != 2 ] || . ./tidy.sh; sleep 600 &', 4, inputs=["tidy.sh"])
    assert (states(lab.finish(job_set)), len(lab.payload_runs())) == (["succeeded"] * 4, 4)


def test_a_trap_that_sets_itself_off_for_ever_does_not_hold_the_worker(lab):
    pilot(lab)
    [job] = lab.finish(submit(lab, "ulimit -c 0 -s 1024; trap 'kill 0' TERM EXIT"))
    assert (job.state, job.exit_code, job.attempt.number) == ("failed", 139, 1)


def test_a_job_that_outlasts_a_worker_of_its_own_walltime_has_run_out_of_time(lab):
    [job] = lab.finish(lab.submit(COUNT_RUN + "sleep 100", submit_as="packed", resources={"walltime": 8}))
    assert (job.reason, job.attempt.number, len(lab.payload_runs())) == ("walltime", 1, 1)


def test_an_exclusive_job_counts_all_the_cores_of_its_node(lab):
    pilot(lab, cpus=4)
    assert lab.finish(submit(lab, "true", resources={"exclusive": True}))[0].attempt.cpus == 4


def test_the_job_of_a_killed_lane_is_tried_again_in_the_same_worker(slurm_lab):
    lab = slurm_lab
    pilot(lab)
    job_set = submit(lab, 'echo $PPID >>"$RUNS"; until [ -e "$RUNS.open" ]; do sleep 0.1; done')
    os.kill(int(lab.poll_until(lab.payload_runs)[0]), signal.SIGKILL)
    lab.poll_until(lambda: len(lab.payload_runs()) == 2)
    open_gate(lab)
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number, len(lab.workers())) == ("succeeded", 2, 1)


def test_a_worker_outlasts_an_srun_that_fails_for_a_while(slurm_lab, slurm):
    lab, tries = slurm_lab, slurm_lab.root / "tries"
    fails_twice = f'[ "$1" = --help ] || {{ echo >>{tries}; [ "$(wc -l <{tries})" -gt 2 ] || exit 1; }}'
    shim(lab, "srun", f'{fails_twice}\nexec {slurm.bin_dir}/srun "$@"')
    pilot(lab)
    [job] = lab.finish(submit(lab, "true"))
    assert (job.state, job.attempt.number, len(lab.workers())) == ("succeeded", 1, 1)
    # A lane that has begun, and has not claimed the job yet, may be joined by a spare one.
    assert tries.read_text().count("\n") >= 3


def test_a_run_is_offered_a_window_at_a_time(lab, monkeypatch):
    monkeypatch.setattr(offering, "LEAST_WINDOW", 5)
    job_set = lab.submit(GATED, sweep={"N": list(range(20))}, submit_as="packed")
    lab.poll_until(lambda: states(lab.jobs(job_set)) == ["running", *["queued"] * 5, *["waiting"] * 14])
    open_gate(lab)
    assert set(states(lab.finish(job_set))) == {"succeeded"}
    assert (len(lab.payload_runs()), len(lab.ledger.workers.of_set(job_set.id))) == (20, 1)


def test_a_run_that_is_collected_in_parts_has_one_whole_result(lab, monkeypatch):
    monkeypatch.setattr(tracked, "_JOBS_IN_A_PART", 2)
    command = 'echo "v $N"; [ "$N" = 3 ] || touch out; [ "$N" != 4 ] || ! mkdir "$RUNS.once"'
    keys = {"outputs": ["out"], "metrics": {"v": {"pattern": r"v (\d)"}}, "retry": {"on": "exit_code"}}
    run = lab.result(command, sweep={"N": list(range(5))}, submit_as="packed", **keys)
    assert [job.reason or job.metrics["v"].value for job in run.jobs] == [0, 1, 2, "invalid_result", 4]
    assert Path(run.url).read_text() == run.model_dump_json(indent=1) + "\n"
    assert all((Path(run.url).parent / log).exists() for log in ("jobs/4/attempt-1/stdout", "workers/5/stdout"))


def test_jobs_with_a_walltime_share_a_worker_that_was_given_none(slurm_lab):
    lab = slurm_lab
    job_set = lab.submit("sleep 1", sweep={"N": [1, 2, 3, 4]}, resources={"walltime": "10m"}, submit_as="packed")
    assert len({job.batch_id for job in lab.finish(job_set)}) == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"pilot": "smal"}, "has no pilot 'smal'. Did you mean 'small'"),
        ({"resources": {"cpus": 3}}, "asks for 3 cpu"),
        ({"resources": {"nodes": 2}}, "asks for 2 node"),
        ({"resources": {"gpus": 1}}, "asks for 1 GPU"),
        ({"resources": {"memory": "2gb"}}, "asks for 2,048 MB"),
        ({"resources": {"walltime": "61m"}}, "its walltime is 1h1m"),
        ({"submit_as": "array"}, "take this out"),
        ({"cluster": ["test", "other"]}, "run on one cluster"),
    ],
)
@pytest.mark.fast
def test_what_can_never_run_in_a_pilot_is_refused_at_once(lab, keys, words):
    pilot(lab, resources={"memory": "1gb", "walltime": "1h"})
    with pytest.raises(InputError, match=words):
        lab.plan("true", **{"pilot": "small", **keys})


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ("-n 8", {"cpus": 8, "ranks": 8}),
        ("-n 4 -c 2 --mem-per-cpu=1G", {"cpus": 8, "ranks": 4, "memory_mb": 8192}),
        ("-N 2-4 --gpus=a100:4 --cpus-per-gpu=3", {"nodes": 2, "cpus": 6, "gpus": 2}),
        ("-n 2 --gpus-per-task=1 --mem-per-gpu=1G", {"cpus": 2, "ranks": 2, "gpus": 2, "memory_mb": 2048}),
        ("--gpus 2 --ntasks-per-gpu=2", {"cpus": 4, "ranks": 4, "gpus": 2}),
        ("--exclusive", {"exclusive": True}),
    ],
)
@pytest.mark.fast
def test_the_room_that_a_scripts_directives_ask_for(lab, options, shape):
    lab.configure(scheduler="slurm")
    pilot(lab, cpus=8, resources={"nodes": 2, "gpus": 2})
    plan = lab.plan(f"#SBATCH {options}\ntrue", pilot="small")
    assert (plan.clusters[0].variants[0].shape, plan.warnings) == (Shape(**shape), [])


@pytest.mark.parametrize(
    ("scheduler", "directive", "words"),
    [
        ("slurm", "#SBATCH -N 1 --ntasks=2 --time=5 --mem 1G -o log", None),
        ("slurm", "#SBATCH --constraint=fast", "may have no effect"),
        ("slurm", "#SBATCH -p other", "and not in other"),
        ("pbspro", "#PBS -l select=1:ncpus=2:mem=1gb,walltime=0:05:00", None),
        ("pbspro", "#PBS -l select=1:ncpus=2:model=rome", "may have no effect"),
        ("slurm", "#SBATCH --ntasks-per-socket=1", "may have no effect"),
        ("torque", "#PBS -l nodes=1:ppn=2\npbsdsh true", None),
    ],
)
@pytest.mark.fast
def test_a_directive_that_the_pilot_overrules_is_warned_of(lab, scheduler, directive, words):
    lab.configure(scheduler=scheduler, defaults={"queue": "batch", "walltime": "2h"})
    pilot(lab, resources={"walltime": "1h"})
    warnings = lab.plan(f"{directive}\ntrue", pilot="small").warnings
    assert [words in warning for warning in warnings] == [True] if words else warnings == []
