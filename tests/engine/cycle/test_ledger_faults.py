"""The ledger fills up, or goes away, in mid-cycle: a clear error, nothing lost or run twice, and recovery."""

import itertools
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.ledger import leases
from airflow_hpc.ledger.database import LedgerError
from airflow_hpc.ledger.ledger import Ledger
from tests.engine.cycle.test_containment import timelines
from tests.support.lab import COUNT_RUN, Lab
from tests.support.programs import require
from tests.support.small_disk import SmallDisk
from tests.support.waiting import wait_until


@contextmanager
def full_disk(tmp_path):
    with SmallDisk(tmp_path / "disk", "16m") as disk, Lab(tmp_path, f"sqlite:///{disk.path}/ledger.db") as lab:

        def fill():
            # Or the log would have room of its own, where it starts over.
            with lab.ledger.database.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            disk.fill()

        lab.strike, lab.mend, lab.complaint = fill, disk.free, "The ledger's disk is full"
        yield lab


@contextmanager
def stopped_postgres(tmp_path):
    require("postgres")
    from tests.support.postgres import Postgres  # Needs the `postgres` extra.

    with (
        tempfile.TemporaryDirectory(prefix="postgres-") as root,
        Postgres(Path(root)) as server,
        Lab(tmp_path, server.new_database()) as lab,
    ):
        lab.strike, lab.mend, lab.complaint = server.stop, server.start, "The ledger did not answer"
        yield lab


@pytest.fixture(params=[full_disk, stopped_postgres])
def lab(request, tmp_path, monkeypatch):
    # A cycle that cannot write cannot give its lease back either.
    monkeypatch.setattr(leases, "LEASE_S", 1)
    with request.param(tmp_path) as lab:
        yield lab


@contextmanager
def striking_before_write(lab, number):
    """Yields a list that is not empty once it has struck."""
    writing, numbers, struck = lab.ledger.database.writing, itertools.count(), []

    def counted():
        if next(numbers) == number:
            struck.append(lab.strike())
        return writing()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lab.ledger.database, "writing", counted)
        yield struck


def test_a_fault_before_any_write_of_the_submitting_cycle_loses_and_repeats_nothing(lab, monkeypatch):
    handed_over, submit = [], ShellBackend.try_submissions
    monkeypatch.setattr(
        ShellBackend, "try_submissions", lambda site, batches: handed_over.extend(batches) or submit(site, batches)
    )
    states_left = set()
    for number in itertools.count():
        job_set = lab.stage(COUNT_RUN, repeat=2)
        lab.ledger.leases.set("test", next_poll_at=0)
        with striking_before_write(lab, number) as struck:
            try:
                assert lab.poll()
            except LedgerError as error:
                assert lab.complaint in str(error)
                lab.mend()
            else:
                assert not struck
                break
        states_left.add(lab.jobs(job_set)[0].state)
        lab.finish(job_set)
    jobs = [job for job_set in lab.sets for job in lab.finish(job_set)]
    assert states_left == {"waiting", "submitting", "queued"}
    assert {(job.state, job.attempt.number) for job in jobs} == {("succeeded", 1)}
    assert sorted(lab.payload_runs()) == sorted(b.members[0].id for b in handed_over) == sorted(job.id for job in jobs)
    assert "aside" not in "".join(map(lab.timeline, jobs))


def test_a_waiting_task_is_told_and_sees_its_job_end(lab):
    job_set = lab.submit(COUNT_RUN + "echo 1 >out", outputs=["out"])
    lab.strike()

    def mend(told):
        wait_until(lambda: lab.complaint in "".join(told) and lab.payload_runs())
        lab.mend()

    [told] = timelines(lab, [job_set], mend)
    assert f"Polling failed, and will be tried again: {lab.complaint}" in told
    assert (lab.job(job_set).state, len(lab.payload_runs())) == ("succeeded", 1)


def test_a_submit_and_a_collection_fail_clearly_and_work_afterwards(lab):
    ended = lab.submit("echo 1 >out", outputs=["out"])
    lab.finish(ended)
    lab.strike()
    for work in (lambda: lab.submit(COUNT_RUN), lambda: lab.clean_up(ended)):
        with pytest.raises(LedgerError, match=lab.complaint):
            work()
    refused = lab.cli("drain", "test")
    assert (refused.returncode, lab.complaint in refused.stderr, "Traceback" in refused.stderr) == (1, True, False)
    lab.mend()
    assert (len(lab.ledger.jobs.newest(None, None, None, 9)), lab.directory(ended).exists()) == (1, True)
    assert Path(lab.collect(ended).jobs[0].outputs["out"]).read_text() == "1\n"
    assert (lab.result(COUNT_RUN).state, len(lab.payload_runs())) == ("succeeded", 1)


def test_a_ledger_that_is_made_on_a_full_disk_opens_once_there_is_room(tmp_path):
    with SmallDisk(tmp_path, "4m") as disk:
        disk.fill()
        with pytest.raises(LedgerError, match="The ledger's disk is full"):
            Ledger(f"sqlite:///{tmp_path}/ledger.db")
        disk.free()
        ledger = Ledger(f"sqlite:///{tmp_path}/ledger.db")
        assert ledger.leases.acquire("c", 1)
        ledger.database.close()
