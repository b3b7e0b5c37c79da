"""What goes wrong at real sites. Faults of the login itself are tested with the transports."""

import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.backends.shell.layout import MARKER
from airflow_hpc.engine.results.cleanup import clean_up
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.rules import requests
from tests.support.fake_pbs import FakePbs
from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until

UNTIL_TOLD = COUNT_RUN + 'until [ -e "$RUNS.go" ]; do sleep 0.1; done\n'


@pytest.fixture
def pbs(lab, tmp_path):
    with FakePbs(tmp_path / "pbs", "pbspro") as server:
        lab.configure(scheduler="pbspro", bin_dir=str(server.bin_dir))
        yield server


def shim(lab, name, body):
    """Replaces one of the cluster's commands. In `body`, `real` runs the one that was there before any shim."""
    folder = lab.root / "shims"
    if not folder.exists():
        (folder / "real").mkdir(parents=True)
        for command in Path(lab.clusters["test"]["bin_dir"]).iterdir():
            (folder / command.name).symlink_to(command)
            (folder / "real" / command.name).symlink_to(command)
        lab.configure(bin_dir=str(folder))
    draft = folder / "draft"
    draft.write_text(f'#!/bin/sh\nreal() {{ {shlex.quote(f"{folder}/real/{name}")} "$@"; }}\n{body}\n')
    draft.chmod(0o755)
    draft.replace(folder / name)


def mend(lab, name):
    shim(lab, name, 'real "$@"')


def running(lab, command=UNTIL_TOLD, **keys):
    job_set = lab.submit(command, **keys)
    lab.wait_for(job_set, "running")
    lab.poll_until(lambda: len(lab.payload_runs()) >= job_set.size)
    return job_set


def let_end(lab, job_set):
    Path(f"{lab.runs_file}.go").touch()
    return lab.finish(job_set)


def poll(lab, times):
    for _ in range(times):
        lab.poll_until(lab.poll)


def calls(pbs, command):
    return [call for call in pbs.calls() if call.split()[0] == command]


def test_a_status_query_fails_or_leaves_out_a_running_job(lab, pbs):
    job_set = running(lab)
    timeline = lab.timeline(lab.job(job_set))
    shim(lab, "qstat", "echo 'qstat: cannot do that' >&2; exit 1")
    poll(lab, 4)
    assert "cannot do that" in lab.ledger.leases.states()["test"].error
    shim(lab, "qstat", "exit 0")
    heartbeat, beats = lab.attempt_folder(lab.job(job_set)) / "heartbeat", {""}
    for _ in range(4):
        # A heart that gets no CPU for two seconds is rightly taken for dead, so the polls follow the beats.
        beats.add(wait_until(lambda: heartbeat.exists() and (beat := heartbeat.read_text()) not in beats and beat))
        poll(lab, 3)
    assert lab.timeline(lab.job(job_set)) == timeline
    mend(lab, "qstat")
    assert let_end(lab, job_set)[0].state == "succeeded"


def test_a_job_is_lost_only_after_several_clean_polls_and_a_still_heartbeat(lab, pbs):
    pbs.history = False
    job_set = running(lab)
    subprocess.run([pbs.bin_dir / "qdel", "-W", "force", lab.job(job_set).batch_id], check=True)
    lab.poll_until(lambda: lab.job(job_set).attempt.missing_polls)
    assert lab.job(job_set).state == "running"
    [job] = lab.finish(job_set)
    assert (job.state, job.reason) == ("failed", "lost")


def test_the_site_keeps_no_job_history(lab, pbs):
    pbs.history = False
    jobs = lab.finish(lab.submit("exit $CODE", sweep={"CODE": [0, 3]}))
    assert [(job.state, job.exit_code) for job in jobs] == [("succeeded", 0), ("failed", 3)]


def test_the_site_has_no_sacct(slurm_lab):
    job_set = running(slurm_lab, UNTIL_TOLD + "exit $CODE", sweep={"CODE": [0, 3]})
    shim(slurm_lab, "sacct", "echo 'sh: sacct: not found' >&2; exit 127")
    shim(slurm_lab, "squeue", 'real "$@" | grep -v -e COMPLETED -e FAILED; true')
    assert [(job.state, job.exit_code) for job in let_end(slurm_lab, job_set)] == [("succeeded", 0), ("failed", 3)]


