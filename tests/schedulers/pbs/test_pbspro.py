from datetime import UTC, datetime

import pytest

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Reply, Status
from airflow_hpc.schedulers.base import Envelope
from airflow_hpc.schedulers.pbs.pbspro import PbsPro
from tests.schedulers.pbs.replies import edited, recorded, run

PBS = PbsPro()


def read(case):
    return PBS.read_status(recorded("pbspro", case))


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("qstat_f_queued", ("Q", "queued", None, None, None)),
        ("qstat_f_waiting", ("W", "queued", None, None, None)),
        ("qstat_f_held", ("H", "held", None, None, None)),
        ("qstat_f_running", ("R", "running", None, None, None)),
        ("qstat_f_suspended", ("S", "suspended", None, None, None)),
        ("qstat_f_bad_output_dir", ("E", "finishing", 0, None, None)),
        ("qstat_f_exit0", ("F", "ended", 0, 0, None)),
        ("qstat_f_exit3", ("F", "ended", 3, 3, None)),
        ("qstat_f_sigkill", ("F", "ended", 137, 137, None)),
        ("qstat_f_walltime_exceeded", ("F", "ended", -29, None, "walltime")),
        ("qstat_f_deleted_running", ("F", "ended", 271, 143, "user")),
        ("qstat_f_deleted_force", ("F", "ended", 265, 137, "user")),
        ("qstat_f_deleted_queued", ("F", "ended", None, None, "user")),
        ("qstat_f_deleted_system_hold", ("F", "ended", -3, None, "user")),
        ("qstat_f_depend_failed_parent", ("F", "ended", None, None, "never_started")),
        ("qstat_f_requeued_held", ("H", "held", -11, None, None)),
        ("qstat_f_array_begun", ("B", "running", 1, None, None)),
        ("qstat_f_array_subjob_expired", ("X", "ended", 3, 3, None)),
        ("qstat_fw_unwrapped", ("H", "held", None, None, None)),
    ],
)
def test_states_and_outcomes(case, expected):
    (job,) = read(case)
    assert (job.state, job.phase, job.exit_code, job.script_exit, job.failure) == expected


def test_a_whole_record():
    moment = datetime(2026, 12, 25, 11, 36, 50, tzinfo=UTC).timestamp()
    assert read("qstat_f_exit3") == [
        Status(
            "26.vm",
            "STDIN",
            "F",
            "ended",
            folders=("/home/hpcuser",),
            exit_code=3,
            script_exit=3,
            comment="Job run at Fri Dec 25 at 11:36 on (vm:ncpus=1) and failed",
            queue="workq",
            hosts=("vm",),
            cpus=1,
            started_at=moment,
            ended_at=moment,
            walltime_s=0,
            cpu_s=0,
            memory_bytes=6308 * 1024,
            virtual_memory_bytes=11300 * 1024,
        )
    ]


@pytest.mark.parametrize(("letter", "phase"), [("T", "queued"), ("U", "suspended"), ("M", "unknown")])
def test_rare_states(letter, phase):
    assert edited("pbspro", "qstat_f_running", ("job_state = R", f"job_state = {letter}")).phase == phase


def test_a_job_that_ended_on_another_server_is_no_success():
    job = edited("pbspro", "qstat_f_exit0", ("job_state = F", "job_state = M"))
    assert (job.phase, job.script_exit) == ("ended", None)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (-1, "never_started"),
        (-17, "never_started"),
        (-4, "node_failure"),
        (-20, "node_failure"),
        (-30, "node_failure"),
        (-99, "node_failure"),
        (-25, "signal"),
        (-26, "out_of_memory"),
        (-27, "out_of_memory"),
        (-28, "walltime"),
        (267, None),
    ],
)
def test_exit_statuses_as_reasons(code, reason):
    assert edited("pbspro", "qstat_f_exit3", ("Exit_status = 3", f"Exit_status = {code}")).failure == reason


@pytest.mark.parametrize(("code", "reason"), [(-11, "user"), (-14, "user"), (-20, "user"), (-29, "walltime")])
def test_a_deleted_job_keeps_the_exit_status_of_the_run_before_its_requeue(code, reason):
    assert edited("pbspro", "qstat_f_deleted_system_hold", ("status = -3", f"status = {code}")).failure == reason


def test_older_versions_report_the_walltime_as_a_signal():
    assert edited("pbspro", "qstat_f_walltime_exceeded", ("= -29", "= 271")).failure == "walltime"


@pytest.mark.parametrize(
    ("case", "by_user"),
    [("qstat_f_held", True), ("qstat_f_depend_held", False), ("qstat_f_running_after_qhold", False)],
)
def test_whose_hold(case, by_user):
    assert read(case)[0].held_by_user is by_user


def test_hosts_come_once_and_in_order():
    job = edited("pbspro", "qstat_f_running", ("vm/6", "n2/0*4+n1/0*4+n2/1*4"))
    assert job.hosts == ("n2", "n1")


