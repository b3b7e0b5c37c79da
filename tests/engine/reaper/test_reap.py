"""Each finding of the reaper, on real Slurm with real faults."""

import signal
from pathlib import Path

import psutil
import pytest

from airflow_hpc.engine.reaper import reap
from airflow_hpc.ledger.usage import usage_by
from airflow_hpc.model.rules import requests
from tests.support.lab import COUNT_RUN
from tests.support.processes import is_alive, send_signal
from tests.support.waiting import wait_until

SLEEP = f'echo started; echo $PPID >"$RUNS.new"; mv "$RUNS.new" "$RUNS.wrapper"\n{COUNT_RUN}sleep 300'
SLEEP_ONCE = f'[ ! -e "$RUNS" ] || {{ {COUNT_RUN} exit 0; }}\n{SLEEP}'
LATER = ["--begin=now+1hour"]


@pytest.fixture
def lab(lab, slurm, ssh_connection):
    lab.configure(scheduler="slurm", bin_dir=str(slurm.bin_dir), ssh_conn_id=ssh_connection)
    return lab


def script(lab, name, text):
    return str(lab.write(name, f"#!/bin/sh\n{text}\n", executable=True))


def replace_command(lab, slurm, name, text):
    for command in slurm.bin_dir.iterdir():
        script(lab, f"bin/{command.name}", text if command.name == name else f'exec {command} "$@"')
    lab.configure(bin_dir=str(lab.folder / "bin"))


def forget_ended_jobs(lab, slurm):
    """As a site without accounting does, after MinJobAge."""
    replace_command(lab, slurm, "squeue", f'{slurm.bin_dir}/squeue "$@" | grep -Ev "FAILED|COMPLETED|CANCELLED"; true')


def processes(lab, job_set):
    """Of the job, once it has sent a heartbeat."""
    file = Path(f"{lab.runs_file}.wrapper")
    lab.poll_until(lambda: file.exists() and lab.job(job_set).attempt.heartbeat)
    wrapper = psutil.Process(int(file.read_text()))
    return [wrapper, *wrapper.children(recursive=True)]


def in_queue(slurm, batch_id):
    return batch_id in slurm.run("squeue", "-h", "-t", "PD,R,S,ST", "-o", "%i").split()


def rules(findings):
    return {finding.rule for finding in findings}


def ending(job):
    return job.state, job.reason


def test_a_frozen_job_stalls_and_runs_again_when_it_thaws(lab):
    lab.configure(reaper={"stalled_after": 2})
    job_set = lab.submit(SLEEP)
    frozen = processes(lab, job_set)
    send_signal(frozen, signal.SIGSTOP)
    lab.wait_for(job_set, "stalled")
    assert any("no sign of life" in finding.action for finding in lab.reap())
    send_signal(frozen, signal.SIGCONT)
    [job] = lab.wait_for(job_set, "running")
    assert "it shows life again" in lab.timeline(job)


@pytest.mark.parametrize("on_stalled", ["fail", "reschedule"])
def test_a_job_that_stays_frozen_is_killed(lab, slurm, on_stalled):
    job_set = lab.submit(SLEEP_ONCE)
    frozen, first = processes(lab, job_set), lab.job(job_set)
    lab.configure(reaper={"stalled_after": 2, "failed_after": 4, "on_stalled": on_stalled})
    send_signal(frozen, signal.SIGSTOP)
    [job] = lab.finish(job_set)
    assert not in_queue(slurm, first.batch_id)
    assert not any(map(is_alive, frozen[:1]))
    expected = ("failed", "stalled", 1) if on_stalled == "fail" else ("succeeded", None, 2)
    assert (*ending(job), job.attempt.number) == expected
    assert len(lab.payload_runs()) == job.attempt.number


def test_a_quiet_job_stalls_although_its_heart_beats(lab):
    job_set = lab.submit('until [ -e "$RUNS" ]; do sleep 0.1; done; while echo; do sleep 0.1; done', no_output_for=2)
    [job] = lab.wait_for(job_set, "stalled")
    assert "no output for" in lab.timeline(job)
    lab.runs_file.touch()
    lab.wait_for(job_set, "running")


