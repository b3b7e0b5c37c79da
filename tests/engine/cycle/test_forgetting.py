"""Slurm's controller saves its state every few seconds, so in a crash it forgets what has just happened."""

import shutil
from dataclasses import replace

import pytest

from airflow_hpc.backends.shell.backend import ShellBackend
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


def run_and_forget(lab, slurm, before_the_crash, command=COUNT_RUN, until="COMPLETED", **keys):
    """Afterwards Slurm holds the job again, and knows nothing of its run."""
    job_set = lab.submit(command, scheduler_args=["--hold"], **keys)
    [job] = lab.wait_for(job_set, "held")
    slurm.stop_controller()
    shutil.copytree(slurm.root / "state", slurm.root / "saved")
    slurm.start_controller()
    slurm.run("scontrol", "release", job.batch_id)
    wait_until(lambda: state_of(slurm, job) == until and lab.payload_runs())
    before_the_crash(job_set)
    slurm.kill_controller()
    shutil.rmtree(slurm.root / "state")
    (slurm.root / "saved").rename(slurm.root / "state")
    slurm.start_controller()
    assert state_of(slurm, job) == "PENDING"
    return job_set, job


def test_a_running_job_whose_start_was_forgotten_is_tried_again_as_after_a_node_failure(slurm_lab, slurm):
    lab, command = slurm_lab, COUNT_RUN + '! mkdir "$RUNS.first" || sleep 600'
    keys = {"retry": {"attempts": 2, "on": ["node_failure"]}}
    job_set, first = run_and_forget(lab, slurm, lambda own: lab.wait_for(own, "running"), command, "RUNNING", **keys)
    lab.poll_until(lambda: (lab.job(job_set).attempt.number, lab.job(job_set).state) == (2, "held"))
    lab.control("release", lab.jobs(job_set))
    [job] = lab.finish(job_set)
    assert (job.state, state_of(slurm, first), len(lab.payload_runs())) == ("succeeded", "CANCELLED", 2)
    assert "lost track of it in a crash" in lab.timeline(job)


@pytest.mark.parametrize("markers_show", ["at once", "when it is fenced"])
def test_deleting_a_job_whose_run_was_forgotten_does_not_undo_the_run(slurm_lab, slurm, monkeypatch, markers_show):
    job_set, job = run_and_forget(slurm_lab, slurm, lambda _: None)
    observe = ShellBackend.observe

    async def without_markers(backend, question):
        return replace(await observe(backend, question), markers={})

    if markers_show != "at once":
        monkeypatch.setattr(ShellBackend, "observe", without_markers)
    slurm.run("scancel", job.batch_id)
    [job] = slurm_lab.finish(job_set)
    assert (state_of(slurm, job), job.state, job.attempt.number) == ("CANCELLED", "succeeded", 1)


def test_a_job_whose_reported_end_was_forgotten_runs_nothing_when_launched_again(slurm_lab, slurm):
    lab = slurm_lab
    job_set, job = run_and_forget(lab, slurm, lab.finish)
    lab.poll_for(2)  # Slurm refuses to start a job in the second in which it revoked its credential.
    slurm.run("scontrol", "release", job.batch_id)
    wait_until(lambda: state_of(slurm, job) in ("COMPLETED", "FAILED"))
    assert (lab.job(job_set).state, lab.payload_runs()) == ("succeeded", [job.id])
    assert "this copy runs nothing" in (lab.attempt_folder(job) / "batch.err").read_text()