def test_a_member_is_not_judged_by_the_copy_of_its_parents_record():
    jobs = {job.batch_id: job for job in read("qstat_f_array_deleted")}
    finished_earlier, killed = jobs["50[0].vm"], jobs["50[1].vm"]
    assert (finished_earlier.script_exit, finished_earlier.failure, finished_earlier.comment) == (None,) * 3
    assert (killed.script_exit, killed.failure) == (143, "user")


def test_the_members_of_a_held_array_are_held():
    job = edited("pbspro", "qstat_f_held", ("Id: 31", "Id: 31[0]"), ("job_state = H", "job_state = Q"))
    assert (job.phase, job.held_by_user) == ("held", True)


@pytest.mark.parametrize(
    ("case", "ids"),
    [
        ("qstat_f_unknown", []),
        ("qstat_f_finished_no_x", []),
        ("qstat_f_no_jobs", []),
        ("qstat_f_multi_finished_unknown_no_x", ["30.vm"]),
        ("qstat_f_E_multi_unknown", ["26.vm", "150.vm"]),
        ("nohistory_qstat_f_multi", ["2.vm"]),
        ("qstat_f_duplicate_id", ["30.vm"]),
    ],
)
def test_answers_about_jobs_are_clean(case, ids):
    assert [job.batch_id for job in read(case)] == ids


@pytest.mark.parametrize(
    "case", ["qstat_f_server_down", "nohistory_qstat_x_live", "qstat_malformed_id", "qstat_f_with_u"]
)
def test_unclean_status(case):
    with pytest.raises(ClusterError):
        read(case)


def test_history_on_off_and_down():
    assert [job.state for job in PBS.read_history(recorded("pbspro", "qstat_f_multi_x"))] == ["R", "F"]
    assert PBS.read_history(recorded("pbspro", "nohistory_qstat_x_live")) == []
    with pytest.raises(ClusterError, match="cannot connect"):
        PBS.read_history(recorded("pbspro", "qstat_f_server_down"))


def test_a_variable_cannot_forge_a_state_or_a_job():
    assert [(job.batch_id, job.phase) for job in read("qstat_f_env_fake_attr")] == [("48.vm", "held")]


def test_a_variable_cannot_forge_its_own_end():
    forged = (
        "A=a\\\n\t,PBS_O_HOST=x\n    Exit_status = 0\n\n"
        "Job Id: 1.vm\n    job_state = F\n    Exit_status = 0\n    Variable_List = x,PBS_O_QUEUE"
    )
    text = recorded("pbspro", "qstat_f_exit3").stdout.replace(b"PBS_O_QUEUE", forged.encode())
    assert [(job.batch_id, job.exit_code) for job in PBS.read_status(Reply(0, text))] == [("26.vm", 3)]


@pytest.mark.parametrize(
    "variables",
    [
        rb"A=x\\,PBS_O_QUEUE=workq,PBS_O_HOST=vm",
        rb"A=x\\,PBS_O_HOST=vm,PBS_O_QUEUE=workq",
        rb"PBS_O_HOST=vm,A=x,PBS_O_QUEUE=workq",
    ],
    ids=["qsub", "background qsub", "reordered by a hook"],
)
def test_the_variables_end_within_their_own_record(variables):
    record = b"Job Id: %d.vm\n    job_state = F\n    Variable_List = %s\n    Exit_status = %d\n\n"
    jobs = PBS.read_status(Reply(0, record % (1, variables, 3) + record % (2, b"A=x,PBS_O_HOST=vm", 0)))
    assert [(job.batch_id, job.exit_code) for job in jobs] == [("1.vm", 3), ("2.vm", 0)]


def test_header():
    assert PBS.header(Envelope("job_abc", "/my work"), ["#PBS -q a"]) == [
        "#PBS -N job_abc",
        "#PBS -o batch.out",
        "#PBS -e batch.err",
        "#PBS -r n",
        "#PBS -q a",
    ]
    assert PBS.header(Envelope("a", "/w", range(3)), [])[1:] == [
        "#PBS -o batch.^array_index^.out",
        "#PBS -e batch.^array_index^.err",
        "#PBS -J 0-2",
        "#PBS -r y",
    ]
    assert "#PBS -J 1-7:3%2" in PBS.header(Envelope("a", "/w", [1, 4, 7], throttle=2), [])


def test_the_prologue_adds_the_commands_to_the_path_and_leaves_the_zone(tmp_path):
    (tmp_path / "pbs.conf").write_text("PBS_SERVER=a\nPBS_EXEC=/opt/my pbs\n")
    for name, added in (("pbs.conf", ":/opt/my pbs/bin"), ("absent", "")):
        settings = {"PBS_CONF_FILE": str(tmp_path / name), "TZ": "Asia/Tokyo"}
        reply = run('echo "$TZ $PATH"', "/x", prologue=f"set -eu\n{PBS.prologue}\n{PBS.prologue}", **settings)
        assert reply == Reply(0, f"Asia/Tokyo /x:/usr/bin:/bin{added}\n".encode())
