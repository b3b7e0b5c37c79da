"""Damage to one job's record in a status reply ends no job, makes no success, and leaves the other records alone."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Phase, Reply
from tests.fuzz.damage import damaged
from tests.schedulers.gridengine import test_replies as grid_engine
from tests.schedulers.pbs import replies as pbs_replies
from tests.schedulers.slurm.test_dialect import SLURM, recorded, successes

PBS_CASES = ["running", "exit0", "queued", "exit3", "held", "walltime_exceeded", "deleted_running", "deleted_queued"]


def pbs_records(dialect):
    """With ids that are apart by more than one slip."""
    texts = (pbs_replies.recorded(dialect, f"qstat_f_{case}").stdout for case in PBS_CASES)
    return [re.sub(rb"Job Id: \d+", b"Job Id: %d" % (7001 + 111 * n), text) for n, text in enumerate(texts)]


def slurm_records(case, name_field):
    """A job's steps are part of its record. The folder goes in before the name, which is last."""
    lines = [line.split(b"|") for line in recorded(case).stdout.splitlines(True) if b"|" in line]
    records = {}
    for fields in lines:
        fields[name_field:name_field] = [b"/runs/a b", fields[0]]
        job = fields[0].partition(b".")[0]
        records[job] = records.get(job, b"") + b"|".join(fields)
    return list(records.values())


READERS = {
    "pbspro": (pbs_replies.DIALECTS["pbspro"].read_status, pbs_records("pbspro"), b""),
    "torque": (pbs_replies.DIALECTS["torque"].read_status, pbs_records("torque"), b""),
    "squeue": (SLURM.read_status, slurm_records("status_mixed", 12), b""),
    "sacct": (SLURM.read_history, slurm_records("history_mixed", 14), b"end-of-history\n"),
}


@pytest.mark.parametrize("name", READERS)
def test_damage_stays_in_its_record(name):
    reader, records, end = READERS[name]

    def read(*texts):
        return {status.batch_id: status for status in reader(Reply(0, b"".join([*texts, end])))}

    for position, record in enumerate(records):
        before, after = records[position - 1], records[(position + 1) % len(records)]
        whole, others = read(before, record, after), read(before, after)
        body = record.rstrip(b"\n")
        for text in damaged(body, 1200 // len(records)):
            # A tab at the start would join it to the record before.
            found = read(before, text.lstrip(b"\t") + record[len(body) :], after)
            for batch_id, status in found.items():
                for moment in filter(None, [status.started_at, status.ended_at]):
                    assert datetime.fromtimestamp(moment, UTC).year < 3000, text
                if batch_id in whole and status.phase is Phase.ENDED:
                    assert whole[batch_id].phase is Phase.ENDED, text
            # Nothing in Torque's record could show that its exit status was changed to 0.
            if not (name == "torque" and b"exit_status = 0\n" in text):
                assert successes(found.values()) & whole.keys() <= successes(whole.values()), text
            # A line that cannot be read may be a step of the job before it, which is then asked about again.
            withheld = read(before).keys() - found.keys() if name == "sacct" else set()
            # Until the variables that PBS adds last, all may be a value that poses as a record.
            if name == "pbspro" and not re.search(rb"(?<!\\),PBS_O_(HOST|QUEUE)=", text.replace(b"\n\t", b"")):
                withheld = read(after).keys() - found.keys()
            assert all(found.get(key) == status for key, status in others.items() if key not in withheld), text


def test_damage_ends_no_job_of_grid_engine_and_breaks_no_reader():
    dialect, answers = grid_engine.DIALECT, 0
    for text in damaged(grid_engine.recorded("status_mixed").stdout, 300):
        with suppress(ClusterError):
            assert all(status.phase is not Phase.ENDED for status in dialect.read_status(Reply(0, text))), text
            answers += 1
    assert 0 < answers < 300
    for text in damaged(grid_engine.recorded("history_mixed").stdout, 100):
        assert all(status.batch_id[0].isdigit() for status in dialect.read_history(Reply(0, text))), text


@pytest.mark.parametrize("name", READERS)
def test_a_command_that_failed_gives_no_status(name):
    reader, records, end = READERS[name]
    for complaint in damaged(b"qstat: error: cannot connect to server head (errno=15010)\n", 50):
        with pytest.raises(ClusterError):
            reader(Reply(255, records[0] + end, complaint))
