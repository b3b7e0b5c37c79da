import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Answer, Reply
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.pbs_commands import read_receipt
from tests.schedulers.pbs_replies import DIALECTS, recorded, run

both = pytest.mark.parametrize("dialect", DIALECTS)


@both
@pytest.mark.parametrize(
    ("case", "answer"),
    [
        ("qsub_ok", Answer.ACCEPTED),
        ("qsub_array", Answer.ACCEPTED),
        ("qsub_bad_queue", Answer.REJECTED),
        ("qsub_bad_resource", Answer.REJECTED),
        ("qsub_exceeds_queue_walltime", Answer.REJECTED),
        ("qsub_name_space", Answer.REJECTED),
        ("qsub_queue_disabled", Answer.BUSY),
        ("qsub_user_queued_limit", Answer.BUSY),
        ("qsub_server_down", Answer.DOWN),
    ],
)
def test_recorded_receipts(dialect, case, answer):
    reply = recorded(dialect, case)
    receipt = DIALECTS[dialect].read_receipt(reply)
    assert (receipt.answer, receipt.batch_id) == (answer, reply.stdout.decode().strip() or None)
    assert receipt.batch_id or receipt.message == reply.message


@pytest.mark.parametrize(
    ("stdout", "batch_id"),
    [
        (b"Quota: 12.5 GB\n2024\n10.0.0.1\n77.head-1.example.org\n", "77.head-1.example.org"),
        (b"4.0d84d92bfbad\r\n", "4.0d84d92bfbad"),
        (b"77\n", "77"),
        (b"Hours left:\n77\n", None),
        (b"job 77.head is queued\n", None),
        (b"77.head\n78.head\n", None),
        (b"77.he", None),
        (b"", None),
    ],
)
def test_the_id_is_a_whole_line(stdout, batch_id):
    receipt = read_receipt(Reply(0, stdout))
    assert (receipt.answer, receipt.batch_id) == (Answer.ACCEPTED if batch_id else Answer.DOUBTFUL, batch_id)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(1),
        Reply(124, b"", b"banner"),
        Reply(137, b"", b"Killed"),
        Reply(1, b"77.head\n", b"qsub: Unknown queue"),
        Reply(1, b"", b"qsub: End of File"),
        Reply(1, b"", b"qsub: submit error (Time out)"),
        Reply(111, b"", b"Connection reset by peer\nqsub: cannot connect to server vm (errno=111)"),
    ],
)
def test_doubtful_receipts(reply):
    assert read_receipt(reply).answer is Answer.DOUBTFUL


@given(st.integers(-15, 255), st.binary(max_size=20), st.binary(max_size=20))
def test_any_receipt_can_be_read(code, stdout, stderr):
    receipt = read_receipt(Reply(code, stdout, stderr))
    assert (receipt.answer is Answer.ACCEPTED) == (receipt.batch_id is not None)
    assert receipt.batch_id is None or (code == 0 and receipt.batch_id.encode() in stdout.splitlines())


@pytest.fixture
def program(tmp_path):
    """Writes a command that notes its calls. In its body, `$call` counts them."""

    def write(name, body):
        log = tmp_path / f"{name}.calls"
        log.touch()
        (tmp_path / name).write_text(f"#!/bin/sh\necho \"$*\" >>'{log}'\ncall=$(wc -l <'{log}')\n{body}\n")
        (tmp_path / name).chmod(0o755)
        return lambda: log.read_text().splitlines()

    write("sleep", "")
    return write


@both
def test_a_dropped_connection_is_retried(dialect, program, tmp_path):
    record = "printf 'Job Id: 1.a\\n    job_state = R\\n    comment = %s\\n\\n' $TZ"
    calls = program("qstat", f"{record}; [ $call = 3 ] || {{ echo 'qstat: End of File' >&2; exit 1; }}")
    (command,) = DIALECTS[dialect].status_commands(["1.a"])
    (job,) = DIALECTS[dialect].read_status(run(command, tmp_path, TZ="Asia/Tokyo"))
    assert (job.phase, job.comment, len(calls())) == ("running", "UTC", 3)


@pytest.mark.parametrize(("words", "tries"), [("PBS server internal error", 3), ("Unauthorized Request", 1)])
def test_a_signal_is_retried_within_bounds(words, tries, program, tmp_path):
    calls, pauses = program("qsig", f"echo 'qsig: {words}' >&2; exit 163"), program("sleep", "")
    (command,) = DIALECTS["pbspro"].control_commands(Action.SUSPEND, ["1[2].a"], force=False)
    assert run(command, tmp_path) == Reply(163, b"", f"qsig: {words}\n".encode())
    assert (calls(), pauses()) == (["-s SIGSTOP 1[2].a"] * tries, ["1"] * (tries - 1))


def test_an_old_qstat_is_asked_without_the_newer_options(program, tmp_path):
    calls = program("qstat", "case $* in *-E*) echo 'usage: qstat' >&2; exit 2 ;; esac")
    (command,) = DIALECTS["pbspro"].history_commands(["1.a"], [])
    assert (run(command, tmp_path), calls()) == (Reply(0), ["-x -E -w -f 1.a", "-x -f 1.a"])


@both
def test_a_failed_selection_is_unclean_and_an_empty_one_asks_nothing(dialect, program, tmp_path):
    pbs, calls = DIALECTS[dialect], program("qstat", "")
    for command in pbs.find_commands(["a", "b"]) + pbs.list_commands():
        program("qselect", "")
        assert pbs.read_status(run(command, tmp_path)) == []
        for failure in ("exit 1", "echo 'qselect: Unauthorized Request' >&2"):
            program("qselect", failure)
            with pytest.raises(ClusterError):
                pbs.read_status(run(command, tmp_path))
    assert calls() == []


@both
def test_ten_thousand_ids_go_in_chunks(dialect, program, tmp_path):
    pbs, ids = DIALECTS[dialect], [f"1234567[{index}].head.cluster.example.org" for index in range(10_000)]
    (tmp_path / "ids").write_text("\n".join(ids) + "\n")
    program("qselect", f"cat '{tmp_path}/ids'")
    calls = program("qstat", "")
    for command in pbs.status_commands(ids) + pbs.list_commands():
        assert run(command, tmp_path) == Reply(0)
    assert [word for call in calls() for word in call.split() if word[0] != "-"] == ids * 2
    assert len(calls()) == (40 if dialect == "torque" else 20)
    assert pbs.status_commands([]) == pbs.find_commands([]) == pbs.history_commands([], []) == []


def test_a_dead_torque_is_not_tried_for_every_id(program, tmp_path):
    calls = program("qstat", "echo 'qstat: cannot connect to server a (errno=111)' >&2; exit 111")
    (command,) = DIALECTS["torque"].status_commands([f"{number}.a" for number in range(100)])
    with pytest.raises(ClusterError, match="cannot connect"):
        DIALECTS["torque"].read_status(run(command, tmp_path))
    assert calls() == ["-t -f 0.a"] * 3


@both
def test_a_name_stays_text(dialect, program, tmp_path):
    calls = program("qselect", "")
    (command,) = DIALECTS[dialect].find_commands(["a'$(touch x)*"])
    run(command, tmp_path, cwd=tmp_path)
    assert calls()[-1].endswith("-N a'$(touch x)*")
    assert not (tmp_path / "x").exists()
