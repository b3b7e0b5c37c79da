"""The dialect's commands, on a real Slurm."""

import os
import subprocess
import time
import uuid

import pytest

from airflow_hpc.model.evidence import Answer, Phase, Reply
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.schedulers.base import Envelope
from airflow_hpc.schedulers.slurm.dialect import Slurm
from tests.support.waiting import wait_until

SLURM = Slurm()
USERS_SETTINGS = {
    "SQUEUE_PARTITION": "closed",
    "SQUEUE_NAMES": "other",
    "SQUEUE_STATES": "PD",
    "SCANCEL_NAME": "other",
    "SINFO_PARTITION": "closed",
    "SBATCH_JOB_NAME": "other",
    "SBATCH_OUTPUT": "other",
    "SLURM_TIME_FORMAT": "relative",
    "SLURM_ARRAY_JOB_ID": "7",
}


class Site:
    def __init__(self, cluster, directory):
        self.directory = directory
        self.env = {**os.environ, **USERS_SETTINGS, "PATH": f"{cluster.bin_dir}:{os.environ['PATH']}"}

    def run(self, command):
        script = f"{SLURM.prologue}\n{command}".encode()
        done = subprocess.run(["sh"], input=script, env=self.env, cwd=self.directory, capture_output=True)
        return Reply(done.returncode, done.stdout, done.stderr)

    def submit(self, body, *arguments, name="job", array_size=0, **resources):
        request = SLURM.request("", "job.sh", Resources(**resources), Resources(), arguments)
        header = SLURM.header(Envelope(name, str(self.directory), range(array_size)), request.directives)
        (self.directory / "job.sh").write_text("\n".join(["#!/bin/sh", *header, body, ""]))
        return SLURM.read_receipt(self.run(f"{SLURM.submit_command} {SLURM.submit_arguments} job.sh"))

    def ask(self, commands):
        return {one.batch_id: one for command in commands for one in SLURM.read_status(self.run(command))}

    def status(self, *ids):
        return self.ask(SLURM.status_commands(ids))

    def wait(self, job, phase):
        wait_until(lambda: self.status(job)[job].phase is phase, what=f"job {job} to be {phase}")
        return self.status(job)[job]

    def control(self, action, *ids, force=False):
        for command in SLURM.control_commands(action, ids, force):
            assert self.run(command) == Reply(0)


@pytest.fixture
def site(slurm, tmp_path):
    return Site(slurm, tmp_path)


def test_how_jobs_end(site):
    before = int(time.time())
    jobs = [site.submit(body).batch_id for body in ("true", "exit 3", "kill -9 $$")]
    ended = [site.wait(job, Phase.ENDED) for job in jobs]
    assert [(one.script_exit, one.failure) for one in ended] == [(0, None), (3, None), (137, None)]
    assert (ended[0].name, ended[0].queue, ended[0].hosts) == ("job", "debug", ("localhost",))
    assert before <= ended[0].started_at <= ended[0].ended_at <= time.time()
    assert [SLURM.read_history(site.run(one)) for one in SLURM.history_commands([], jobs)] == [None]


def test_awkward_directories(slurm, tmp_path):
    jobs = {}
    for name in ("a b", "100%j %", "it's #1", 'é"$x', "back\\slash%j"):
        (tmp_path / name).mkdir()
        site = Site(slurm, tmp_path / name)
        jobs[site] = site.submit("pwd; echo oops >&2").batch_id
    for site, job in jobs.items():
        assert site.wait(job, Phase.ENDED).script_exit == 0, site.directory
        assert (site.directory / "batch.out").read_text() == f"{site.directory}\n"
        assert (site.directory / "batch.err").read_text() == "oops\n"


def test_slurm_reads_the_request_as_meant(site, slurm):
    comment = "--comment=a \\b #c"
    job = site.submit("true", "--hold", comment, cpus=6, ranks=2, memory="3GB", walltime="25h").batch_id
    shown = slurm.run("scontrol", "show", "job", job)
    site.control(Action.CANCEL, job)
    for fact in ("NumCPUs=6 ", "CPUs/Task=3 ", "MinMemoryNode=3G", "TimeLimit=1-01:00:00", "Requeue=0"):
        assert fact in shown
    assert "Comment=a \\b #c" in shown


