import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Reply
from tests.schedulers.pbs.replies import DIALECTS, edited, recorded

CAPTURES = Path(__file__).parents[4] / "shared" / "captures"
NO_SUCCESSES = [
    ("pbspro", "qstat_f_exit3"),
    ("pbspro", "qstat_f_walltime_exceeded"),
    ("pbspro", "qstat_f_deleted_running"),
    ("pbspro", "qstat_f_depend_failed_parent"),
    ("pbspro", "qstat_f_bad_output_dir"),
    ("pbspro", "qstat_f_env_fake_attr"),
    ("torque", "qstat_f_exit3"),
    ("torque", "qstat_f_walltime_exceeded"),
    ("torque", "qstat_f_deleted_queued"),
    ("torque", "qstat_f_env_special"),
]


def read(dialect, text):
    with suppress(ClusterError):
        return DIALECTS[dialect].read_status(Reply(0, text))
    return []


def successes(jobs):
    return [job.batch_id for job in jobs if job.phase == "ended" and job.script_exit == 0 and not job.failure]


@pytest.mark.skipif(not CAPTURES.is_dir(), reason="Needs ../shared/captures.")
def test_captures_from_other_sites():
    expected = json.loads((CAPTURES / "expected.json").read_text())
    assert len(expected) >= 6
    for name, jobs in expected.items():
        found = read("torque" if name.startswith("torque") else "pbspro", (CAPTURES / name).read_bytes())
        assert {job.batch_id: (job.state, job.exit_code, job.walltime_s, job.memory_bytes) for job in found} == {
            batch_id: (job["state"], job["exit_status"], job["walltime_used_s"], job["mem_used_bytes"])
            for batch_id, job in jobs.items()
        }


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\t", b" " * 8),
        lambda text: b"Welcome to node 7\n" + text,
        lambda text: text.replace(b"PBS_O_LANG=", b"PBS_O_LANG=\xff\x00\x0c"),
        bytes.strip,
    ],
)
def test_the_same_record_in_another_form(dialect, change):
    text = recorded(dialect, "qstat_f_exit3").stdout
    assert read(dialect, change(text)) == read(dialect, text) != []


def test_a_value_that_wraps_inside_a_character():
    text = recorded("pbspro", "qstat_f_exit3").stdout.replace(b"= STDIN", b"= caf\xc3\n\t\xa9")
    assert read("pbspro", text)[0].name == "café"


def test_a_nul_does_not_get_through():
    assert edited("pbspro", "qstat_f_exit3", ("= STDIN", "= a\0b")).name == "a?b"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_odd_record_leaves_the_others_alone(dialect):
    odd = b"Job Id: 7.vm\n    job_state = Z\n    resources_used.mem = lots\n    stime = Fri Foo 99 1:2\n\n"
    good = recorded(dialect, "qstat_f_exit0").stdout
    first, *rest = read(dialect, odd + good)
    assert (first.phase, first.memory_bytes, rest) == ("unknown", None, read(dialect, good))


def test_a_complaint_counts_though_a_later_one_sets_the_exit_status():
    stderr = b"qstat: cannot connect to server b (errno=15010)\nqstat: Unknown Job Id 2.a\n"
    for reply in (Reply(153, b"", stderr), Reply(153), Reply(137)):
        with pytest.raises(ClusterError):
            DIALECTS["pbspro"].read_status(reply)


def test_exit_zero_is_not_believed_against_the_substate():
    assert edited("pbspro", "qstat_f_exit3", ("Exit_status = 3", "Exit_status = 0")).script_exit is None


@pytest.mark.parametrize(("dialect", "case"), NO_SUCCESSES)
def test_a_cut_reply_gives_the_true_outcome_or_none(dialect, case):
    text = recorded(dialect, case).stdout
    (whole,) = read(dialect, text)
    for length in range(len(text)):
        for job in read(dialect, text[:length]):
            assert job.batch_id == whole.batch_id
            if job.phase == "ended":
                assert (job.script_exit, job.failure) == (whole.script_exit, whole.failure)


@settings(max_examples=400)
@given(st.sampled_from(NO_SUCCESSES), st.data())
def test_garbling_makes_no_success_even_beside_a_real_one(source, data):
    dialect, case = source
    success = recorded(dialect, "qstat_f_exit0").stdout
    text = bytearray(recorded(dialect, case).stdout + success)
    # Nothing in Torque's record could show that the digit of its exit status was changed to 0.
    noise = st.binary(max_size=6).map(lambda junk: junk.replace(b"0", b"") if dialect == "torque" else junk)
    for _ in range(data.draw(st.integers(1, 5))):
        start = data.draw(st.integers(0, len(text)))
        text[start : start + data.draw(st.integers(0, 60))] = data.draw(noise)
    failed_id = read(dialect, recorded(dialect, case).stdout)[0].batch_id
    assert failed_id not in successes(read(dialect, bytes(text)))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_records_that_run_together_are_not_believed(dialect):
    texts = [recorded(dialect, case).stdout for case in ("qstat_f_deleted_queued", "qstat_f_exit0")]
    (job,) = read(dialect, texts[0].rstrip() + texts[1].replace(b"Job Id", b"J?b Id"))
    assert (job.phase, job.exit_code) == ("unknown", None)


@given(st.sampled_from(NO_SUCCESSES), st.text(max_size=30) | st.from_regex(r"[-0-9:.kwb/,+]{1,400}"))
def test_no_value_crashes_a_reader(source, value):
    dialect, case = source
    lines = recorded(dialect, case).stdout.decode().split("\n")
    for number, line in enumerate(lines):
        if " = " in line and "_status" not in line and "job_state" not in line:
            changed = [*lines[:number], f"{line.partition(' = ')[0]} = {value}", *lines[number + 1 :]]
            assert successes(read(dialect, "\n".join(changed).encode())) == []