def test_ended_with_no_exit_status(lab, pbs):
    job_set = lab.submit(COUNT_RUN, resources={"queue": "stopped"})
    [job] = lab.wait_for(job_set, "queued")
    subprocess.run([pbs.bin_dir / "qdel", job.batch_id], check=True)
    [job] = lab.finish(job_set)
    assert (job.state, job.exit_code, lab.collect(job_set).state) == ("cancelled", None, "cancelled")


def test_out_of_memory_but_the_script_exits_0(slurm_lab):
    # This Slurm counts no memory, so its word is put in.
    shim(slurm_lab, "squeue", "real \"$@\" | sed 's/|COMPLETED|/|OUT_OF_MEMORY|/'")
    [job] = slurm_lab.result("true").jobs
    assert (job.state, job.reason, job.exit_code) == ("failed", "out_of_memory", 0)


def test_the_history_of_an_earlier_job_with_the_same_id_hides_no_failure(slurm_lab):
    shim(slurm_lab, "squeue", "real \"$@\" | sed 's/|COMPLETED|/|OUT_OF_MEMORY|/'")
    record = "$id|COMPLETED|0:0|debug||n1|1|1|2|00:00:01|00:00:00|||$id|theirs"
    shim(slurm_lab, "sacct", f'for word; do id=${{word#--jobs=}}; done; echo "{record}"')
    [job] = slurm_lab.finish(slurm_lab.submit("true"))
    assert (job.state, job.reason) == ("failed", "out_of_memory")


def test_preempted_then_requeued(slurm_lab, slurm):
    lab = slurm_lab
    job_set = running(lab, "trap 'exit 0' TERM\n" + UNTIL_TOLD, rerunnable=True)
    first = lab.job(job_set)
    slurm.run("scontrol", "requeue", first.batch_id)
    [job] = lab.wait_for(job_set, "queued", "succeeded", "failed", "cancelled")
    assert (job.state, job.attempt.number, job.batch_id) == ("queued", 2, first.batch_id)
    assert (lab.attempt_folder(first) / "exit").exists()
    lab.poll_for(2)  # Slurm refuses to start a job in the second in which it revoked its credential.
    slurm.run("scontrol", "update", f"JobId={job.batch_id}", "StartTime=now")
    [job] = let_end(lab, job_set)
    assert (job.state, job.attempt.number, len(lab.payload_runs())) == ("succeeded", 2, 2)


def test_the_id_now_belongs_to_someone_elses_job(lab, pbs):
    job_set = lab.submit(COUNT_RUN, resources={"queue": "stopped"})
    [job] = lab.wait_for(job_set, "queued")
    pbs.recycle(job.batch_id, "theirs")
    assert lab.finish(job_set)[0].reason == "lost"
    other = lab.submit(COUNT_RUN, resources={"queue": "stopped"})
    [job] = lab.wait_for(other, "queued")
    pbs.recycle(job.batch_id, "theirs")
    lab.control("cancel", [job])
    assert (lab.job(other).state, calls(pbs, "qdel")) == ("cancelled", [])


@pytest.mark.parametrize("banner", ["Balance: 4711 hours\n2024\n", "99.other\n"])
def test_the_submit_command_prints_a_banner_with_digits_in_it(lab, pbs, banner):
    shim(lab, "qsub", f"printf '{banner}'; real \"$@\"")
    [job] = lab.wait_for(lab.submit(COUNT_RUN, resources={"queue": "stopped"}), "queued")
    assert (job.batch_id, len(calls(pbs, "qsub"))) == ("1.vm", 1)


@pytest.mark.parametrize("ending", ["echo 'qsub: Request timed out' >&2; exit 1", "sleep 10"], ids=["says so", "hangs"])
def test_the_submit_command_times_out_but_queued_the_job(lab, pbs, ending):
    job_set = lab.stage(COUNT_RUN, scheduler_args=["-h"])
    shim(lab, "qsub", f'real "$@" >/dev/null; {ending}')
    lab.configure(command_timeout=5 if "sleep" in ending else None)
    lab.poll_until(lambda: calls(pbs, "qsub"))
    lab.configure(command_timeout=None)
    [job] = lab.wait_for(job_set, "held")
    subprocess.run([pbs.bin_dir / "qrls", job.batch_id], check=True)
    assert lab.finish(job_set)[0].state == "succeeded"
    assert (len(calls(pbs, "qsub")), len(lab.payload_runs())) == (1, 1)


