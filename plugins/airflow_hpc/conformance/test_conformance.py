"""What holds on every scheduler. Nothing here reads the cluster's files but through the product."""

import time
from collections.abc import Sequence
from pathlib import Path

import pytest

from airflow_hpc.backends.base import Question, Submission
from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.backends.shell.layout import attempt_folder, shell_path
from airflow_hpc.conformance.rig import Rig
from airflow_hpc.engine.results.logs import read_log
from airflow_hpc.model.errors import ClusterError, ControlError
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.result import JobResult
from airflow_hpc.model.states import Action

PATIENCE_S = 400
TICKING = "while :; do echo tick; sleep 0.2; done"


def backend_of(lab: Rig) -> ShellBackend:
    return lab.engine.backends.get("test", lab.engine.cluster("test"))


def on_cluster(lab: Rig, command: str) -> str:
    return lab.run(backend_of(lab).shell.run(command, "run a test's command")).decode()


def stdout_so_far(lab: Rig, job_set: JobSet) -> bytes:
    return lab.run(read_log(lab.engine, lab.job(job_set), "stdout")).content


def text_of(path: str | None) -> str | None:
    return Path(path).read_text() if path else None


def start(lab: Rig, command: str) -> JobSet:
    job_set = lab.submit(command)
    lab.poll_until(lambda: lab.job(job_set).state == "running" and stdout_so_far(lab, job_set), PATIENCE_S)
    return job_set


def is_silent_for(lab: Rig, job_set: JobSet, seconds: float) -> bool:
    before = stdout_so_far(lab, job_set)
    lab.poll_for(seconds)
    return stdout_so_far(lab, job_set) == before


def finish(lab: Rig, job_set: JobSet) -> list[JobResult]:
    lab.finish(job_set, PATIENCE_S)
    return lab.collect(job_set).jobs


def submit_for_later(lab: Rig, seconds: int) -> JobSet:
    """A job that stays queued for a while. Without a queue, it waits in the ledger until `let_in`."""
    if command := backend_of(lab).dialect.start_later:
        return lab.submit("echo ran", scheduler_args=on_cluster(lab, f"seconds={seconds}; {command}"))
    lab.configure(status="draining")
    return lab.submit("echo ran")


def let_in(lab: Rig) -> None:
    lab.configure(status="online")


def test_success(target: Rig) -> None:
    target.write("in put.txt", "données\n")
    job_set = target.submit(
        'cat "in put.txt" >out.txt; echo "$WORD"; echo warning >&2',
        inputs=["in put.txt"],
        outputs=["*.txt"],
        env={"WORD": 'it\'s "a", b'},
        resources={"cpus": 1, "walltime": "5m"},
    )
    receipt_id, key = target.job(job_set).batch_id, backend_of(target).dialect.id_key
    [job] = finish(target, job_set)
    assert (job.state, job.reason, job.exit_code, job.attempts) == ("succeeded", None, 0, 1)
    assert key(job.batch_id or "") == key(receipt_id or ""), "id_expression must give the id that the receipt gives."
    assert text_of(job.stdout) == 'it\'s "a", b\n'
    assert text_of(job.stderr) == "warning\n"
    assert text_of(job.outputs["out.txt"]) == "données\n"
    assert job.batch_id and job.hosts and job.started_at and job.ended_at and job.started_at <= job.ended_at
    assert job.usage.walltime_s is not None
    target.clean_up(job_set)
    assert on_cluster(target, f"test -e {shell_path(str(target.directory(job_set)))} || echo gone") == "gone\n"


def test_failure_and_signal(target: Rig) -> None:
    job_set = target.submit('echo "$HOW" >&2; eval "$HOW"', sweep={"HOW": ["exit 3", "kill -9 $$"]})
    failed, killed = finish(target, job_set)
    assert (failed.state, failed.reason, failed.exit_code) == ("failed", "exit_code", 3)
    assert (killed.state, killed.reason, killed.exit_code) == ("failed", "signal", 137)
    assert text_of(failed.stderr) == "exit 3\n"


def test_walltime_beats_exit_0(target: Rig) -> None:
    job_set = target.submit("trap 'exit 0' TERM; sleep 600 & wait", resources={"walltime": 2})
    [job] = finish(target, job_set)
    # Where the scheduler keeps no history, there is only the wrapper's word, and a kill may leave none.
    assert job.state == "failed"
    assert job.reason == "walltime" or (job.reason in ("signal", "lost") and not is_on_record(target, job.batch_id))


def is_on_record(lab: Rig, batch_id: str | None) -> bool:
    """Or else the wrapper keeps the walltime, and needs no record."""
    backend = backend_of(lab)
    statuses = lab.run(backend.observe(Question([batch_id or ""]))).statuses
    return not backend.dialect.enforces_walltime or any(status.batch_id == batch_id for status in statuses)