def test_a_stalled_job_whose_batch_job_is_gone_fails_at_once(lab, slurm):
    forget_ended_jobs(lab, slurm)
    lab.configure(reaper={"stalled_after": 2})
    job_set = lab.submit(SLEEP)
    frozen = processes(lab, job_set)
    send_signal(frozen, signal.SIGSTOP)
    lab.wait_for(job_set, "stalled")
    send_signal(frozen, signal.SIGKILL)
    assert ending(*lab.finish(job_set)) == ("failed", "stalled")


def test_a_killed_wrapper_fails_its_job(lab):
    job_set = lab.submit(SLEEP)
    processes(lab, job_set)[0].kill()
    assert ending(*lab.finish(job_set)) == ("failed", "signal")


def test_a_lost_job_is_retried_and_accounted_once_from_its_last_heartbeat(lab, slurm):
    forget_ended_jobs(lab, slurm)
    job_set = lab.submit(SLEEP_ONCE, retry={"attempts": 2}, resources={"cpus": 4})
    send_signal(processes(lab, job_set), signal.SIGKILL)
    folder = lab.attempt_folder(lab.job(job_set))
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number, len(lab.payload_runs())) == ("succeeded", 2, 2)
    last_beat_s = int((folder / "heartbeat").read_text().split()[1])
    assert "lost" in rules(lab.reap())
    lab.reap()
    lost, succeeded = usage_by(lab.ledger.database, ["outcome"])
    assert (lost["outcome"], lost["attempts"], succeeded["attempts"]) == ("lost", 1, 1)
    assert lost["wasted_hours"] == pytest.approx(4 * last_beat_s / 3600, abs=1e-6)


@pytest.mark.parametrize(("on", "attempts"), [("exit_code", 2), ("walltime", 1)])
def test_only_listed_reasons_are_retried_and_only_so_often(lab, on, attempts):
    [job] = lab.finish(lab.submit(f"{COUNT_RUN}exit 3", retry={"attempts": 2, "on": on}))
    assert (*ending(job), job.attempt.number, len(lab.payload_runs())) == ("failed", "exit_code", attempts, attempts)


def test_a_requeued_job_goes_on_as_a_new_attempt(lab, slurm):
    job_set = lab.submit(SLEEP_ONCE, rerunnable=True)
    processes(lab, job_set)
    batch_id = lab.job(job_set).batch_id
    slurm.run("scontrol", "requeue", batch_id)
    lab.poll_until(lambda: lab.job(job_set).attempt.number == 2)
    # Slurm would make it wait for two minutes. In the second of the requeue, its node would refuse it.
    slurm.run("scontrol", "update", f"JobId={batch_id}", "StartTime=now+3")
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number, job.batch_id, len(lab.payload_runs())) == ("succeeded", 2, batch_id, 2)


def test_a_job_whose_submit_command_never_answers_is_adopted(lab, slurm):
    lab.configure(submit_command=script(lab, "mute", 'sbatch "$@" >/dev/null; exit 124'))
    submits = len(slurm.calls("sbatch"))
    job_set = lab.submit("true", scheduler_args=LATER)
    assert lab.job(job_set).state == "submitting"
    assert rules(lab.reap()) == {"submitting"}
    assert in_queue(slurm, lab.job(job_set).batch_id)
    assert len(slurm.calls("sbatch")) == submits + 1


def test_a_submit_command_that_dies_is_tried_again_and_then_fails_the_job(lab):
    dies = script(lab, "dies", f"echo try >>{lab.root}/tries; kill -9 $PPID")
    lab.configure(submit_command=dies, reaper={"submitting_after": 1}, limits={"submit_attempts": 2})
    [job] = lab.finish(lab.submit(COUNT_RUN))
    assert ending(job) == ("failed", "never_started")
    assert (lab.root / "tries").read_text().split() == ["try", "try"]


def test_a_request_that_can_never_run_is_rescheduled_and_then_stuck(lab, slurm):
    lab.configure(reaper={"queued_after": 2, "on_stalled": "reschedule", "max_reschedules": 1})
    [job] = lab.finish(lab.submit("true", resources={"nodes": 2}))
    assert (*ending(job), job.attempt.number) == ("failed", "stuck", 2)
    assert "Partition" in job.detail
    assert not in_queue(slurm, job.batch_id)


