"""What holds on every scheduler. Nothing here reads the cluster's files but through the product."""

import re
import time
from pathlib import Path

import pytest

from airflow_hpc.engine.logs import read_log
from airflow_hpc.model.errors import ClusterError, ControlError
from airflow_hpc.remote.layout import shell_path

pytestmark = pytest.mark.timeout(900)
PATIENCE_S = 400
TICKING = "while :; do echo tick; sleep 0.2; done"


def scheduler(lab):
    """The one that queues the jobs, which is behind the adaptor where there is SAGA."""
    cluster = lab.engine.cluster("test")
    return re.split("[+:]", cluster.saga_url)[0] if cluster.saga_url else cluster.scheduler


def on_cluster(lab, command):
    return lab.run(lab.engine.site("test").shell.run(command, "run a test's command")).decode()


def stdout_so_far(lab, job_set):
    return lab.run(read_log(lab.engine, lab.job(job_set), "stdout")).content


def start(lab, command, **keys):
    job_set = lab.submit(command, **keys)
    lab.poll_until(lambda: lab.job(job_set).state == "running" and stdout_so_far(lab, job_set), PATIENCE_S)
    return job_set


def finish(lab, job_set):
    lab.finish(job_set, PATIENCE_S)
    return lab.collect(job_set).jobs


def submit_for_later(lab, seconds):
    """A job that stays queued for a while. Without a queue, it waits in the ledger until `let_in`."""
    if scheduler(lab) == "slurm":
        return lab.submit("echo ran", scheduler_args=[f"--begin=now+{seconds}"])
    if lab.engine.cluster("test").scheduler in ("pbspro", "torque"):  # SAGA would not pass -a on.
        later = on_cluster(lab, f"date -d '+{seconds} seconds' +%Y%m%d%H%M.%S").strip()
        return lab.submit("echo ran", scheduler_args=["-a", later])
    lab.configure(status="draining")
    return lab.submit("echo ran")


def let_in(lab):
    lab.configure(status="online")


def test_success(target):
    target.write("in put.txt", "données\n")
    job_set = target.submit(
        'cat "in put.txt" >out.txt; echo "$WORD"; echo warning >&2',
        inputs=["in put.txt"],
        outputs=["*.txt"],
        env={"WORD": 'it\'s "a", b'},
        resources={"cpus": 1, "walltime": "5m"},
    )
    [job] = finish(target, job_set)
    assert (job.state, job.reason, job.exit_code, job.attempts) == ("succeeded", None, 0, 1)
    assert Path(job.stdout).read_text() == 'it\'s "a", b\n'
    assert Path(job.stderr).read_text() == "warning\n"
    assert Path(job.outputs["out.txt"]).read_text() == "données\n"
    assert job.batch_id and job.hosts and job.started_at <= job.ended_at and job.usage.walltime_s is not None
    target.clean_up(job_set)
    assert on_cluster(target, f"test -e {shell_path(str(target.directory(job_set)))} || echo gone") == "gone\n"


def test_failure_and_signal(target):
    job_set = target.submit('echo "$HOW" >&2; eval "$HOW"', sweep={"HOW": ["exit 3", "kill -9 $$"]})
    failed, killed = finish(target, job_set)
    assert (failed.state, failed.reason, failed.exit_code) == ("failed", "exit_code", 3)
    assert (killed.state, killed.reason, killed.exit_code) == ("failed", "signal", 137)
    assert Path(failed.stderr).read_text() == "exit 3\n"


def test_walltime_beats_exit_0(target):
    job_set = target.submit("trap 'exit 0' TERM; sleep 600 & wait", resources={"walltime": 2})
    [job] = finish(target, job_set)
    # Without job history, PBS leaves only the wrapper's word that it was told to stop.
    assert job.state == "failed"
    assert job.reason == "walltime" or (job.reason == "signal" and not keeps_history(target, job))