def test_cancel_while_queued(target: Rig) -> None:
    job_set = submit_for_later(target, 3600)
    target.control("cancel", target.jobs(job_set), PATIENCE_S)
    [job] = finish(target, job_set)
    assert (job.state, job.reason, job.started_at, job.stdout) == ("cancelled", "user", None, None)


def test_cancel_while_running_beats_exit_0(target: Rig) -> None:
    job_set = start(target, f"trap 'exit 0' TERM; {TICKING}")
    [job] = target.control("cancel", target.jobs(job_set), PATIENCE_S)
    assert (job.state, job.reason) == ("cancelled", "user")
    before = stdout_so_far(target, job_set)
    time.sleep(0.6)
    assert stdout_so_far(target, job_set) == before


def test_hold_and_release(target: Rig) -> None:
    dialect = backend_of(target).dialect
    if dialect.start_later and not dialect.control_commands(Action.HOLD, ["1"], False):
        job_set = submit_for_later(target, 3600)
        with pytest.raises(ControlError, match="cannot hold a job once it is submitted"):
            target.control("hold", target.jobs(job_set), PATIENCE_S)
        assert target.job(job_set).state == "queued"
        return
    job_set = submit_for_later(target, 5)
    [job] = target.control("hold", target.jobs(job_set), PATIENCE_S)
    assert (job.state, job.paused) == ("held", True)
    let_in(target)
    target.poll_for(6 if job.batch_id else 1)
    assert target.job(job_set).state == "held"
    target.control("release", target.jobs(job_set), PATIENCE_S)
    assert [job.state for job in finish(target, job_set)] == ["succeeded"]


def test_suspend_and_resume(target: Rig) -> None:
    dialect = backend_of(target).dialect
    if dialect.enforces_walltime and not dialect.control_commands(Action.SUSPEND, ["1"], False):
        pytest.skip("The dialect has no command for it.")
    job_set = start(target, TICKING)
    with pytest.raises(ControlError, match=r"Cannot hold .* it is running"):
        target.control("hold", target.jobs(job_set))
    [job] = target.control("suspend", target.jobs(job_set), PATIENCE_S)
    assert job.state == "suspended"
    target.poll_for(1)
    # A scheduler may say so before its signal has reached the node.
    target.poll_until(lambda: is_silent_for(target, job_set, 2), 10)
    assert target.job(job_set).state == "suspended"
    before = stdout_so_far(target, job_set)
    [job] = target.control("resume", target.jobs(job_set), PATIENCE_S)
    assert job.state == "running"
    target.poll_until(lambda: stdout_so_far(target, job_set) != before)
    target.control("suspend", target.jobs(job_set), PATIENCE_S)
    [job] = target.control("cancel", target.jobs(job_set), PATIENCE_S)
    assert job.state == "cancelled"


@pytest.mark.parametrize("way", ["separate", "array"])
def test_lost_reply(target: Rig, monkeypatch: pytest.MonkeyPatch, way: str) -> None:
    """The reply and its receipt are both lost, so the jobs are found by their markers or their name."""
    backend, submitted = backend_of(target), list[str]()
    submit = backend.submit

    async def submit_and_lose_the_reply(batches: Sequence[Submission]) -> None:
        submitted.extend(job.id for batch in batches for job in batch.members)
        await submit(batches)
        await backend.shell.run_each(
            [f"rm {shell_path(attempt_folder(batch.directory, batch.token))}/receipt*" for batch in batches]
        )
        raise ClusterError("The connection was lost.")

    monkeypatch.setattr(backend, "submit", submit_and_lose_the_reply)
    runs = f"{target.engine.cluster('test').work_root}/runs-{time.time_ns()}"
    job_set = target.submit(f'echo "$N" >>{shell_path(runs)}; sleep 1', sweep={"N": [1, 2]}, submit_as=way)
    assert [job.state for job in target.jobs(job_set)] == ["submitting", "submitting"]
    jobs = finish(target, job_set)
    assert [(job.state, job.attempts) for job in jobs] == [("succeeded", 1), ("succeeded", 1)]
    assert submitted == [job.id for job in jobs]
    assert sorted(on_cluster(target, f"cat {shell_path(runs)}; rm {shell_path(runs)}").split()) == ["1", "2"]


@pytest.mark.parametrize("way", ["array", "packed"])
def test_each_job_of_a_sweep_has_its_own_result(target: Rig, way: str) -> None:
    job_set = target.submit('echo "$N" >n.txt; exit "$N"', sweep={"N": [0, 3, 0]}, outputs=["n.txt"], submit_as=way)
    jobs = finish(target, job_set)
    assert [(job.state, job.exit_code) for job in jobs] == [("succeeded", 0), ("failed", 3), ("succeeded", 0)]
    assert [text_of(job.outputs["n.txt"]) for job in jobs] == ["0\n", "3\n", "0\n"]
