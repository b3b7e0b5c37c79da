import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from airflow_hpc.backends.shell import layout, markers
from airflow_hpc.backends.shell.boards import post_commands
from airflow_hpc.backends.shell.interpreters import start_of
from airflow_hpc.backends.shell.submitting import offer_script
from airflow_hpc.model import attempt as records
from airflow_hpc.model.board import Board, Queue
from airflow_hpc.model.evidence import Interruption, Reply
from airflow_hpc.model.job import Job
from airflow_hpc.model.launch import Launch
from airflow_hpc.model.shape import Shape
from tests.support.programs import require_root
from tests.support.waiting import wait_until

UNTIL_TOLD = "echo $$ >../pid; until [ -e ../go ]; do sleep 0.05; done\n"


class Attempt:
    """A set's directory with one attempt, whose wrapper the test starts as a scheduler would."""

    def __init__(self, root, shell):
        self.root, self.shell, self.folder, self.wrappers = root, shell, root / "attempts" / "token", []

    def prepare(self, script, enforces=False, walltime=None, modules=(), launch=None, **settings):
        (self.folder / "work").mkdir(parents=True)
        start = start_of(script, "scripts/0/own", None)
        texts = {
            **layout.program_texts(for_workers=True),
            **start.texts,
            "settings": layout.WrapperSettings("$BATCH_ID", heartbeat=1, enforces=enforces, **settings).text(),
            "start": layout.start_text(False, {}),
            "environment": layout.environment_text(modules, {}, []),
            "scripts/0.sh": layout.launch_text(launch or Launch(), "job.sh", None, start.command),
            "attempts/token/point": layout.point_text(
                Job("j", "s", 0, "c", attempt=records.Attempt(walltime_limit_s=walltime))
            )
            + layout.room_text(Shape()),
        }
        for name, text in texts.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def offer(self, *tokens):
        jobs = [Job(token, "s", 0, "c", attempt=records.Attempt(token=token)) for token in tokens]
        board = Board([str(self.root)], [Queue("s", str(self.root), 0, Shape(), jobs)], 0, 600)
        for command in (offer_script(str(self.root), jobs), *post_commands(board).values()):
            subprocess.run(["sh", "-c", command], check=True)

    def stop_the_clock(self, short_s=0):
        """No second passes for the wrapper until `start_the_clock`. By default no job is short."""
        sleep, is_stopped = shutil.which("sleep"), '[ "$1" = 1 ] && [ ! -e "$0.over" ]'
        (self.root / "sleep").write_text(f'#!/bin/sh\nwhile {is_stopped}; do {sleep} 0.1; done\nexec {sleep} "$@"\n')
        (self.root / "sleep").chmod(0o755)
        with (self.root / "settings").open("a") as settings:
            settings.write(f'PATH="$hpc_root:$PATH" hpc_short={short_s}\n')

    def start_the_clock(self):
        (self.root / "sleep.over").touch()

    def start(self, batch_id="1", mode="job"):
        command = [*self.shell, self.root / "wrapper.sh", mode, "token"]
        # A lane kills what has its token and batch id, on the whole machine.
        batch_id = f"{os.getpid():08}{id(self)}" if mode == "worker" else batch_id
        # Under nohup, HUP would be ignored, and a shell cannot trap what it was started ignoring.
        command = ["env", "--default-signal", f"BATCH_ID={batch_id}", *command]
        self.wrappers.append(subprocess.Popen(command, start_new_session=True))
        return self.wrappers[-1]

    def payload(self):
        pid = self.folder / "pid"
        return psutil.Process(int(wait_until(lambda: pid.exists() and pid.read_text())))

    def watched_payload(self):
        """The script may run before the wrapper has noted its id. The watcher starts after that."""
        payload = self.payload()
        wait_until(lambda: len(payload.parent().children()) == 2)
        return payload

    def markers(self, token="token", command=None):
        command = command or markers.read_command({str(self.root): [token]}, {})
        return markers.read_markers(Reply(0, subprocess.check_output(["sh", "-c", command]))).markers.get(token)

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


def test_a_log_that_the_script_writes_to_directly_shows_while_it_runs_and_leaves_no_process(attempt):
    script, stdout = f"echo early; {UNTIL_TOLD}mv log moved; echo late", attempt.folder / "stdout"
    attempt.prepare(script, launch=Launch(stdout="log"), compresses=True)
    wrapper = attempt.start()
    wait_until(lambda: stdout.exists() and stdout.read_text() == "early\n")
    follower = psutil.Process(int((attempt.folder / "stdout.named").read_text().split()[0]))
    (attempt.folder / "go").touch()
    assert (wrapper.wait(60), stdout.read_text()) == (0, "early\nlate\n")
    assert (attempt.folder / "work" / "moved").read_text() == "early\nlate\n"
    wait_until(lambda: has_ended(follower), 10)


@pytest.mark.parametrize("habit", ["submits", "compresses"])
def test_a_log_that_is_copied_waits_for_the_scripts_filter(attempt, habit):
    script = 'exec > >(while read -r line; do sleep 0.2; echo "$line"; done); seq 3'
    attempt.prepare(script, launch=Launch(stdout="log"), **{habit: True})
    assert attempt.start("77").wait(60) == 0
    (attempt.folder / "work" / "log").write_text("a successor's\n")
    assert (attempt.folder / "stdout").read_text() == "1\n2\n3\n"


