"""Clocks that differ by minutes, and markers that show late."""

import shutil
import time
from types import SimpleNamespace

import pytest

from airflow_hpc.ledger import database
from airflow_hpc.ledger.ledger import Ledger
from tests.engine.cycle.test_field_faults import UNTIL_TOLD, running, shim
from tests.support.lab import COUNT_RUN
from tests.support.waiting import wait_until


def shift_the_ledgers_clock(monkeypatch, seconds):
    monkeypatch.setattr(database, "time", SimpleNamespace(time=lambda: time.time() + seconds))


@pytest.mark.parametrize("seconds", [-300, 300])
def test_a_nodes_clock_changes_no_verdict(slurm_lab, slurm, seconds):
    lab = slurm_lab
    shim(lab, "date", f"echo $(($({shutil.which('date')} +%s) + {seconds}))")
    ended = lab.submit("exit $CODE", sweep={"CODE": [0, 3]})
    deleted = running(lab, "trap 'exit 0' TERM\n" + UNTIL_TOLD, retry={"attempts": 2})
    started_at = lab.poll_until(lambda: lab.job(deleted).attempt.started_at)
    assert started_at == pytest.approx(time.time() + seconds, abs=60)
    slurm.run("scancel", lab.job(deleted).batch_id)
    jobs = [*lab.finish(ended), *lab.finish(deleted)]
    assert [(job.state, job.attempt.number) for job in jobs] == [("succeeded", 1), ("failed", 1), ("cancelled", 1)]
    assert all(0 <= job.attempt.walltime_s < 60 for job in jobs)
    for job_set in (ended, deleted):
        lab.collect(job_set)
    lab.configure(keep={"failed": 0})
    lab.clean_up(ended)
    assert not lab.directory(ended).exists()


@pytest.mark.parametrize("seconds", [-300, 300])
def test_a_machine_with_a_wrong_clock_neither_takes_a_lease_nor_loses_one(postgres, monkeypatch, seconds):
    url = postgres.new_database()
    right = Ledger(url, time.time)
    shift_the_ledgers_clock(monkeypatch, seconds)
    wrong = Ledger(url)
    assert wrong.now() == pytest.approx(right.now(), abs=5)
    assert right.leases.acquire("one", 30) and wrong.leases.acquire("other", 30)
    assert (wrong.leases.acquire("one", 30), right.leases.acquire("other", 30)) == (None, None)

    shift_the_ledgers_clock(monkeypatch, -seconds)
    assert wrong.leases.acquire("one", 30) is None
    wrong.leases.set("one", nudged=True)
    assert wrong.now() == pytest.approx(right.now(), abs=5)
    for ledger in (right, wrong):
        ledger.database.close()


@pytest.mark.parametrize("hidden", ["exit", "claim"])
@pytest.mark.parametrize("submit_as", ["separate", "array", "packed"])
def test_a_marker_shows_a_minute_late(slurm_lab, slurm, monkeypatch, hidden, submit_as):
    """With the default deadlines. Without its claim, none of a job's markers counts."""
    lab, hiding = slurm_lab, slurm_lab.root / "hiding"
    lab.configure(poll_interval=10, reaper={"heartbeat": 60})
    hiding.touch()
    grep = shutil.which("grep")
    shim(lab, "grep", f'{grep} "$@" | if [ -e {hiding} ]; then {grep} -v /{hidden}:; else cat; fi')
    job_set = lab.submit(COUNT_RUN + "exit $CODE", sweep={"CODE": [0, 3]}, submit_as=submit_as, retry={"attempts": 2})
    # Slurm may still have jobs of other tests.
    ours = {one.batch_id.partition("_")[0] for one in lab.ledger.tracked.of_set(job_set.id) if one.batch_id}
    assert ours
    wait_until(lambda: len(lab.payload_runs()) == 2 and ours.isdisjoint(slurm.run("squeue", "-h", "-o", "%F").split()))
    for seconds in range(10, 200, 10):
        if seconds > 70:
            hiding.unlink(missing_ok=True)
        shift_the_ledgers_clock(monkeypatch, seconds)
        lab.poll()
        if hiding.exists() and hidden == "exit":
            assert not lab.jobs(job_set)[0].state.is_final
    assert [(job.state, job.exit_code, job.attempt.number) for job in lab.jobs(job_set)] == [
        ("succeeded", 0, 1),
        ("failed", 3, 1),
    ]
    assert len(lab.payload_runs()) == 2
