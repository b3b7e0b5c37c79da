import os
import shutil
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from airflow_hpc.engine.batches import offer_script
from airflow_hpc.model.evidence import Interruption, Reply
from airflow_hpc.model.job import Job
from airflow_hpc.remote import layout, markers
from tests.support.waiting import wait_until

UNTIL_TOLD = "echo $$ >../pid; until [ -e ../go ]; do sleep 0.05; done\n"


class Attempt:
    """A set's directory with one attempt, whose wrapper the test starts as a scheduler would."""

    def __init__(self, root, shell):
        self.root, self.shell, self.folder, self.wrappers = root, shell, root / "attempts" / "token", []

    def prepare(self, script, policed=False, walltime=None, modules=()):
        (self.folder / "work").mkdir(parents=True)
        (self.root / "scripts").mkdir()
        texts = {
            "wrapper.sh": layout.wrapper_text(),
            "settings": layout.settings_text("$BATCH_ID", None, 1, policed=policed, login=False, lanes=1),
            "start": layout.start_text(False, [], modules, {}),
            "scripts/own": script,
            "scripts/0.sh": layout.launch_text(script, "scripts/own", None),
            "attempts/token/point": layout.point_text(Job("j", "s", 0, "c", walltime_limit_s=walltime)),
        }
        for name, text in texts.items():
            (self.root / name).write_text(text)

    def offer(self, *tokens):
        jobs = [Job(token, "s", 0, "c", token=token) for token in tokens]
        subprocess.run(["sh", "-c", offer_script(str(self.root), jobs)], check=True)

    def stop_the_clock(self):
        """No second passes for the wrapper, and no job is short."""
        (self.root / "sleep").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 600\n")
        (self.root / "sleep").chmod(0o755)
        with (self.root / "settings").open("a") as settings:
            settings.write('PATH="$hpc_root:$PATH" hpc_short=0\n')

    def start(self, batch_id="1", mode="job"):
        command = [*self.shell, self.root / "wrapper.sh", mode, "token"]
        # Under nohup, HUP would be ignored, and a shell cannot trap what it was started ignoring.
        command = ["env", "--default-signal", f"BATCH_ID={batch_id}", *command]
        self.wrappers.append(subprocess.Popen(command, start_new_session=True))
        return self.wrappers[-1]

    def payload(self):
        pid = self.folder / "pid"
        return psutil.Process(int(wait_until(lambda: pid.exists() and pid.read_text())))

    def markers(self, token="token", command=None):
        command = command or markers.read_command({str(self.root): [token]}, {})
        return markers.read_findings(Reply(0, subprocess.check_output(["sh", "-c", command]))).markers.get(token)

    def ending(self, token="token"):
        marker = self.markers(token).exit
        return marker.code, marker.interruption


@pytest.fixture(params=["dash", "bash --posix"])
def attempt(request, tmp_path):
    attempt = Attempt(tmp_path / "work root" / "set", request.param.split())
    yield attempt
    for wrapper in attempt.wrappers:
        with suppress(ProcessLookupError):
            os.killpg(wrapper.pid, signal.SIGKILL)
        wrapper.wait()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_keeps_the_logs_and_the_exit_code(attempt):
    attempt.prepare("echo out; echo err >&2; exit 3")
    assert attempt.start("17").wait(60) == 3
    assert [(attempt.folder / name).read_text() for name in ("stdout", "stderr")] == ["out\n", "err\n"]
    assert (attempt.markers().claim.batch_id, attempt.ending()) == ("17", (3, Interruption.NONE))


def test_of_copies_that_start_together_one_runs(attempt):
    attempt.prepare("echo ran >>../runs")
    copies = [attempt.start(str(number)) for number in range(1, 9)]
    winners = [str(number) for number, copy in enumerate(copies, 1) if copy.wait(60) == 0]
    assert winners == [attempt.markers().claim.batch_id]
    assert (attempt.folder / "runs").read_text() == "ran\n"


def test_a_late_copy_touches_nothing(attempt):
    def files():
        return {
            path: (path.read_bytes(), path.stat().st_mtime_ns) for path in attempt.root.rglob("*") if path.is_file()
        }

    attempt.prepare("echo $BATCH_ID")
    attempt.start("1").wait(60)
    before = files()
    assert attempt.start("2").wait(60) == 75
    assert files() == before


def test_an_attempt_that_we_gave_up_never_starts(attempt):
    attempt.prepare("true")
    assert attempt.markers(command=markers.void_command({str(attempt.root): ["token"]})).claim.void
    assert attempt.start().wait(60) == 75
    assert not (attempt.folder / "stdout").exists()


