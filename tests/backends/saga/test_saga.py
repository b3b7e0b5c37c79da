"""What is special to SAGA. The conformance suite has what it shares with every scheduler."""

import os

import psutil
import pytest

from airflow_hpc.backends.base import Question
from airflow_hpc.backends.saga import child as saga_child
from airflow_hpc.backends.saga import process as saga_process
from airflow_hpc.backends.saga.backend import explain
from airflow_hpc.backends.saga.dialect import Saga
from airflow_hpc.model.errors import InputError, LoginError
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import Envelope
from tests.conformance.saga import use_saga
from tests.support.processes import is_alive, kill, processes_with
from tests.support.waiting import wait_until


@pytest.fixture
def fork(request, lab):
    return use_saga(request, lab, "fork")


@pytest.fixture
def on_slurm(request, lab):
    return use_saga(request, lab, "slurm")


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    """The working directory, the home and the temporary folder."""
    folder = tmp_path_factory.mktemp("s")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


def backend(lab):
    return lab.engine.backend("test")


def running(lab, command="sleep 300"):
    job_set = lab.submit(command)
    lab.poll_until(lambda: lab.job(job_set).attempt.started_at)
    return job_set


def test_it_leaves_no_process_and_no_file(fork, scratch):
    job_set = fork.submit("sleep 300 & sleep 1", sweep={"N": [1, 2]})
    assert [job.state for job in fork.finish(job_set)] == ["succeeded"] * 2
    fork.clean_up(job_set)
    wait_until(lambda: not processes_with("HOME", str(scratch)), what=lambda: processes_with("HOME", str(scratch)))
    assert list(scratch.iterdir()) == []
    fork.run(backend(fork).observe(Question()))
    left = {path.name for path in fork.work_root.rglob("*") if path.is_file()}
    assert left == {"wrapper.sh", "notifications"}


def test_one_child_serves_all_the_jobs_of_a_round(fork, monkeypatch):
    orders, ask = [], saga_process._ask_child
    monkeypatch.setattr(saga_process, "_ask_child", lambda *a: orders.append(a[1]) or ask(*a))
    job_set = fork.submit("sleep 300", sweep={"N": [1, 2, 3]})
    fork.poll_until(lambda: len(orders) > 1)
    assert [(len(order["submit"]), len(order["look"])) for order in orders] == [(3, 0), (0, 3)]
    assert len({job.batch_id for job in fork.jobs(job_set)}) == 3
    fork.control("cancel", fork.jobs(job_set))


def test_another_process_reconnects_by_id_and_cancels(fork):
    job_set = running(fork, 'echo $$ >"$RUNS"; exec sleep 300')
    payload, job = psutil.Process(int(wait_until(fork.payload_runs)[0])), fork.job(job_set)
    [_, seen, _] = fork.run(backend(fork).ask_saga(look=[job.batch_id.replace("-", ".")]))
    assert seen["state"] == "Running"
    assert fork.run(backend(fork).cancel_batch_jobs([job.batch_id])) is None
    wait_until(lambda: not is_alive(payload))
    assert fork.finish(job_set)[0].state == "failed"


def test_sagas_done_is_no_success(fork):
    job_set = running(fork)
    job = fork.job(job_set)
    record = fork.work_root / ".saga/adaptors/shell_job" / job.batch_id.replace("-", ".")
    leader = psutil.Process(int((record / "rpid").read_text()))
    kill([leader.parent(), leader, *leader.children(recursive=True)])
    (record / "state").write_text("DONE \n")
    [_, seen, _] = fork.run(backend(fork).ask_saga(look=[record.name]))
    [job] = fork.finish(job_set)
    assert (seen["state"], job.state, job.reason) == ("Done", "failed", "lost")


def test_a_hang_ends_at_the_deadline_and_leaks_nothing(request, lab, scratch):
    use_saga(request, lab, "fork")
    (tools := lab.root / "bin").mkdir()
    (tools / "which").write_text("#!/bin/sh\nexec sleep 300\n")
    (tools / "which").chmod(0o755)
    lab.work_root.mkdir()
    lab.configure(saga_url="slurm://localhost", bin_dir=str(tools), command_timeout=3)
    assert lab.run(backend(lab).ask_saga())[-1] == {"failed": "it was silent for 3 s (command_timeout)."}
    wait_until(lambda: not processes_with("HOME", str(scratch)))
    assert list(scratch.iterdir()) == []


def test_resources_and_the_scripts_directives_reach_slurm(on_slurm, slurm):
    on_slurm.write("job.sh", '#!/bin/sh\n#SBATCH --comment="two words"\n#SBATCH --cpus-per-task=3\nsleep 300\n')
    job = on_slurm.job(on_slurm.submit(script="job.sh", resources={"memory": "64MB", "walltime": "7m"}))
    shown = slurm.run("scontrol", "show", "job", job.batch_id)
    for fact in (
        "Comment=two words",
        "CPUs/Task=3",
        "NumTasks=1 ",
        "MinMemoryNode=6",
        "TimeLimit=00:07:00",
    ):
        assert fact in shown


def test_slurms_refusal_fails_the_job_with_its_words(on_slurm):
    job = on_slurm.job(on_slurm.submit("true", resources={"queue": "nowhere"}))
    assert (job.state, job.reason) == ("failed", "rejected")
    assert "invalid partition" in job.detail.lower()


