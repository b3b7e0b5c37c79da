import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, Phase, Reply, Status
from airflow_hpc.model.states import Action, Reason
from airflow_hpc.schedulers.base import HistoryError
from airflow_hpc.schedulers.slurm.dialect import Slurm

SLURM = Slurm()
TRANSCRIPTS = Path(__file__).parents[2] / "transcripts" / "slurm"


def recorded(name):
    transcript = json.loads((TRANSCRIPTS / f"{name}.json").read_text())
    return Reply(transcript["exit_code"], transcript["stdout"].encode(), transcript["stderr"].encode())


def by_id(statuses):
    return {status.batch_id: status for status in statuses}


def line(state="RUNNING", code="0", nodes="n1", reason="None", name="job"):
    return f"7|{state}|{code}|debug|(null)|{nodes}|4|100|200|1-02:03:04|{reason}|7|{name}\n".encode()


def read(**fields):
    [status] = SLURM.read_status(Reply(0, line(**fields)))
    return status


def successes(statuses):
    return {
        status.batch_id
        for status in statuses
        if status.phase is Phase.ENDED and status.script_exit == 0 and status.failure is None
    }


@pytest.mark.parametrize(
    ("name", "answer", "batch_id"),
    [
        ("parsable", Answer.ACCEPTED, "3"),
        ("plain", Answer.ACCEPTED, "4"),
        ("warning_on_stderr", Answer.ACCEPTED, "8"),
        ("test_only", Answer.DOUBTFUL, None),
        ("controller_down", Answer.DOWN, None),
        ("partition_drained", Answer.BUSY, None),
        *((f"bad_{what}", Answer.REJECTED, None) for what in ("gres", "option", "partition", "time")),
        ("too_much_mem", Answer.REJECTED, None),
    ],
)
def test_recorded_receipts(name, answer, batch_id):
    receipt = SLURM.read_receipt(recorded(f"sbatch_{name}"))
    assert (receipt.answer, receipt.batch_id) == (answer, batch_id)
    assert batch_id or receipt.message.startswith("sbatch: ")


@pytest.mark.parametrize(
    ("stdout", "batch_id"),
    [
        (b"123;north\n", "123"),
        (b"Submitted batch job 123 on cluster north\n", "123"),
        (b"You have 500 hours left\n\xff\n123\r\n", "123"),
        (b"Submitted batch job 123\n123\n", "123"),
        (b"2026\n123\n", None),
        (b"quota 123\n", None),
        (b"12", None),
        (b"", None),
    ],
)
def test_an_id_is_a_whole_line_without_a_rival(stdout, batch_id):
    receipt = SLURM.read_receipt(Reply(0, stdout))
    assert (receipt.answer, receipt.batch_id) == (Answer.ACCEPTED if batch_id else Answer.DOUBTFUL, batch_id)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (Reply(1, stderr=b"Socket timed out on send/recv operation"), Answer.DOUBTFUL),
        (Reply(1, stderr=b"Unable to contact slurm controller (receive failure)"), Answer.DOUBTFUL),
        (Reply(1, stderr=b"Zero Bytes were transmitted or received"), Answer.DOUBTFUL),
        (Reply(1, stderr=b"Header lengths are longer than data received"), Answer.DOUBTFUL),
        (Reply(1, stderr=b"Received zero length message"), Answer.DOUBTFUL),
        (Reply(1, stderr=b"Received message length < 0"), Answer.DOUBTFUL),
        (Reply(1, stderr=b"I/O error writing script/environment to file"), Answer.DOWN),
        (Reply(1, stderr=b"There is a problem talking to the database: Connection refused."), Answer.DOWN),
        (Reply(1), Answer.DOUBTFUL),
        (Reply(137, stderr=b"Killed"), Answer.DOUBTFUL),
        (Reply(1, b"123\n", b"the site's hook failed"), Answer.DOUBTFUL),
        (Reply(1, stderr=b"QOSMaxSubmitJobPerUserLimit\nJob violates accounting/QOS policy"), Answer.BUSY),
        (Reply(1, stderr=b"AssocGrpSubmitJobsLimit\nJob violates accounting/QOS policy"), Answer.BUSY),
        (Reply(1, stderr=b"QOSMaxCpuPerJobLimit\nJob violates accounting/QOS policy"), Answer.REJECTED),
        (Reply(127, stderr=b"sh: sbatch: not found"), Answer.REJECTED),
    ],
)
def test_failed_submissions(reply, answer):
    assert SLURM.read_receipt(reply).answer is answer