def test_a_rescheduled_job_that_gets_no_slot_is_stuck(lab):
    job_set = lab.submit("true", scheduler_args=LATER)
    lab.configure(status="draining", reaper={"queued_after": 1, "on_stalled": "reschedule"})
    [job] = lab.finish(job_set)
    assert (*ending(job), job.attempt.number, job.batch_id) == ("failed", "stuck", 2, None)


@pytest.mark.parametrize(("shown", "expected"), [("COMPLETING", ("failed", "stuck")), ("RUNNING", ("succeeded", None))])
def test_a_batch_job_that_outlasts_its_script_is_removed(lab, slurm, shown, expected):
    lingers = script(lab, "lingers", r"sed -i 's/^exec \(.*\)/\1; sleep 300/' job.sh; " 'exec sbatch "$@"')
    replace_command(lab, slurm, "squeue", f'{slurm.bin_dir}/squeue "$@" | sed s/RUNNING/{shown}/')
    lab.configure(submit_command=lingers, reaper={"finishing_after": 2})
    [job] = lab.finish(lab.submit("true"))
    assert ending(job) == expected
    assert "stuck" in rules(lab.reap())
    assert not in_queue(slurm, job.batch_id)


def test_what_the_system_holds_is_stuck_but_what_the_user_paused_is_never_touched(lab, slurm):
    sets = [lab.submit("true", scheduler_args=LATER) for _ in range(2)] + [lab.submit(SLEEP)]
    by_system, by_user, suspended = sets
    slurm.run("scontrol", "hold", lab.job(by_system).batch_id)
    slurm.run("scontrol", "uhold", lab.job(by_user).batch_id)
    processes(lab, suspended)
    lab.control("suspend", lab.jobs(suspended))
    lab.configure(reaper={"queued_after": 1, "stalled_after": 2, "failed_after": 2})
    [job] = lab.finish(by_system)
    assert ending(job) == ("failed", "stuck")
    assert "held for" in job.detail
    lab.poll_for(3)
    gone = {job_set.owner.run_id: None for job_set in sets}
    lab.reap(gone)
    assert [finding.rule for finding in lab.reap(gone)] == ["paused", "paused"]
    assert [lab.job(job_set).state for job_set in sets[1:]] == ["held", "suspended"]
    assert all(in_queue(slurm, lab.job(job_set).batch_id) for job_set in sets[1:])


def test_orphans_are_cancelled_on_the_second_pass_and_their_logs_collected(lab, slurm):
    failed, deleted, going, succeeded = sets = [lab.submit(SLEEP) for _ in range(4)]
    lab.poll_until(lambda: len(lab.payload_runs()) == 4)
    states = {failed.owner.run_id: "failed", deleted.owner.run_id: None, succeeded.owner.run_id: "success"}
    assert lab.reap(states) == []
    assert rules(lab.reap(states)) == {"orphaned", "uncollected"}
    assert [in_queue(slurm, lab.job(job_set).batch_id) for job_set in sets] == [False, False, True, True]
    for job_set in (failed, deleted):
        assert ending(lab.job(job_set)) == ("cancelled", "orphaned")
        assert Path(lab.ledger.sets.get(job_set.id).result_url, "jobs/0/stdout").read_text() == "started\n"
    assert lab.job(going).state == "running"


def test_a_run_that_is_cleared_during_the_pass_keeps_its_job(lab):
    job_set = lab.submit("true", scheduler_args=LATER)
    answers = iter(["failed", "failed", "running"])
    for _ in range(2):
        assert lab.run(reap.reap(lab.engine, lambda runs: dict.fromkeys(runs, next(answers)))) == []
    assert lab.job(job_set).state == "queued"


def test_an_orphan_that_waits_for_a_slot_is_not_submitted_first(lab):
    job_set = lab.stage(COUNT_RUN)
    lab.ledger.sets.update(job_set.id, owner_misses=1)
    lab.reap({job_set.owner.run_id: None})
    assert (*ending(lab.job(job_set)), lab.job(job_set).attempt.submitted_at) == ("cancelled", "orphaned", None)


