import pytest

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.states import Action
from tests.schedulers.pbs.replies import DIALECTS, run

both = pytest.mark.parametrize("dialect", DIALECTS)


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


@both
def test_the_site_cannot_change_the_prefix_of_our_directives(dialect, tmp_path):
    reply = run('echo "${PBS_DPREFIX-unset}"', tmp_path, prologue=DIALECTS[dialect].prologue, PBS_DPREFIX="#X")
    assert reply == Reply(0, b"unset\n")


@pytest.mark.parametrize(
    ("dialect", "deleted", "signalled"), [("pbspro", ["-W force 1.a"], []), ("torque", ["1.a"], ["-s SIGKILL 1.a"])]
)
def test_a_forced_cancel(dialect, deleted, signalled, program, tmp_path):
    qdel, qsig = program("qdel", ""), program("qsig", "exit 1")
    (command,) = DIALECTS[dialect].control_commands(Action.CANCEL, ["1.a"], force=True)
    assert (run(command, tmp_path), qdel(), qsig()) == (Reply(0), deleted, signalled)