@pytest.mark.parametrize(
    ("job", "phase", "failure", "script_exit"),
    [
        ("1", Phase.ENDED, None, 0),
        ("2", Phase.ENDED, None, 3),
        ("3", Phase.ENDED, None, 137),
        ("4", Phase.ENDED, Reason.USER, 143),
        ("5", Phase.ENDED, Reason.USER, None),
        ("7", Phase.RUNNING, None, None),
        ("8", Phase.HELD, None, None),
        ("9", Phase.ENDED, Reason.WALLTIME, 143),
        ("10", Phase.ENDED, Reason.NEVER_STARTED, None),
        ("11", Phase.QUEUED, None, None),
        ("12_1", Phase.ENDED, None, 1),
        ("13_2", Phase.ENDED, Reason.USER, None),
    ],
)
def test_recorded_status(job, phase, failure, script_exit):
    status = by_id(SLURM.read_status(recorded("status_mixed")))[job]
    assert (status.phase, status.failure, status.script_exit) == (phase, failure, script_exit)


@pytest.mark.parametrize(("count", "expected"), [("0r|", 0), ("2r|", 2), ("", None)])
def test_requeues_are_counted_where_the_reply_has_them(count, expected):
    status = read(state="CANCELLED", reason=f"{count}Priority")
    assert (status.requeues, status.comment) == (expected, "Priority")


def test_a_running_job_has_no_end_and_a_queued_one_no_start():
    common = {"queue": "debug", "cpus": 4}
    running = {"hosts": ("n1",), "started_at": 100, "walltime_s": 93_784}
    assert read() == Status("7", "job", "RUNNING", Phase.RUNNING, **common, **running)
    queued = read(state="PENDING", nodes="", reason="Priority")
    assert queued == Status("7", "job", "PENDING", Phase.QUEUED, comment="Priority", **common)


@pytest.mark.parametrize(
    ("state", "phase", "failure"),
    [
        *((state, Phase.ENDED, Reason.NODE_FAILURE) for state in ("PREEMPTED", "NODE_FAIL", "BOOT_FAIL")),
        ("OUT_OF_MEMORY", Phase.ENDED, Reason.OUT_OF_MEMORY),
        ("DEADLINE", Phase.ENDED, Reason.WALLTIME),
        ("FAILED", Phase.ENDED, None),
        *((state, Phase.QUEUED, None) for state in ("REQUEUED", "REQUEUE_FED", "EXPEDITING", "CONFIGURING")),
        *((state, Phase.HELD, None) for state in ("SPECIAL_EXIT", "REQUEUE_HOLD", "RESV_DEL_HOLD")),
        *((state, Phase.RUNNING, None) for state in ("RESIZING", "SIGNALING")),
        ("STAGE_OUT", Phase.FINISHING, None),
        ("STOPPED", Phase.SUSPENDED, None),
        ("SUSPENDED", Phase.SUSPENDED, None),
        ("COMPLETING", Phase.FINISHING, None),
        ("REVOKED", Phase.ENDED, None),
        ("NEWFANGLED", Phase.UNKNOWN, None),
    ],
)
def test_no_other_state_than_completed_has_exit_0(state, phase, failure):
    status = read(state=state)
    assert (status.phase, status.failure, status.script_exit) == (phase, failure, None)


