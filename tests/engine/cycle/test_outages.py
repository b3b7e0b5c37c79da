"""An outage longer than every deadline fails no healthy job. The servers here are the test's own."""

from pathlib import Path

import pytest

from tests.support.lab import COUNT_RUN
from tests.support.programs import require
from tests.support.slurm import SlurmCluster
from tests.support.sshd import Sshd

DEADLINE_S = 8
DEADLINES = ("stalled_after", "failed_after", "submitting_after", "queued_after", "finishing_after")


@pytest.mark.parametrize("down", ["scheduler", "ssh"])
def test_an_outage_ages_no_job(lab, tmp_path, monkeypatch, down):
    require("slurmctld")
    require("sshd")
    with SlurmCluster(tmp_path / "slurm") as slurm, Sshd(tmp_path / "sshd") as sshd:
        monkeypatch.setenv("AIRFLOW_CONN_OWN", sshd.connection())
        lab.configure(scheduler="slurm", bin_dir=str(slurm.bin_dir), ssh_conn_id="own")
        running = lab.submit(COUNT_RUN + 'until [ -e "$RUNS.open" ]; do sleep 0.2; done')
        lab.wait_for(running, "running")
        queued, waiting = lab.submit(COUNT_RUN, scheduler_args=["--begin=now+1hour"]), lab.stage(COUNT_RUN)
        lab.configure(reaper=dict.fromkeys(DEADLINES, DEADLINE_S))
        before = lab.job(running).state, lab.job(queued).state

        slurm.stop_controller() if down == "scheduler" else sshd.stop()
        lab.poll_for(DEADLINE_S + 2)
        assert lab.ledger.leases.state("test").error
        assert (lab.job(running).state, lab.job(queued).state) == before
        slurm.start_controller() if down == "scheduler" else sshd.start()
        lab.poll_until(lambda: lab.ledger.leases.state("test").error is None)
        assert [lab.job(job_set).request for job_set in (running, queued)] == [None, None]

        lab.configure(reaper=dict.fromkeys(DEADLINES, 600))
        slurm.run("scontrol", "update", f"JobId={lab.job(queued).batch_id}", "StartTime=now")
        Path(f"{lab.runs_file}.open").touch()
        jobs = [job for job_set in (running, queued, waiting) for job in lab.finish(job_set)]
        assert [job.state for job in jobs] == ["succeeded"] * 3
        assert sorted(lab.payload_runs()) == sorted(job.id for job in jobs)
        assert "stalled" not in lab.timeline(jobs[0])
