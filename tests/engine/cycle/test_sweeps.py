"""Sweeps, as separate jobs, as arrays and packed."""

import csv
from collections import Counter
from pathlib import Path

import psutil
import pytest

from airflow_hpc.engine.planning.choices import failed_points
from airflow_hpc.engine.results.logs import explain_failures
from airflow_hpc.model.errors import InputError
from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until

WAYS = ["separate", "array", "packed"]
GATED = COUNT_RUN + 'until [ -e "$RUNS.open" ]; do sleep 0.1; done'


def points(count):
    return {"N": list(range(count))}


def workers(lab, job_set):
    return lab.ledger.workers.of_set(job_set.id)


def open_gate(lab):
    Path(f"{lab.runs_file}.open").touch()


def test_a_run_writes_one_table_of_points_outcomes_and_metrics(lab):
    lab.write("points.csv", "\ufeffN;MESH\r\n2;fine\r\n0;coarse\r\n")
    metrics = {"share": {"pattern": r"is (\d+)"}}
    result = lab.result("echo is $((10 / N)) || exit 4", sweep="points.csv", metrics=metrics)
    with Path(result.url).with_name("points.csv").open(newline="") as file:
        rows = [(row["N"], row["MESH"], row["state"], row["share"]) for row in csv.DictReader(file)]
    assert rows == [("2", "fine", "succeeded", "5.0"), ("0", "coarse", "failed", "")]


@pytest.mark.parametrize("way", WAYS)
def test_stop_on_failure_cancels_the_rest(slurm_lab, way):
    slurm_lab.configure(limits={"max_active": 2})
    result = slurm_lab.result('[ "$N" = 0 ] && exit 1; sleep 600', sweep=points(5), stop_on_failure=True, submit_as=way)
    assert (result.state, [job.state for job in result.jobs]) == ("failed", ["failed"] + ["cancelled"] * 4)


@pytest.mark.parametrize(("share", "state"), [("25%", "succeeded"), ("24%", "failed")])
def test_a_share_of_failures_can_be_tolerated(lab, share, state):
    job_set = lab.submit('[ "$N" != 0 ]', sweep=points(4), tolerate_failures=share)
    lab.finish(job_set)
    assert (lab.run(explain_failures(lab.engine, job_set.id)) is None) == (state == "succeeded")
    assert lab.collect(job_set).state == state


def test_only_the_failed_points_of_an_ended_run_are_run_again(lab):
    keys = {"sweep": points(4), "params": {"SIZE": 1}}
    job_set = lab.submit("exit $((N % 2))", values={"SIZE": 7}, **keys)

    def again():
        return failed_points(lab.ledger, lab.owner(), lab.plan("true", **keys).experiment, job_set.owner.run_id)

    with pytest.raises(InputError, match="has not ended"):
        again()
    lab.finish(job_set)
    with pytest.raises(InputError, match="has not been collected"):
        again()
    lab.collect(job_set)
    assert [point.params for point in again()] == [{"SIZE": 7, "N": 1}, {"SIZE": 7, "N": 3}]


def test_separate_jobs_are_cancelled_in_bulk(slurm_lab, slurm):
    job_set = slurm_lab.submit("true", sweep=points(30), scheduler_args=["--hold"])
    calls = len(slurm.calls("scancel"))
    assert {job.state for job in slurm_lab.control("cancel", slurm_lab.jobs(job_set))} == {"cancelled"}
    assert len(slurm.calls("scancel")) - calls <= 2


def test_an_array_is_split_at_the_size_limit_and_by_request(slurm_lab, slurm):
    slurm_lab.configure(limits={"max_array_size": 3})
    calls = len(slurm.calls("sbatch"))
    result = slurm_lab.result(
        COUNT_RUN + 'echo "$N $SLURM_CPUS_ON_NODE"',
        sweep=points(7),
        resources={"cpus": "{{ 2 if N > 4 else 1 }}"},
        submit_as="array",
    )
    assert [Path(job.stdout).read_text() for job in result.jobs] == [f"{n} {1 + (n > 4)}\n" for n in range(7)]
    assert sorted(Counter(job.batch_id.partition("_")[0] for job in result.jobs).values()) == [2, 2, 3]
    assert len(slurm.calls("sbatch")) == calls + 3
    assert sorted(slurm_lab.payload_runs()) == [job.id for job in result.jobs]


@pytest.mark.parametrize("way", ["array", "packed"])
def test_one_job_is_suspended_or_cancelled_and_its_neighbours_go_on(slurm_lab, way):
    pool = {"workers": {"resources": {"cpus": 3}}} if way == "packed" else {}
    job_set = slurm_lab.submit(f'echo $$ >"$RUNS.$N"; {GATED}', sweep=points(3), submit_as=way, **pool)
    slurm_lab.poll_until(lambda: len(slurm_lab.payload_runs()) == 3)
    first, second, _ = slurm_lab.wait_for(job_set, "running")
    slurm_lab.control("cancel", [first])
    slurm_lab.control("suspend", [second])
    # Slurm says so before the signal has reached the node.
    script = psutil.Process(int(Path(f"{slurm_lab.runs_file}.1").read_text()))
    wait_until(lambda: script.status() == psutil.STATUS_STOPPED)
    open_gate(slurm_lab)
    slurm_lab.poll_until(lambda: slurm_lab.jobs(job_set)[2].state == "succeeded")
    assert [job.state for job in slurm_lab.jobs(job_set)] == ["cancelled", "suspended", "succeeded"]
    slurm_lab.control("resume", slurm_lab.jobs(job_set)[1:2])
    assert [job.state for job in slurm_lab.finish(job_set)] == ["cancelled", "succeeded", "succeeded"]


