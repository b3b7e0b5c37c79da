import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.model.evidence import Answer, Reply
from airflow_hpc.schedulers.pbs.receipts import read_receipt
from tests.schedulers.pbs.replies import DIALECTS, recorded


@pytest.mark.parametrize("dialect", DIALECTS)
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
        (b"77[].head:15011\n", "77[].head:15011"),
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
        Reply(111, b"", b"qsub: End of File\nqsub: cannot connect to server vm (errno=111)"),
        Reply(255, b"", b"Failed to recv data from background qsub"),
        Reply(183, b"", b"qsub: Error (15031) submitting job"),
        Reply(57, b"", b"qsub: Failed to save job/resv, refer server logs for details"),
        Reply(210, b"", b"qsub: submit error (Bad DIS based Request Protocol MSG=cannot decode message)"),
        Reply(11, b"", b"qsub: submit error (Error saving file)"),
        Reply(16, b"", b"qsub: submit error (Can not establish connection)"),
        Reply(0, b"", b"qsub: Unknown queue"),
    ],
)
def test_doubtful_receipts(reply):
    assert read_receipt(reply).answer is Answer.DOUBTFUL


@pytest.mark.parametrize(
    ("code", "words", "answer"),
    [
        (162, "Connection timed out\nqsub: cannot connect to server vm (errno=15010)", Answer.DOWN),
        (183, "Communication failure.\nqsub: cannot connect to server vm (errno=15031)", Answer.DOWN),
        (33, "socket_connect_unix failed: 15137\nqsub: cannot connect to server (null) (errno=15137)", Answer.DOWN),
        (13, "qsub: Server connection table full", Answer.BUSY),
        (187, "qsub: submit error (No free connections)", Answer.BUSY),
        (31, "qsub: submit error (Client connection not found. Possible transient failure. Please try)", Answer.BUSY),
        (63, "qsub: submit error (Please correct any settings and then unset the ghost_queue setting)", Answer.BUSY),
        (187, "qsub: Unknown resource: sockets", Answer.REJECTED),
        (189, "qsub: submit error (Unknown resource type  Resource_List.timeout)", Answer.REJECTED),
        (1, "qsub: directive error: -Y socket", Answer.REJECTED),
        (3, "qsub: Array job exceeds server or queue size limit", Answer.REJECTED),
    ],
)
def test_the_words_in_the_schedulers_sources(code, words, answer):
    assert read_receipt(Reply(code, b"", words.encode())).answer is answer


@pytest.mark.parametrize(
    ("case", "answer"),
    [("qsub_bad_queue", Answer.REJECTED), ("qsub_user_queued_limit", Answer.BUSY), ("qsub_server_down", Answer.DOWN)],
)
def test_vsub_in_debug_mode_prints_the_complaint_on_one_line_and_exits_zero(case, answer):
    assert read_receipt(Reply(0, b" ".join(recorded("torque", case).stderr.split()) + b"\n")).answer is answer


@given(st.integers(-15, 255), st.binary(max_size=20), st.binary(max_size=20))
def test_any_receipt_can_be_read(code, stdout, stderr):
    receipt = read_receipt(Reply(code, stdout, stderr))
    assert (receipt.answer is Answer.ACCEPTED) == (receipt.batch_id is not None)
    assert receipt.batch_id is None or (code == 0 and receipt.batch_id.encode() in stdout.splitlines())