@pytest.mark.parametrize(
    ("words", "code"), [("would exceed queue generic's per-user limit", 38), ("Queue is not enabled", 173)]
)
def test_the_queue_limit_is_reached_or_the_queue_is_closed_for_now(lab, pbs, words, code):
    lab.configure(limits={"submit_attempts": 1})
    lab.wait_for(lab.submit("true", resources={"queue": "stopped"}), "queued")
    shim(lab, "qsub", f'echo "qsub: {words}" >&2; exit {code}')
    job_set = lab.submit(COUNT_RUN)
    lab.poll_until(lambda: words in lab.timeline(lab.job(job_set)))
    assert lab.job(job_set).state == "waiting"
    mend(lab, "qsub")
    [job] = lab.finish(job_set)
    assert (job.state, job.attempt.number, len(lab.payload_runs())) == ("succeeded", 1, 1)


def test_a_bad_request_fails_at_once_with_the_schedulers_words(slurm_lab, slurm):
    before = len(slurm.calls("sbatch"))
    [job] = slurm_lab.result("true", resources={"queue": "nowhere"}).jobs
    assert (job.reason, len(slurm.calls("sbatch")) - before) == ("rejected", 1)
    assert "invalid partition" in job.problems[0].lower()


def test_the_run_id_has_a_colon_or_slash_and_the_site_allows_15_characters(lab, pbs):
    owner = lab.owner(run_id="../manual__2025-01-01T00:00:00+00:00/é")
    run = lab.result('printf %s "$PBS_JOBNAME"', name="3d.very-long_experiment", owner=owner)
    name = Path(run.jobs[0].stdout).read_text()
    assert re.fullmatch(r"[A-Za-z][\w-]{0,14}", name)
    assert name.endswith(lab.job(lab.sets[0]).token)
    assert (run.run_id, Path(run.url).parents[2]) == (owner.run_id, lab.root / "hpc-results")


def test_a_record_has_odd_bytes_or_an_unknown_state_letter(lab, pbs):
    odd = r"/^Job Id: 1\./,/^$/{s/job_state = ./job_state = Z/; s/queue = .*/comment = \xff\x00\xfe/}"
    shim(lab, "qstat", f"real -x \"$@\" | LC_ALL=C sed '{odd}'")
    job_set = lab.submit("true", repeat=2)
    lab.poll_until(lambda: [job.state for job in lab.jobs(job_set)] == ["finishing", "succeeded"])
    poll(lab, 3)
    assert lab.jobs(job_set)[0].state == "finishing"
    mend(lab, "qstat")
    assert lab.finish(job_set)[0].state == "succeeded"


POLLER = """
import asyncio
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.run import run_cycle

async def main():
    async with Engine("another process") as engine:
        while True:
            if await run_cycle(engine, "test"):
                print(flush=True)
            await asyncio.sleep(0.05)

asyncio.run(main())
"""


