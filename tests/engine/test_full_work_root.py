"""The disk under work_root fills up: a clear error or the right verdict, never a success without evidence."""

from pathlib import Path

import pytest

from airflow_hpc.engine.planning import recording
from airflow_hpc.model.errors import HpcError
from tests.engine.cycle.test_field_faults import UNTIL_TOLD, let_end, running
from tests.support.lab import COUNT_RUN
from tests.support.small_disk import SmallDisk


@pytest.fixture(params=["local", "slurm"])
def disk(request, lab):
    if request.param == "slurm":
        request.getfixturevalue("slurm_lab")
    with SmallDisk(lab.work_root, "4m") as small:
        yield small


def said_about(lab, job_set):
    said = [lab.ledger.leases.state("test").error, *(mark.reason for mark in lab.ledger.marks.of_sets([job_set.id]))]
    return str([*said, *map(lab.timeline, lab.ledger.tracked.of_set(job_set.id))])


def test_at_staging(lab, disk):
    disk.fill()
    with pytest.raises(HpcError, match=r"No space left|I/O error"):
        lab.stage(COUNT_RUN)
    disk.free()
    lab.run(recording.stage_set(lab.engine, lab.sets[0], lab.plan(COUNT_RUN)))
    assert ([job.state for job in lab.finish(lab.sets[0])], len(lab.payload_runs())) == (["succeeded"], 1)


@pytest.mark.parametrize("submit_as", ["separate", "array", "packed"])
def test_at_submitting_the_jobs_wait_and_say_why(lab, disk, submit_as):
    job_set = lab.stage(COUNT_RUN, repeat=2, submit_as=submit_as)
    disk.fill()
    lab.poll_for(3)
    lab.poll_until(lambda: "full" in said_about(lab, job_set))
    assert not any(job.state.is_final for job in lab.ledger.tracked.of_set(job_set.id))
    disk.free()
    assert ([job.state for job in lab.finish(job_set)], len(lab.payload_runs())) == (["succeeded"] * 2, 2)


def test_as_the_job_starts(slurm_lab, slurm):
    lab = slurm_lab
    with SmallDisk(lab.work_root, "4m") as disk:
        job_set = lab.submit(COUNT_RUN, scheduler_args=["--hold"])
        [job] = lab.wait_for(job_set, "held")
        disk.fill()
        slurm.run("scontrol", "release", job.batch_id)
        [job] = lab.finish(job_set)
        assert (job.state, "full" in job.detail, lab.payload_runs()) == ("failed", True, [])


def test_as_a_worker_claims_a_job(lab, disk):
    job_set = lab.submit("echo room for its ending >../exit\n" + UNTIL_TOLD, repeat=2, submit_as="packed")
    lab.poll_until(lab.payload_runs)
    disk.fill()
    Path(f"{lab.runs_file}.go").touch()
    lab.poll_until(lambda: "given up" in lab.timeline(lab.jobs(job_set)[1]))
    disk.free()
    assert [job.state for job in lab.finish(job_set)] == ["succeeded"] * 2
    assert lab.payload_runs().count(lab.jobs(job_set)[1].id) == 1


def test_while_the_job_runs(lab, disk):
    job_set = running(lab)
    disk.fill()
    lab.poll_for(4)
    assert lab.job(job_set).state == "running"
    disk.free()
    assert [job.state for job in let_end(lab, job_set)] == ["succeeded"]


@pytest.mark.parametrize("submit_as", ["separate", "packed"])
def test_as_it_writes_its_ending(lab, disk, submit_as):
    """The script's own writes may have failed too, unseen, so its exit status 0 proves nothing."""
    lab.configure(reaper={"max_reschedules": 0}, keep={"failed": 0})
    job_set = running(lab, "echo begun\n" + UNTIL_TOLD, submit_as=submit_as)
    disk.fill()
    [job] = let_end(lab, job_set)
    assert (job.state, job.reason) == ("failed", "lost")
    [result] = lab.collect(job_set).jobs
    assert (Path(result.stdout).read_text(), "full" in result.problems[0]) == ("begun\n", True)
    lab.clean_up(job_set)
    assert not lab.directory(job_set).exists()