def test_a_duplicate_is_cancelled_and_a_job_that_only_looks_like_ours_is_not(lab, slurm):
    job_set = lab.submit(SLEEP)
    processes(lab, job_set)
    job, submit = lab.job(job_set), ["sbatch", "--parsable", *LATER]
    duplicate = slurm.run(*submit, lab.attempt_folder(job) / "job.sh").strip()
    alike = slurm.run(*submit, "--job-name=test-abcdefghij", "--wrap=true").strip()
    [finding] = lab.reap()
    assert (finding.rule, finding.subject) == ("stray", job_set.id)
    assert [in_queue(slurm, batch_id) for batch_id in (job.batch_id, duplicate, alike)] == [True, False, True]
    assert f"batch job {duplicate}" in lab.timeline(job)
    slurm.run("scancel", alike)


def test_a_duplicate_that_starts_first_becomes_the_job(lab, slurm):
    job_set = lab.submit(COUNT_RUN, scheduler_args=LATER)
    original = lab.job(job_set)
    duplicate = slurm.run("sbatch", "--parsable", "--begin=now", lab.attempt_folder(original) / "job.sh").strip()
    [job] = lab.finish(job_set)
    assert (job.state, job.batch_id, len(lab.payload_runs())) == ("succeeded", duplicate, 1)
    assert not in_queue(slurm, original.batch_id)


def test_a_kill_that_does_nothing_leaves_the_job_live_and_is_reported(lab, slurm, monkeypatch):
    for module in (requests, reap):
        monkeypatch.setattr(module, "RESEND_CANCEL_AFTER_S", 0.5)
    replace_command(lab, slurm, "scancel", "exit 0")
    job_set = lab.submit(SLEEP)
    processes(lab, job_set)
    gone = {job_set.owner.run_id: "failed"}
    lab.reap(gone)
    assert "survivor" in rules(lab.reap(gone) + lab.reap(gone))
    assert lab.job(job_set).state == "running"
    assert lab.ledger.sets.get(job_set.id).collected_at is None
    lab.configure(bin_dir=str(slurm.bin_dir))
    assert ending(*lab.finish(job_set)) == ("cancelled", "orphaned")


def test_ended_sets_are_collected_and_removed_once_as_keep_says(lab):
    good, bad, vanished, unmarked = sets = [lab.submit(f"echo out; exit {code}") for code in (0, 1, 1, 1)]
    for job_set in sets:
        lab.finish(job_set)
    assert lab.reap() == []
    ended = {job_set.owner.run_id: "success" for job_set in sets}
    assert sorted(finding.rule for finding in lab.reap(ended)) == ["expired", *["uncollected"] * 4]
    assert [lab.directory(job_set).exists() for job_set in (good, bad)] == [False, True]
    assert Path(lab.ledger.sets.get(good.id).result_url, "jobs/0/stdout").read_text() == "out\n"

    lab.directory(vanished).rename(lab.root / "elsewhere")
    (lab.directory(unmarked) / ".airflow-hpc").unlink()
    lab.configure(keep={"failed": 0})
    found = {finding.subject: finding.rule for finding in lab.reap(ended)}
    assert found == {bad.id: "expired", vanished.id: "expired", unmarked.id: "trouble"}
    assert (lab.directory(bad).exists(), (lab.directory(unmarked) / "wrapper.sh").exists()) == (False, True)
    assert lab.reap(ended) == []


def test_a_set_that_cannot_be_collected_is_kept_and_holds_up_no_other(lab, monkeypatch):
    sets = [lab.submit("true") for _ in range(2)]
    for job_set in sets:
        lab.finish(job_set)
    broken, collect = min(job_set.id for job_set in sets), reap.collect
    monkeypatch.setattr(reap, "collect", lambda engine, set_id: 1 / 0 if set_id == broken else collect(engine, set_id))
    assert "trouble" in rules(lab.reap({job_set.owner.run_id: None for job_set in sets}))
    assert all(lab.directory(job_set).exists() == (job_set.id == broken) for job_set in sets)