@pytest.mark.parametrize(
    ("sent", "received", "cause"),
    [("TERM", "TERM", "signal"), ("HUP", "HUP", "signal"), ("USR1", "USR1", "none"), ("USR2", "USR2", "none")],
)
def test_a_signal_reaches_the_scripts_own_trap(attempt, sent, received, cause):
    attempt.prepare(f"trap 'sleep 0.1; echo caught; exit 7' {received}\n{UNTIL_TOLD}")
    wrapper = attempt.start()
    attempt.payload()
    wrapper.send_signal(signal.Signals[f"SIG{sent}"])
    assert wrapper.wait(60) == 7
    assert ((attempt.folder / "stdout").read_text(), attempt.ending()) == ("caught\n", (7, cause))


@pytest.mark.parametrize(("mode", "token"), [("job", "token"), ("worker", "point")])
@pytest.mark.parametrize("code", [0, 143])
def test_an_ending_just_before_our_own_signal_is_put_down_to_it(attempt, mode, token, code):
    attempt.prepare(f"exit {code}")
    attempt.offer("point")
    attempt.stop_the_clock()
    wrapper = attempt.start(mode=mode)
    wait_until((attempt.folder.with_name(token) / "exit").exists)
    assert attempt.markers(token).exit is None
    os.killpg(wrapper.pid, signal.SIGTERM)
    wait_until(lambda: attempt.markers(token).exit)
    assert attempt.ending(token) == (code, Interruption.SIGNAL)


def test_a_packed_ending_does_not_wait_for_the_next_job_and_outlasts_a_later_signal(attempt):
    attempt.prepare('[ "$HPC_JOB_ID" = short ] || sleep 600')
    attempt.offer("short", "long")
    wrapper = attempt.start(mode="worker")
    wait_until(lambda: (found := attempt.markers("short")) and found.exit)
    os.killpg(wrapper.pid, signal.SIGTERM)
    wrapper.wait(60)
    assert (attempt.ending("short"), attempt.ending("long")) == ((0, "none"), (143, "signal"))


def test_a_warning_signal_leaves_the_exit_code_alone(attempt):
    attempt.prepare(f"trap 'sleep 1; touch ../go' USR1\n{UNTIL_TOLD}exit 127")
    wrapper = attempt.start()
    attempt.payload()
    wrapper.send_signal(signal.SIGUSR1)
    wrapper.wait(60)
    assert attempt.ending() == (127, Interruption.NONE)


def test_a_requeue_is_a_new_attempt_in_an_empty_folder(attempt):
    attempt.prepare("[ ! -e mark ] && touch mark && pwd")
    assert [attempt.start("1").wait(60) for _ in range(3)] == [0, 0, 0]
    tokens = ["token", "tokenr", "tokenrr"]
    assert [attempt.markers(token).restarted for token in tokens] == [True, True, False]
    for token in tokens:
        assert (attempt.folder.with_name(token) / "stdout").read_text().endswith(f"/{token}/work\n")


def test_the_payload_ends_with_a_killed_wrapper(attempt):
    attempt.prepare(UNTIL_TOLD)
    wrapper, payload = attempt.start(), attempt.payload()
    wait_until(lambda: attempt.markers().heartbeat)
    wrapper.kill()
    wrapper.wait()
    wait_until(lambda: has_ended(payload))
    assert attempt.markers().exit is None


def test_the_heartbeat_counts_time_and_output(attempt):
    attempt.prepare(f"printf 123; printf 45 >&2\n{UNTIL_TOLD}")
    attempt.start()
    attempt.payload()
    beat = wait_until(
        lambda: (beat := attempt.markers().heartbeat) and beat.count >= 2 and beat.output_bytes == 5 and beat
    )
    assert beat.elapsed_s == beat.count


def test_without_a_scheduler_it_keeps_the_walltime(attempt):
    attempt.prepare("sleep 300; true", policed=True, walltime=1)
    attempt.start().wait(60)
    assert attempt.ending() == (143, Interruption.WALLTIME)


def test_a_module_that_does_not_load_keeps_the_script_from_running(attempt):
    attempt.prepare("touch ../ran", modules=["no-such-module"])
    attempt.start().wait(60)
    assert attempt.ending() == (1, Interruption.SETUP)
    assert not (attempt.folder / "ran").exists()


@pytest.mark.parametrize("killed", [False, True])
def test_a_local_job_leaves_no_process_behind(lab, killed):
    job_set = lab.submit(f'(sleep 300 & echo $! $PPID >"$RUNS")\n{UNTIL_TOLD}')
    straggler, wrapper = (psutil.Process(int(pid)) for pid in lab.poll_until(lab.payload_runs))
    if killed:
        wrapper.kill()
    else:
        (lab.attempt_folder(lab.job(job_set)) / "go").touch()
    [job] = lab.finish(job_set)
    assert (job.state, job.reason) == (("failed", "lost") if killed else ("succeeded", None))
    assert has_ended(straggler)