@pytest.mark.parametrize(
    ("code", "expected"),
    [("768", 3), ("3:0", 3), ("139", 139), ("0:11", 139), ("253", None), ("4294967294", None), ("", None)],
)
def test_exit_codes_of_old_and_new_versions(code, expected):
    assert read(state="FAILED", code=code).script_exit == expected


@pytest.mark.parametrize(
    "reason",
    ["JobHeldUser", "JobHeldAdmin", "JobHoldMaxRequeue", "launch failed requeued held", "job requeued in held state"],
)
def test_holds(reason):
    status = read(state="PENDING", reason=reason)
    assert (status.phase, status.held_by_user) == (Phase.HELD, reason == "JobHeldUser")


def test_a_nodes_name_is_no_hold():
    assert read(state="PENDING", reason="ReqNodeNotAvail, UnavailableNodes:sheldon[01-04]").phase is Phase.QUEUED


@pytest.mark.parametrize(
    ("nodes", "hosts"),
    [
        ("n[08-10,7],gpu1", "n08 n09 n10 n7 gpu1"),
        ("r[1-2]n[1,3]-ib", "r1n1-ib r1n3-ib r2n1-ib r2n3-ib"),
        ("n[1-", ""),
        ("n[1-999999999]", ""),
        ("a[1-9999]b[1-9999]", ""),
    ],
)
def test_hosts(nodes, hosts):
    assert read(nodes=nodes).hosts == tuple(hosts.split())


def test_an_odd_record_harms_no_other():
    stdout = b"CLUSTER: north\n" + line(name="a|b\nc") + b"\xff\0|\n" + line(reason="x|y")
    statuses = SLURM.read_status(Reply(0, stdout))
    assert [(status.name, status.comment) for status in statuses] == [("a|b", None), ("job", "x|y")]


@pytest.mark.parametrize("name", ["squeue_purged", "squeue_unknown_all"])
def test_unknown_jobs_are_an_answer(name):
    assert SLURM.read_status(recorded(name)) == []


UNKNOWN_ID = recorded("squeue_purged").stderr


def test_a_job_that_one_of_several_clusters_knows():
    assert SLURM.read_status(Reply(1, line(), UNKNOWN_ID)) == [read()]


@pytest.mark.parametrize(
    "reply",
    [
        recorded("squeue_controller_down"),
        recorded("squeue_malformed_id"),
        Reply(0, line()[:-2]),
        Reply(0, b"7|RUNNING\n"),
        Reply(0, b"JOBID PARTITION NAME\n7 debug job\n"),
        Reply(0, stderr=b"squeue: error: Invalid user"),
        Reply(1, stderr=recorded("squeue_controller_down").stderr + UNKNOWN_ID),
        Reply(137, line()),
    ],
)
def test_anything_else_is_no_answer(reply):
    with pytest.raises(ClusterError):
        SLURM.read_status(reply)


def test_history_agrees_with_the_queue_and_adds_usage():
    history = by_id(SLURM.read_history(recorded("history_mixed")))
    queue = by_id(SLURM.read_status(recorded("status_mixed")))
    assert history.keys() == {"1", "2", "3", "4", "5", "6", "9", "10", "12_0", "12_1"}
    for field in ("name", "state", "failure", "hosts", "started_at", "ended_at", "walltime_s"):
        assert [getattr(one, field) for one in history.values()] == [getattr(queue[j], field) for j in history]
    assert [history[job].script_exit for job in "1235"] == [0, 3, 137, None]
    usage = {job: (one.cpu_s, one.memory_bytes, one.virtual_memory_bytes) for job, one in history.items()}
    assert usage["6"] == (1, 208_265_216, 224_854_016)
    assert usage["5"] == (None, None, None)


def test_history_of_an_array_that_never_started():
    statuses = SLURM.read_history(recorded("history_array_withdrawn"))
    assert [(one.batch_id, one.failure) for one in statuses] == [(f"1_{i}", Reason.USER) for i in range(4)]