def test_another_installations_job_is_never_touched(lab, slurm):
    lab.configure(reaper={"queued_after": 0.1})
    theirs = lab.submit("true", scheduler_args=LATER, owner=lab.owner(installation="theirs"))
    lab.finish(lab.submit("true", scheduler_args=LATER))
    for _ in range(3):
        assert theirs.id not in str(lab.reap({theirs.owner.run_id: None}))
    assert lab.job(theirs).state == "queued"
    assert in_queue(slurm, lab.job(theirs).batch_id)


def test_failed_observations_move_no_job_and_age_none(lab, slurm):
    job_set = lab.submit("true", scheduler_args=LATER)
    replace_command(lab, slurm, "squeue", "echo 'slurm_load_jobs error: Socket timed out' >&2; exit 1")
    lab.configure(reaper={"queued_after": 2})
    before = lab.job(job_set)
    lab.poll_for(3)
    for _ in range(2):
        [finding] = lab.reap({job_set.owner.run_id: None})
        assert (finding.rule, "Socket timed out" in finding.action) == ("unreachable", True)
    assert lab.job(job_set) == before
    lab.configure(bin_dir=str(slurm.bin_dir))
    lab.poll_until(lambda: not lab.ledger.leases.state("test").error)
    assert (lab.job(job_set).state, lab.job(job_set).request) == ("queued", None)


def test_a_cluster_that_hangs_holds_up_no_other(lab):
    lab.configure("a-hanging", scheduler="local")
    sets = [lab.submit("true", cluster=name) for name in ("a-hanging", "test")]
    lab.finish(sets[1])
    # It hangs until the other's directory has gone, so a reaper that took them in turn would never get there.
    hang = f'while [ -e "{lab.directory(sets[1])}" ]; do sleep 0.1; done; exit 1'
    lab.configure("a-hanging", setup=hang, command_timeout=60)
    found = {(f.cluster, f.rule): f.action for f in lab.reap({job_set.owner.run_id: "success" for job_set in sets})}
    assert set(found) == {("a-hanging", "unreachable"), ("test", "uncollected"), ("test", "expired")}
    assert "silent" not in found["a-hanging", "unreachable"]


def test_a_dry_run_lists_the_actions_and_changes_nothing_at_all(lab, slurm):
    uncollected, expired = lab.submit("true"), lab.submit("true")
    orphan, stuck = (lab.submit("true", scheduler_args=LATER) for _ in range(2))
    lab.finish(uncollected)
    lab.finish(expired)
    lab.collect(expired)
    lab.ledger.sets.update(orphan.id, owner_misses=1)
    duplicate = slurm.run("sbatch", "--parsable", lab.attempt_folder(lab.job(stuck)) / "job.sh").strip()
    lab.configure(reaper={"queued_after": 0.01})
    wait_until(lambda: in_queue(slurm, duplicate))

    def everything():
        with lab.ledger.database.reading() as connection:
            dump = list(connection.connection.iterdump())
        files = {
            p: p.stat().st_mtime_ns for folder in (lab.work_root, lab.root / "hpc-results") for p in folder.rglob("*")
        }
        return dump, files, [call for call in slurm.calls() if not call.startswith(("squeue", "sacct"))]

    before = everything()
    findings = lab.reap({orphan.owner.run_id: None, uncollected.owner.run_id: "success"}, dry_run=True)
    assert rules(findings) == {"uncollected", "expired", "orphaned", "stuck", "stray"}
    assert everything() == before
    slurm.run("scancel", duplicate)


def test_the_job_of_a_task_that_waits_for_it_goes_when_that_task_has_ended_although_its_run_goes_on(lab):
    waiting, submitting = (lab.submit("sleep 100", owner=lab.owner(waits=waits)) for waits in (True, False))
    for _ in range(2):
        lab.reap({"submit": "up_for_retry"})
    assert not lab.job(waiting).state.is_final
    for _ in range(2):
        lab.reap({"submit": "failed"})
    assert (lab.job(waiting).reason, lab.job(submitting).state.is_final) == ("orphaned", False)