def test_an_id_that_shows_our_token_nowhere_is_not_cancelled(on_slurm, slurm):
    job_set = on_slurm.submit("true", scheduler_args=["--begin=now+3600"])
    batch_id = on_slurm.job(job_set).batch_id
    slurm.run("scontrol", "update", f"JobId={batch_id}", "Name=theirs", "WorkDir=/tmp")
    on_slurm.control("cancel", on_slurm.jobs(job_set))
    assert slurm.run("squeue", "-h", "-j", batch_id, "-o", "%T") == "PENDING\n"
    slurm.run("scancel", batch_id)


@pytest.mark.parametrize("names", ["kept", "forgotten"])
def test_an_adaptor_whose_scheduler_we_do_not_know(on_slurm, slurm, monkeypatch, names):
    """Slurm plays that scheduler, so that SAGA alone gives the states."""
    monkeypatch.setattr("airflow_hpc.backends.saga.dialect._KNOWN", {})
    if names == "forgotten":
        ask = saga_process._ask_child

        async def without_names(*arguments):
            return [answer | {"name": None} for answer in await ask(*arguments)]

        monkeypatch.setattr(saga_process, "_ask_child", without_names)
    job_set = on_slurm.submit('sleep "$S"', sweep={"S": [0, 300]})
    on_slurm.poll_until(lambda: [job.state for job in on_slurm.jobs(job_set)] == ["succeeded", "running"])
    [job] = on_slurm.control("cancel", on_slurm.jobs(job_set)[1:])
    assert job.state == "cancelled"
    assert f"scancel {job.batch_id}" in slurm.calls("scancel")


def test_an_unknown_host_key_is_refused_before_saga_starts(request, lab, sshd, monkeypatch):
    use_saga(request, lab, "ssh")
    monkeypatch.setenv("AIRFLOW_CONN_CLUSTER", sshd.connection(known_hosts=os.devnull))
    monkeypatch.delattr(saga_process, "_ask_child")
    with pytest.raises(LoginError, match="unknown or has changed"):
        lab.run(backend(lab).ask_saga())


def test_saga_logs_in_nowhere_itself(request, lab, sshd):
    use_saga(request, lab, "ssh")
    before = sshd.logins()
    assert lab.job(lab.submit("true")).batch_id
    assert sshd.logins() == before + 1


def test_a_url_that_names_another_host(request, lab):
    use_saga(request, lab, "ssh").configure(saga_url="ssh://elsewhere.invalid")
    job = lab.job(lab.submit("true"))
    assert job.reason == "rejected"
    assert "saga_url names elsewhere.invalid, but the cluster's login goes to 127.0.0.1" in job.detail


def test_an_adaptor_that_does_not_exist(fork):
    fork.configure(saga_url="nonesuch://localhost")
    [job] = fork.finish(fork.submit("true"))
    assert job.state == "failed" and "nonesuch" in job.detail


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"saga_url": "slurm+ssh://login"}, "ssh_conn_id or ssh_host, so give one"),
        ({"saga_url": "slurm://localhost", "ssh_conn_id": "x"}, "Add +ssh"),
        ({"saga_url": "ssh://me:hunter2@login", "ssh_conn_id": "x"}, "with no password"),
        ({"saga_url": "login.example.org"}, "write it like"),
        ({"work_root": "/scratch/my runs"}, "SAGA quotes nothing"),
        ({"submit_command": "vsub"}, "SAGA chooses"),
    ],
)
def test_an_entry_that_cannot_work(fork, keys, words):
    fork.configure(**keys)
    with pytest.raises(InputError, match=r"clusters\.yaml:\d+") as caught:
        backend(fork)
    assert words in str(caught.value) and "hunter2" not in str(caught.value)


def test_without_the_extra(fork, monkeypatch):
    monkeypatch.setattr("airflow_hpc.backends.saga.backend.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"needs radical\.saga: pip install"):
        fork.submit("true")


@pytest.mark.parametrize("words", ["Error finding PBS tools: ", "Couldn't find LSF tools: "])
def test_missing_commands_come_with_advice(words):
    assert "Set bin_dir" in explain(words)


@pytest.mark.parametrize(
    ("words", "expected"),
    [("error generating SGE script", "error generating SGE script: too many cpus"), ("too many cpus", "too many cpus")],
)
def test_a_refusal_keeps_the_reason_that_the_adaptor_chained(words, expected):
    error = ValueError(words)
    error.__cause__ = Exception("too many cpus")
    assert saga_child._words(error) == expected


@pytest.mark.parametrize(("url", "expected"), [("lsf+ssh://login", {}), ("sge+ssh://login", None)])
def test_only_lsf_is_given_an_empty_environment(url, expected):
    assert Saga(url).description(Envelope("n", "/d"), []).get("environment") == expected


def test_what_an_adaptor_may_lose_is_warned_about():
    saga, script = Saga("pbspro+ssh://login"), "#!/bin/sh\n#PBS -l select=2:ncpus=4\n#PBS -m abe\ncd .\n"
    request = saga.request(script, "job.sh", Resources(walltime=90, exclusive=True), Resources(queue="q"), [])
    description = saga.description(Envelope("n", "/d"), request.directives)
    asked = [description[key] for key in ("total_cpu_count", "processes_per_host", "wall_time_limit", "queue")]
    assert asked == [8, 4, 2, "q"]
    assert [warning.partition(": SAGA")[0] for warning in request.warnings] == [
        "resources",
        "job.sh:2: '#PBS -l select=2:ncpus=4'",
        "job.sh:3: '#PBS -m abe'",
    ]
    assert "exclusive" in request.warnings[0]