def test_workers_share_the_jobs_and_run_each_once(slurm_lab):
    pool = {"count": 2, "resources": {"cpus": 4}}
    job_set = slurm_lab.submit(GATED, sweep=points(40), resources={"cpus": 2}, submit_as="packed", workers=pool)
    slurm_lab.poll_until(lambda: len(slurm_lab.payload_runs()) == 4)
    slurm_lab.poll_for(0.5)
    assert len(slurm_lab.payload_runs()) == 4
    open_gate(slurm_lab)
    jobs = slurm_lab.finish(job_set)
    assert {job.state for job in jobs} == {"succeeded"}
    assert sorted(slurm_lab.payload_runs()) == sorted(job.id for job in jobs)
    assert {job.batch_id for job in jobs} == {worker.batch_id for worker in workers(slurm_lab, job_set)}
    assert len(workers(slurm_lab, job_set)) == 2


def test_a_worker_claims_nothing_that_it_has_no_walltime_for(lab):
    pool = {"resources": {"walltime": 62}}
    job_set = lab.submit("sleep 2", sweep=points(2), resources={"walltime": 60}, submit_as="packed", workers=pool)
    first, second = lab.finish(job_set)
    assert (first.state, second.state, second.attempt.number) == ("succeeded", "succeeded", 1)
    assert first.batch_id != second.batch_id


def test_a_packed_job_has_its_own_walltime(slurm_lab):
    result = slurm_lab.result(
        "sleep $N",
        sweep={"N": [600, 0]},
        resources={"walltime": 4},
        submit_as="packed",
        workers={"resources": {"walltime": 600}},
    )
    assert [job.reason for job in result.jobs] == ["walltime", None]


@pytest.mark.parametrize("scancel", [[], ["--full", "--signal=KILL"]])
def test_a_dead_workers_jobs_go_to_another_as_new_attempts(slurm_lab, slurm, scancel):
    job_set = slurm_lab.submit(f"trap 'exit 0' TERM; {GATED}", sweep=points(2), submit_as="packed")
    slurm_lab.poll_until(lambda: slurm_lab.jobs(job_set)[0].state == "running" and slurm_lab.payload_runs())
    slurm.run("scancel", *scancel, workers(slurm_lab, job_set)[0].batch_id)
    slurm_lab.poll_until(lambda: slurm_lab.jobs(job_set)[0].attempt.number == 2)
    open_gate(slurm_lab)
    first, second = slurm_lab.finish(job_set)
    assert (first.state, first.attempt.number, second.state) == ("succeeded", 2, "succeeded")
    runs = Counter(slurm_lab.payload_runs())
    # The dying worker may have claimed the second job, and been killed before or after that job's first line.
    assert runs in ({first.id: 2, second.id: 1}, {first.id: 2, second.id: second.attempt.number})


def test_no_job_of_a_killed_worker_passes_for_ended_though_slurm_signals_scripts_first(slurm_lab, slurm):
    lab, pool = slurm_lab, {"resources": {"cpus": 16}}
    command = f"trap 'exit 0' TERM; {COUNT_RUN} sleep 600 & wait"
    job_set = lab.submit(command, sweep=points(16), submit_as="packed", workers=pool)
    lab.poll_until(lambda: len(lab.payload_runs()) == 16)
    slurm.run("scancel", workers(lab, job_set)[0].batch_id)
    lab.poll_until(lambda: all(job.attempt.number == 2 or job.state.is_final for job in lab.jobs(job_set)))
    assert {job.attempt.number for job in lab.jobs(job_set)} == {2}


def test_workers_still_queued_at_the_end_are_cancelled(slurm_lab, slurm):
    job_set = slurm_lab.submit(
        "true", sweep=points(3), submit_as="packed", workers={"count": 2}, scheduler_args=["--hold"]
    )
    slurm.run("scontrol", "release", workers(slurm_lab, job_set)[0].batch_id)
    assert {job.state for job in slurm_lab.finish(job_set)} == {"succeeded"}
    assert [worker.state for worker in workers(slurm_lab, job_set)] == ["succeeded", "cancelled"]
    assert slurm_lab.collect(job_set).state == "succeeded"


def test_a_rejected_worker_fails_its_jobs_with_the_schedulers_words(slurm_lab):
    result = slurm_lab.result("true", sweep=points(2), submit_as="packed", resources={"queue": "nowhere"})
    assert [job.reason for job in result.jobs] == ["rejected", "rejected"]
    assert "invalid partition" in result.jobs[0].problems[0]


def test_a_held_packed_job_is_left_until_it_is_released(lab):
    job_set = lab.submit(GATED, sweep=points(2), submit_as="packed")
    lab.poll_until(lambda: lab.jobs(job_set)[0].state == "running")
    lab.control("hold", lab.jobs(job_set)[1:])
    open_gate(lab)
    lab.poll_until(lambda: workers(lab, job_set)[0].state.is_final)
    assert [job.state for job in lab.jobs(job_set)] == ["succeeded", "held"]
    lab.control("release", lab.jobs(job_set)[1:])
    assert [job.state for job in lab.finish(job_set)] == ["succeeded", "succeeded"]
    assert len(lab.payload_runs()) == 2