def keeps_history(lab, job):
    site = lab.engine.site("test")
    replies = lab.run(site.run(site.dialect.history_commands([job.batch_id], [])))
    return scheduler(lab) not in ("pbspro", "torque") or any(site.dialect.read_history(reply) for reply in replies)


def test_cancel_while_queued(target):
    job_set = submit_for_later(target, 3600)
    target.control("cancel", target.jobs(job_set), PATIENCE_S)
    [job] = finish(target, job_set)
    assert (job.state, job.reason, job.started_at, job.stdout) == ("cancelled", "user", None, None)


def test_cancel_while_running_beats_exit_0(target):
    job_set = start(target, f"trap 'exit 0' TERM; {TICKING}")
    [job] = target.control("cancel", target.jobs(job_set), PATIENCE_S)
    assert (job.state, job.reason) == ("cancelled", "user")
    before = stdout_so_far(target, job_set)
    time.sleep(0.6)
    assert stdout_so_far(target, job_set) == before


def test_hold_and_release(target):
    if target.engine.cluster("test").saga_url and scheduler(target) == "slurm":
        job_set = submit_for_later(target, 3600)
        with pytest.raises(ControlError, match="saga cannot hold a job once it is submitted"):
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


def test_suspend_and_resume(target):
    job_set = start(target, TICKING)
    with pytest.raises(ControlError, match=r"Cannot hold .* it is running"):
        target.control("hold", target.jobs(job_set))
    [job] = target.control("suspend", target.jobs(job_set), PATIENCE_S)
    assert job.state == "suspended"
    target.poll_for(1)
    before = stdout_so_far(target, job_set)
    target.poll_for(2)
    assert (target.job(job_set).state, stdout_so_far(target, job_set)) == ("suspended", before)
    [job] = target.control("resume", target.jobs(job_set), PATIENCE_S)
    assert job.state == "running"
    target.poll_until(lambda: stdout_so_far(target, job_set) != before)
    target.control("suspend", target.jobs(job_set), PATIENCE_S)
    [job] = target.control("cancel", target.jobs(job_set), PATIENCE_S)
    assert job.state == "cancelled"


@pytest.mark.parametrize("way", ["separate", "array"])
def test_lost_reply(target, monkeypatch, way):
    """The reply and its receipt are both lost, so the jobs are found by their markers or their name."""
    site, submitted = target.engine.site("test"), []
    submit = site.submit

    async def submit_and_lose_the_reply(batches):
        submitted.extend(job.id for batch in batches for job in batch.jobs)
        await submit(batches)
        await site.shell.run_each([f"rm {shell_path(batch.folder)}/receipt*" for batch in batches])
        raise ClusterError("The connection was lost.")

    monkeypatch.setattr(site, "submit", submit_and_lose_the_reply)
    runs = f"{target.engine.cluster('test').work_root}/runs-{time.time_ns()}"
    job_set = target.submit(f'echo "$N" >>{shell_path(runs)}; sleep 1', sweep={"N": [1, 2]}, submit_as=way)
    assert [job.state for job in target.jobs(job_set)] == ["submitting", "submitting"]
    jobs = finish(target, job_set)
    assert [(job.state, job.attempts) for job in jobs] == [("succeeded", 1), ("succeeded", 1)]
    assert submitted == [job.id for job in jobs]
    assert sorted(on_cluster(target, f"cat {shell_path(runs)}; rm {shell_path(runs)}").split()) == ["1", "2"]


@pytest.mark.parametrize("way", ["array", "packed"])
def test_each_job_of_a_sweep_has_its_own_result(target, way):
    job_set = target.submit('echo "$N" >n.txt; exit "$N"', sweep={"N": [0, 3, 0]}, outputs=["n.txt"], submit_as=way)
    jobs = finish(target, job_set)
    assert [(job.state, job.exit_code) for job in jobs] == [("succeeded", 0), ("failed", 3), ("succeeded", 0)]
    assert [Path(job.outputs["n.txt"]).read_text() for job in jobs] == ["0\n", "3\n", "0\n"]
