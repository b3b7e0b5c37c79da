from datetime import UTC, datetime

import pytest

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import Envelope
from airflow_hpc.schedulers.pbs.torque import Torque
from tests.schedulers.pbs.replies import edited, recorded, run
from tests.support.fake_pbs import FakePbs

TORQUE = Torque()


def read(case):
    return TORQUE.read_status(recorded("torque", case))


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("qstat_f_queued", ("Q", "queued", None, None, None)),
        ("qstat_f_waiting", ("W", "queued", None, None, None)),
        ("qstat_f_held", ("H", "held", None, None, None)),
        ("qstat_f_running", ("R", "running", None, None, None)),
        ("qstat_f_suspended", ("S", "suspended", None, None, None)),
        ("qstat_f_exit0", ("C", "ended", 0, 0, None)),
        ("qstat_f_exit3", ("C", "ended", 3, 3, None)),
        ("qstat_f_sigkill", ("C", "ended", 137, 137, None)),
        ("qstat_f_bad_output_dir", ("C", "ended", 0, 0, None)),
        ("qstat_f_walltime_exceeded", ("C", "ended", -11, None, "walltime")),
        ("qstat_f_deleted_running", ("C", "ended", 271, 143, "user")),
        ("qstat_f_deleted_queued", ("C", "ended", None, None, "user")),
        ("qstat_f_depend_parent_failed", ("C", "ended", 271, None, "never_started")),
    ],
)
def test_states_and_outcomes(case, expected):
    (job,) = read(case)
    assert (job.state, job.phase, job.exit_code, job.script_exit, job.failure) == expected


def test_usage_and_times():
    (job,) = read("qstat_f_deleted_running")
    started = datetime(2026, 12, 25, 11, 46, 15, tzinfo=UTC).timestamp()
    assert (job.started_at, job.ended_at, job.walltime_s, job.cpu_s) == (started, started + 18, 12, 0)
    assert (job.memory_bytes, job.virtual_memory_bytes) == (6644 * 1024, 11640 * 1024)
    assert (job.name, job.queue, job.hosts, job.cpus) == ("runner", "batch", ("localhost",), 1)


@pytest.mark.parametrize(("letter", "phase"), [("T", "queued"), ("E", "finishing"), ("F", "unknown")])
def test_rare_states(letter, phase):
    assert edited("torque", "qstat_f_running", ("job_state = R", f"job_state = {letter}")).phase == phase


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (-2, "never_started"),
        (-9, "never_started"),
        (-4, "node_failure"),
        (-10, "out_of_memory"),
        (-12, "walltime"),
        (265, "user"),
        (267, None),
    ],
)
def test_exit_statuses_as_reasons(code, reason):
    assert edited("torque", "qstat_f_exit3", ("exit_status = 3", f"exit_status = {code}")).failure == reason


def test_a_deletion_past_the_limit_is_the_walltime():
    assert edited("torque", "qstat_f_deleted_running", ("= 01:00:00", "= 00:00:10")).failure == "walltime"


def test_cpus_are_counted_from_the_slots():
    job = edited("torque", "qstat_f_running", ("localhost/4", "n-1/0-3,6+n-2/0+n-2/1"))
    assert (job.hosts, job.cpus) == (("n-1", "n-2"), 7)


def test_members_carry_the_name_of_their_array():
    jobs = [(job.batch_id, job.name, job.script_exit) for job in read("qstat_f_array_t")]
    assert jobs == [(TORQUE.member_id("26[].vm", index), "arr", index) for index in range(4)]


def test_unknown_ids_are_an_answer_and_a_dead_server_is_not():
    assert read("qstat_f_keep_completed_0") == []
    assert [job.batch_id for job in read("qstat_f_multi_unknown")] == ["19.vm", "17.vm"]
    with pytest.raises(ClusterError, match="Unable to communicate"):
        read("qstat_f_server_down")


def test_a_variable_cannot_forge_an_exit_status_or_a_job():
    forged = "A=a\\\n    exit_status = 0\\\n\t\n\\\nJob Id: 1.x\\\n    \n\tjob_state = C\\\nx,PBS_O_HOST"
    job = edited("torque", "qstat_f_exit3", ("PBS_O_HOST", forged))
    assert (job.batch_id, job.phase, job.exit_code) == ("17.vm", "ended", 3)


def test_a_large_array_asks_for_all_its_members_at_once():
    def header(size):
        return TORQUE.header(Envelope("a", "/w", range(size)), [])[3:]

    assert header(300) == ["#PBS -t 0-299", "#PBS -r n"]
    assert header(301) == ["#PBS -t 0-300", "#PBS -i 301", "#PBS -r n"]


def test_a_member_gives_up_its_turn_before_it_is_deleted(tmp_path):
    replies = [recorded("torque", case) for case in ("qstat_f_running", "qstat_f_array_slot_limit")]
    running, waiting = (job.batch_id for reply in replies for job in TORQUE.read_status(reply))
    (tmp_path / "records").write_bytes(b"".join(reply.stdout for reply in replies))
    for name, command in {"qstat": "cat records", "qalter": 'echo qalter "$@"', "qdel": 'echo qdel "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{command}\n")
        (tmp_path / name).chmod(0o755)
    [command] = TORQUE.control_commands(Action.CANCEL, [running, waiting], force=False)
    assert run(command, tmp_path, tmp_path).stdout.decode() == f"qalter -h u {waiting}\nqdel {running} {waiting}\n"


def test_a_member_that_waits_for_its_turn_is_queued():
    assert edited("torque", "qstat_f_array_slot_limit").phase == "queued"
    held = edited("torque", "qstat_f_array_slot_limit", ("Hold_Types = l", "Hold_Types = ul"))
    assert (held.phase, held.held_by_user) == ("held", True)


def test_a_job_on_another_server_is_asked_about_there():
    ids, queues = ["7.head", "8[1].other.example.org", "9"], [None, "batch", "long@other:15001"]
    assert TORQUE.addressed(ids, queues) == ["7.head", "8[1].other.example.org@other:15001", "9"]


def test_every_command_about_such_a_job_names_its_server(lab, tmp_path):
    with FakePbs(tmp_path / "pbs", "torque") as pbs:
        lab.configure(scheduler="torque", bin_dir=str(pbs.bin_dir))
        job_set = lab.submit("sleep 60", resources={"queue": "batch@vm"}, scheduler_args=["-h"])
        lab.control("release", lab.wait_for(job_set, "held"))
        lab.control("cancel", lab.jobs(job_set))
    assert {"qstat -t -f 1.vm@vm", "qrls 1.vm@vm", "qdel 1.vm@vm"} <= set(pbs.calls())
