"""Slurm's controller saves its state every few seconds, so in a crash it forgets what has just happened."""

import shutil

import pytest

from tests.support.lab import COUNT_RUN
from tests.support.programs import require
from tests.support.slurm import SlurmCluster
from tests.support.waiting import wait_until


@pytest.fixture
def slurm(tmp_path):
    """Its own, since its state is turned back."""
    require("slurmctld")
    with SlurmCluster(tmp_path / "slurm", cpus=2) as cluster:
        yield cluster


def state_of(slurm, job):
    return slurm.run("squeue", "-h", "-t", "all", "-j", job.batch_id, "-o", "%T").strip()


def run_and_forget(lab, slurm, before_the_crash):
    """Afterwards Slurm holds the job again, and knows nothing of its run."""
    job_set = lab.submit(COUNT_RUN, scheduler_args=["--hold"])
    [job] = lab.wait_for(job_set, "held")
    slurm.stop_controller()
    shutil.copytree(slurm.root / "state", slurm.root / "saved")
    slurm.start_controller()
    slurm.run("scontrol", "release", job.batch_id)
    wait_until(lambda: state_of(slurm, job) == "COMPLETED")
    before_the_crash(job_set)
    slurm.kill_controller()
    shutil.rmtree(slurm.root / "state")
    (slurm.root / "saved").rename(slurm.root / "state")
    slurm.start_controller()
    assert state_of(slurm, job) == "PENDING"
    return job_set, job


def test_deleting_a_job_whose_run_was_forgotten_does_not_undo_the_run(slurm_lab, slurm):
    job_set, job = run_and_forget(slurm_lab, slurm, lambda _: None)
    slurm.run("scancel", job.batch_id)
    [job] = slurm_lab.finish(job_set)
    assert (state_of(slurm, job), job.state, job.attempt) == ("CANCELLED", "succeeded", 1)


def test_a_job_whose_reported_end_was_forgotten_runs_nothing_when_launched_again(slurm_lab, slurm):
    lab = slurm_lab
    job_set, job = run_and_forget(lab, slurm, lab.finish)
    lab.poll_for(2)  # Slurm refuses to start a job in the second in which it revoked its credential.
    slurm.run("scontrol", "release", job.batch_id)
    wait_until(lambda: state_of(slurm, job) in ("COMPLETED", "FAILED"))
    assert (lab.job(job_set).state, lab.payload_runs()) == ("succeeded", [job.id])
    assert "this copy runs nothing" in (lab.attempt_folder(job) / "batch.err").read_text()