@pytest.mark.parametrize(
    "line",
    ["#SBATCH--time=7", "#SLURM -t 7", "#SBATCH -t 7#it's short", "#SBATCH --comment='a#b' -t 7#x -t 9"],
)
def test_odd_directives_are_read_as_sbatch_reads_them(site, slurm, line):
    script = f"#!/bin/sh\n#SBATCH --hold\n{line}\ntrue\n"
    (site.directory / "theirs.sh").write_text(script)
    job = SLURM.read_receipt(site.run("sbatch theirs.sh")).batch_id
    limit = slurm.run("squeue", "-h", "-j", job, "-o", "%l")
    site.control(Action.CANCEL, job)
    ours = SLURM.request(script, "theirs.sh", Resources(), Resources(), [])
    assert (limit, ours.resources.walltime, ours.warnings) == ("7:00\n", 420, [])


def test_a_job_knows_its_id(site):
    body = f'echo "{SLURM.index_expression}" > "{SLURM.id_expression}"'
    single, array = site.submit(body).batch_id, site.submit(body, array_size=2).batch_id
    for job, index in [(single, ""), *((SLURM.member_id(array, index), index) for index in (0, 1))]:
        site.wait(job, Phase.ENDED)
        assert (site.directory / job).read_text() == f"{index}\n"


def test_queued_members_are_found_and_controlled_one_by_one(site):
    name = uuid.uuid4().hex
    array = site.submit("true", "--begin=now+1hour", name=name, array_size=4).batch_id
    members = [SLURM.member_id(array, index) for index in range(4)]
    site.control(Action.HOLD, *members[:2])
    site.control(Action.RELEASE, members[1])
    site.control(Action.CANCEL, members[2])
    found = site.ask(SLURM.find_commands(["unknown", name]))
    cancelled = found.pop(members.pop(2), None)
    # Slurm may keep no record of a member that was cancelled before it had one of its own.
    assert cancelled is None or cancelled.failure is Reason.USER
    assert [found[one].phase for one in members] == [Phase.HELD, Phase.QUEUED, Phase.QUEUED]
    assert found[members[0]].held_by_user
    assert site.status(*members).keys() >= set(members)
    assert site.ask(SLURM.list_commands()).keys() >= set(members)
    site.control(Action.CANCEL, *members, force=True)
    assert {(one.failure, one.script_exit) for one in site.status(*members).values()} == {(Reason.USER, None)}
    assert not site.ask(SLURM.list_commands()).keys() & set(members)


@pytest.mark.parametrize("force", [False, True])
def test_suspend_resume_and_cancel_while_stopped(site, force):
    job = site.submit("touch started; sleep 300").batch_id
    wait_until((site.directory / "started").exists)
    for action, phase in [
        (Action.SUSPEND, Phase.SUSPENDED),
        (Action.RESUME, Phase.RUNNING),
        (Action.SUSPEND, Phase.SUSPENDED),
    ]:
        site.control(action, job)
        site.wait(job, phase)
    site.control(Action.CANCEL, job, force=force)
    assert site.wait(job, Phase.ENDED).failure is Reason.USER


@pytest.mark.parametrize("count", [1, 2, 10_000])
def test_unknown_ids_are_a_clean_answer_from_one_call(site, slurm, count):
    ids, calls = [str(60_000_000 + number) for number in range(count)], len(slurm.calls("squeue"))
    assert not site.status(*ids).keys() & set(ids)
    assert len(slurm.calls("squeue")) == calls + 1


def test_refusals(site):
    assert site.submit("true", queue="closed").answer is Answer.BUSY
    receipt = site.submit("true", queue="nope")
    assert receipt.answer is Answer.REJECTED and "nope" in receipt.message


def test_what_is_free(site, slurm):
    def free(queue):
        [command] = SLURM.free_commands(queue)
        return SLURM.read_free(site.run(command), queue)

    job = site.submit("sleep 60", cpus=3).batch_id
    site.wait(job, Phase.RUNNING)
    [node] = free(None)
    assert 0 < node.cpus <= slurm.cpus - 3
    assert (node.gpus, node.memory_bytes) == (0, 2**40)
    assert free("closed") == free("it's absent") == []
    site.control(Action.CANCEL, job)