def test_no_history_is_no_error():
    assert SLURM.read_history(recorded("sacct_disabled")) is None
    assert SLURM.read_history(recorded("history_unknown")) == []


@pytest.mark.parametrize("name", ["history_down", "history_frozen"])
def test_a_history_that_does_not_answer_is_not_an_empty_one(name):
    with pytest.raises(HistoryError, match="sacct gave no answer"):
        SLURM.read_history(recorded(name))


@pytest.mark.parametrize(("env", "expected"), [({}, []), ({"SLURM_CLUSTERS": "north"}, ["--clusters=north"])])
def test_history_is_asked_of_the_cluster_that_took_the_job(tmp_path, env, expected):
    (tmp_path / "sacct").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "sacct").chmod(0o755)
    [command] = SLURM.history_commands(["7"], [])
    words = subprocess.check_output(["/bin/sh", "-c", command], env={"PATH": str(tmp_path), **env}, text=True)
    assert words.splitlines()[4:-1] == [*expected, "--jobs=7"]


STEP_OUT_OF_MEMORY = recorded("history_mixed").stdout.replace(b"6.0|COMPLETED|0:0", b"6.0|OUT_OF_MEMORY|0:125")


def test_a_step_out_of_memory_fails_a_job_that_exits_0():
    status = by_id(SLURM.read_history(Reply(0, STEP_OUT_OF_MEMORY)))["6"]
    assert (status.script_exit, status.failure) == (0, Reason.OUT_OF_MEMORY)


READERS = [
    pytest.param(SLURM.read_status, recorded("status_mixed").stdout, {"1", "6", "12_0"}, id="squeue"),
    pytest.param(SLURM.read_history, STEP_OUT_OF_MEMORY, {"1", "12_0"}, id="sacct"),
]


def successes_in(reader, stdout):
    try:
        return successes(reader(Reply(0, stdout)))
    except ClusterError:
        return set()


@pytest.mark.parametrize(("reader", "stdout", "true"), READERS)
def test_no_cut_makes_a_success(reader, stdout, true):
    assert set().union(*(successes_in(reader, stdout[:end]) for end in range(len(stdout) + 1))) == true


def test_no_lost_line_break_hides_a_step_that_ran_out_of_memory():
    text, end = STEP_OUT_OF_MEMORY, STEP_OUT_OF_MEMORY.index(b"\n6.0|OUT_OF_MEMORY")
    cuts = [text[: end - before] + text[end + after :] for before in range(0, 60, 3) for after in range(1, 60, 3)]
    assert all("6" not in successes_in(SLURM.read_history, cut) for cut in cuts)


@pytest.mark.parametrize(("reader", "stdout", "true"), READERS)
@given(data=st.data())
def test_no_garbling_makes_a_success(reader, stdout, true, data):
    start, lost = data.draw(st.integers(0, len(stdout))), data.draw(st.integers(0, 60))
    noise = data.draw(st.binary(max_size=4) | st.text("0123456789|\n.:_[]", max_size=4).map(str.encode))
    assert successes_in(reader, stdout[:start] + noise + stdout[start + lost :]) <= true


def test_commands_fit_in_an_argument():
    ids = [f"{60_000_000 + number}_100000" for number in range(10_000)]
    names = [f"{number:0{SLURM.name_length}}" for number in range(10_000)]
    [status] = SLURM.status_commands(ids)
    cancels = SLURM.control_commands(Action.CANCEL, ids, False)
    commands = [status, *cancels, *SLURM.history_commands([], ids), *SLURM.find_commands(names)]
    assert max(map(len, commands)) < 128 * 1024
    assert [word for command in cancels for word in command.split()[1:]] == ids


def test_no_ids_no_commands():
    assert SLURM.status_commands([]) == SLURM.find_commands([]) == SLURM.history_commands([], []) == []
    assert SLURM.control_commands(Action.CANCEL, [], False) == []