def test_a_log_that_is_appended_to_and_then_emptied_is_collected_whole(attempt):
    attempt.prepare(": >log; echo ERROR; seq 3", launch=Launch(stdout="log", append=True))
    (attempt.folder / "work" / "log").write_text("an earlier start\n")
    assert (attempt.start().wait(60), (attempt.folder / "stdout").read_text()) == (0, "ERROR\n1\n2\n3\n")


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
    assert attempt.markers(command=markers.fence_command({str(attempt.root): ["token"]})).claim.fenced
    assert attempt.start().wait(60) == 75
    assert not (attempt.folder / "stdout").exists()


@pytest.mark.parametrize(
    ("sent", "received", "cause"),
    [("TERM", "TERM", "signal"), ("HUP", "HUP", "signal"), ("USR1", "USR1", "none"), ("USR2", "USR2", "none")],
)
def test_a_signal_reaches_the_scripts_own_trap(attempt, sent, received, cause):
    attempt.prepare(f"trap 'sleep 0.1; echo caught; exit 7' {received}\n{UNTIL_TOLD}")
    wrapper = attempt.start()
    attempt.watched_payload()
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
    attempt.start_the_clock()
    wait_until(lambda: attempt.markers(token).exit)
    assert attempt.ending(token) == (code, Interruption.SIGNAL)


def test_a_short_job_that_swallows_slurms_cancel_does_not_end_well(attempt):
    attempt.prepare("trap 'exit 0' TERM\n" + UNTIL_TOLD)
    attempt.stop_the_clock(short_s=600)
    wrapper, payload = attempt.start(), attempt.watched_payload()
    os.killpg(wrapper.pid, signal.SIGCONT)
    payload.terminate()
    wait_until((attempt.folder / "exit").exists)
    wrapper.terminate()
    attempt.start_the_clock()
    wrapper.wait(30)
    assert attempt.ending() == (0, "signal")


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
    attempt.watched_payload()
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
    attempt.prepare("sleep 300; true", enforces=True, walltime=1)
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


def test_a_job_whose_process_id_was_an_earlier_watchers_keeps_its_own_status(attempt):
    """Ids come round within a minute of trivial jobs. Here they are set, in a namespace."""
    require_root()
    attempt.prepare("""case $HPC_JOB_ID in
        watched) sleep 1.2; pgrep -P $PPID | tail -n 1 >../../../watcher ;;
        between) sleep 0.1; echo $(($(cat ../../../watcher) - 1)) >/proc/sys/kernel/ns_last_pid ;;
        woken) kill -STOP $PPID; (sleep 0.1; kill -CONT $PPID) & exit 3 ;;
    esac""")
    attempt.offer("watched", "between", "woken")
    attempt.shell = ["unshare", "--pid", "--fork", "--mount-proc", *attempt.shell]
    attempt.start(mode="worker").wait(60)
    assert attempt.ending("woken") == (3, "none")


def test_a_lane_knows_a_lack_of_memory_by_the_kernels_count(attempt):
    """The count is the test's own file, in a namespace."""
    require_root()
    groups = dict(line.split(":")[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    file = f"memory{groups['memory']}/memory.oom_control" if "memory" in groups else f"{groups['']}/memory.events"
    count = f'echo "oom_kill $kills" >/sys/fs/cgroup/{file}'
    attempt.prepare(f'[ "$HPC_JOB_ID" != starved ] || {{ kills=2; {count}; }}; kill -9 $$')
    attempt.offer("killed", "starved", "next")
    mount = f"mount -t tmpfs none /sys/fs/cgroup && mkdir -p /sys/fs/cgroup/{Path(file).parent} && kills=1 && {count}"
    attempt.shell = ["unshare", "--mount", "sh", "-c", f'{mount} && exec "$@"', "sh", *attempt.shell]
    attempt.start(mode="worker").wait(60)
    assert [attempt.ending(token)[1] for token in ("killed", "starved", "next")] == ["none", "memory", "none"]


def test_a_job_whose_lane_is_killed_in_its_first_second_does_not_run_on(attempt):
    attempt.prepare("echo $$ >../../token/pid; kill -9 $PPID; until [ -e ../../../go ]; do sleep 0.1; done")
    attempt.offer("early")
    attempt.start(mode="worker")
    wait_until(lambda: (found := attempt.markers("early")) and found.exit)
    with suppress(psutil.NoSuchProcess):
        script = attempt.payload()
        wait_until(lambda: has_ended(script), 20)


def test_a_worker_that_has_lost_its_wrapper_and_its_watcher_ends_with_its_jobs(attempt):
    attempt.prepare("echo $$ >../../token/pid; until [ -e ../../../go ]; do sleep 0.1; done")
    attempt.offer("left")
    wrapper, script = attempt.start(mode="worker"), attempt.payload()
    [worker] = set(psutil.Process(wrapper.pid).children()) & set(script.parents())
    for watcher in set(psutil.Process(wrapper.pid).children()) - {worker}:
        watcher.kill()
    wrapper.kill()
    wrapper.wait()
    wait_until(lambda: has_ended(script) and has_ended(worker), 30)
    assert attempt.ending("left")[1] is Interruption.SIGNAL


def test_a_process_that_the_schedulers_kill_has_missed_ends_with_the_wrapper(attempt):
    attempt.prepare("sleep 300 & echo $! >../pid; wait")
    wrapper, missed = attempt.start(), attempt.payload()
    wrapper.terminate()
    assert wrapper.wait(30) == 143
    wait_until(lambda: has_ended(missed), 10)