def test_a_site_forbids_frequent_polling_or_listing_all_jobs(lab, pbs):
    lab.configure(poll_interval=1)
    lab.wait_for(lab.submit("true", repeat=3, resources={"queue": "stopped"}), "queued")
    times = lab.root / "times"
    shim(lab, "qstat", f'date +%s.%N >>{times}; real "$@"')
    with subprocess.Popen([sys.executable, "-c", POLLER], env=lab.env, stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout.readline()
            began, before = time.time(), len(times.read_text().split())
            lab.poll_until(lambda: len(times.read_text().split()) >= before + 4)
        finally:
            other.kill()
    # Four queries have three whole intervals between their cycles, of which one may have begun already.
    assert time.time() - began >= 2
    assert {tuple(word for word in call.split()[1:] if word[0] != "-") for call in calls(pbs, "qstat")} == {
        ("1.vm", "2.vm", "3.vm")
    }


def test_outputs_show_up_late_on_a_network_file_system(lab, pbs, monkeypatch):
    job_set = lab.submit("true", outputs=["late", "never"])
    [job] = lab.finish(job_set)
    list_files = ShellBackend.list_files

    async def then_it_shows(*arguments):
        listings = await list_files(*arguments)
        (lab.attempt_folder(job) / "work" / "late").touch()
        return listings

    monkeypatch.setattr(ShellBackend, "list_files", then_it_shows)
    [result] = lab.collect(job_set).jobs
    assert (list(result.outputs), result.problems) == (["late"], ["the output 'never' is missing"])


def test_a_declared_output_is_missing(lab):
    [job] = lab.result("echo said; touch b", outputs=["a", "b"]).jobs
    assert (job.state, job.reason, job.problems) == ("failed", "invalid_result", ["the output 'a' is missing"])
    assert (list(job.outputs), Path(job.stdout).read_text()) == (["b"], "said\n")


def test_an_output_is_a_symbolic_link(lab):
    outside = lab.write("outside/data", "private")
    command = "echo real >a; mkdir d; ln -s a in; ln -s ../a d/in; "
    command += 'ln -s "$OUT/data" out; ln -s "$OUT" dir; ln -s "$OUT" d/dir'
    outputs = ["in", "d", *({"path": path, "optional": True} for path in ("out", "dir", "dir/*"))]
    [job] = lab.result(command, env={"OUT": str(outside.parent)}, outputs=outputs).jobs
    lab.clean_up(lab.sets[0])
    assert {name: Path(path).read_text() for name, path in job.outputs.items()} == {"in": "real\n", "d/in": "real\n"}
    assert {problem.split("'")[1] for problem in job.problems} == {"out", "dir", "dir/data", "d/dir"}
    assert (lab.directory(lab.sets[0]).exists(), outside.read_text()) == (False, "private")


def test_cleanup_races_a_copy(lab, monkeypatch):
    job_set = lab.submit("echo 1 >a", outputs=["a"])
    lab.finish(job_set)
    download, cleanups = ShellBackend.download, []

    async def after_a_cleanup(*arguments):
        if not cleanups:
            cleanups.append(True)
            await clean_up(lab.engine, job_set.id)
        return await download(*arguments)

    monkeypatch.setattr(ShellBackend, "download", after_a_cleanup)
    [job] = lab.collect(job_set).jobs
    assert (job.state, Path(job.outputs["a"]).read_text(), lab.directory(job_set).exists()) == (
        "succeeded",
        "1\n",
        False,
    )


def test_cleanup_points_at_a_folder_that_is_not_ours(lab, caplog):
    job_set = lab.submit("touch a")
    [job] = lab.finish(job_set)
    (lab.directory(job_set) / MARKER).write_text("1 another\n")
    lab.clean_up(job_set)
    assert "left alone" in caplog.text
    assert (lab.attempt_folder(job) / "work" / "a").exists()


def test_cleanup_ends_a_live_job_and_collects_it_first(lab):
    lab.configure(keep={"failed": 0})
    job_set = running(lab, "echo begun\n" + UNTIL_TOLD)
    lab.clean_up(job_set)
    [job] = lab.collect(job_set).jobs
    assert (job.state, Path(job.stdout).read_text(), lab.directory(job_set).exists()) == ("cancelled", "begun\n", False)


def test_a_request_can_never_be_scheduled(lab, pbs):
    lab.configure(reaper={"queued_after": 1})
    [job] = lab.result(COUNT_RUN, resources={"queue": "stopped"}).jobs
    assert (job.state, job.reason, len(calls(pbs, "qdel"))) == ("failed", "stuck", 1)
    assert "Not Running: Queue not started." in job.problems[0]


def test_a_cancel_is_accepted_and_the_job_survives(lab, pbs, monkeypatch):
    monkeypatch.setattr(requests, "RESEND_CANCEL_AFTER_S", 0.2)
    job_set = running(lab)
    shim(lab, "qdel", "exit 0")
    with pytest.raises(HpcError, match=lab.job(job_set).id):
        lab.control("cancel", lab.jobs(job_set), timeout=1)
    lab.poll_until(lambda: "survived" in lab.timeline(lab.job(job_set)))
    assert lab.job(job_set).state == "running"
    mend(lab, "qdel")
    assert lab.finish(job_set)[0].state == "cancelled"
    assert "force" in calls(pbs, "qdel")[0]


def test_a_job_that_was_renamed_is_still_followed_and_cancelled(lab, pbs):
    job_set = running(lab)
    pbs.rename(lab.job(job_set).batch_id, "renamed")
    lab.control("cancel", lab.jobs(job_set))
    assert (lab.job(job_set).state, len(calls(pbs, "qdel"))) == ("cancelled", 1)


def test_a_limit_that_refuses_a_user_who_has_no_job_fails_soon(lab, pbs):
    shim(lab, "qsub", 'echo "qsub: would exceed queue generic\'s per-user limit" >&2; exit 38')
    [job] = lab.result("true").jobs
    assert (job.reason, "per-user limit" in job.problems[0]) == ("rejected", True)
