import json
import os
import signal
import subprocess
import sys

import pytest
from tenacity import stop_after_delay
from typer.testing import CliRunner

from airflow_hpc.cli.main import app
from airflow_hpc.doctor.checks import LIST_MISSING_TOOLS
from tests.conformance.saga import use_saga
from tests.support.fake_pbs import FakePbs
from tests.support.processes import Daemon
from tests.support.waiting import free_port, wait_until


@pytest.fixture
def doctor(lab, monkeypatch):
    for name in ("AIRFLOW_HOME", "AIRFLOW__HPC__CLUSTERS_FILE", "AIRFLOW__HPC__LEDGER_URL"):
        monkeypatch.setenv(name, lab.env[name])
    monkeypatch.setenv("AIRFLOW__LOGGING__LOGGING_LEVEL", "CRITICAL")
    monkeypatch.chdir(lab.root)

    def run(*arguments, exit_code):
        done = CliRunner().invoke(app, ["doctor", *(arguments or ["test"])], catch_exceptions=False)
        assert done.exit_code == exit_code, done.output
        assert [path for path in lab.work_root.glob("*") if path.name not in (".saga", "shared")] == []
        return done.output

    return run


@pytest.fixture
def pbs(lab, request):
    def start(real, configured=None, **options):
        server = FakePbs(lab.root / "pbs", real, **options)
        request.addfinalizer(server.stop)
        lab.configure(scheduler=configured or real, bin_dir=str(server.bin_dir))
        return server

    return start


def fix_for(output, topic):
    lines = output.splitlines()
    [at] = [number for number, line in enumerate(lines) if line.startswith(f"failed   {topic}: ")]
    assert lines[at + 1].lstrip().startswith("Fix: ")
    return f"{lines[at]} {lines[at + 1]}"


def test_slurm_over_ssh(doctor, slurm_lab):
    output = doctor(exit_code=0)
    for line in (
        "ok       login: ",
        "ok       scheduler: slurm (slurm",
        "which sees work_root",
        "warning  job history",
    ):
        assert line in output
    assert slurm_lab.ledger.sets.of_run("doctor") == []


def test_saga(doctor, lab, request):
    use_saga(request, lab, "fork")
    output = doctor(exit_code=0)
    assert "ok       SAGA: fork://localhost" in output and "which sees work_root" in output


@pytest.mark.parametrize(("history", "level"), [(True, "ok      "), (False, "warning ")])
def test_job_history(doctor, pbs, history, level):
    pbs("pbspro", history=history)
    output = doctor(exit_code=0)
    assert f"{level} job history" in output
    assert ("job_history_enable" in output) is not history


@pytest.mark.parametrize(("real", "configured"), [("torque", "pbspro"), ("pbspro", "torque")])
def test_the_wrong_dialect(doctor, pbs, real, configured):
    server = pbs(real, configured)
    assert f"set `scheduler: {real}`" in fix_for(doctor(exit_code=1), "scheduler")
    assert not any(call.startswith("qsub") for call in server.calls())


def test_slurm_taken_for_pbs(doctor, lab, slurm):
    lab.configure(scheduler="pbspro", bin_dir=str(slurm.bin_dir))
    assert "set `scheduler: slurm`" in fix_for(doctor(exit_code=1), "scheduler")


def test_a_missing_command(doctor, pbs):
    (pbs("torque").bin_dir / "qsig").unlink()
    advice = fix_for(doctor(exit_code=1), "scheduler")
    assert "not found: qsig." in advice and "bin_dir" in advice and "setup" in advice


def test_a_server_that_is_down(doctor, pbs):
    pbs("pbspro").set_down(True)
    assert "ask the site" in fix_for(doctor(exit_code=1), "status")


def test_a_missing_tool(doctor, lab, monkeypatch):
    monkeypatch.setattr("airflow_hpc.doctor.checks.LIST_MISSING_TOOLS", f"PATH=/nowhere; {LIST_MISSING_TOOLS}")
    assert "not on PATH: awk cat" in fix_for(doctor(exit_code=1), "tools")


def test_a_setup_that_fails(doctor, lab, monkeypatch):
    monkeypatch.setenv("HOME", str(lab.root))
    (lab.root / ".bash_profile").write_text("echo Your quota is 93% full\n")
    lab.configure(setup="modul load pbs")
    output = doctor(exit_code=1)
    assert "modul: command not found" in fix_for(output, "setup")
    assert "which is ignored: Your quota is 93% full" in output


def test_a_work_root_that_cannot_be_made(doctor, lab):
    lab.configure(work_root=f"{lab.settings.clusters_file}/runs")
    assert "Set work_root" in fix_for(doctor(exit_code=1), "work_root")


def test_a_host_that_does_not_answer(doctor, lab, sshd, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_GONE", sshd.connection().replace(f": {sshd.port},", f": {free_port()},"))
    lab.configure(ssh_conn_id="gone")
    assert "Check the host and port" in fix_for(doctor(exit_code=1), "login")


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("client_loop: send disconnect: Broken pipe", "Check the host and port"),
        ("Could not resolve hostname clusters.yaml", "Check the host and port"),
        ("kex_exchange_identification: Connection closed", "Close other sessions"),
    ],
)
def test_the_words_of_a_failed_login_do_not_choose_the_advice(doctor, lab, monkeypatch, said, advice):
    shim = lab.write("bin/ssh", f"#!/bin/sh\necho '{said}' >&2; exit 255\n", executable=True)
    monkeypatch.setenv("PATH", f"{shim.parent}:{os.environ['PATH']}")
    # A busy host is tried for all of command_timeout, and a short one would also cut off a slow `ssh`.
    monkeypatch.setattr("airflow_hpc.backends.shell.session.stop_after_delay", lambda s: stop_after_delay(s / 1000))
    lab.configure(ssh_host="login")
    assert f"{said} " in (line := fix_for(doctor(exit_code=1), "login")) and advice in line


def test_errors_that_name_their_own_fix_get_no_other(doctor, lab, monkeypatch):
    lab.configure(status="offline")
    assert "marked offline" in (output := doctor(exit_code=1)) and "Fix:" not in output
    lab.configure(status=None, scheduler="saga", saga_url="fork://localhost", work_root=str(lab.root / "work"))
    monkeypatch.setattr("airflow_hpc.backends.saga.backend.find_spec", lambda name: None)
    assert "pip install" in (output := doctor(exit_code=1)) and "Fix:" not in output


@pytest.mark.parametrize(
    ("tool", "fault", "topic", "advice"),
    [
        ("mkdir", "sleep 30", "work_root", "raise command_timeout"),
        ("tar", "sleep 30", "trial job", "raise command_timeout"),
        ("tar", "echo Disk quota exceeded >&2; exit 2", "trial job", "Check the quota"),
    ],
)
def test_a_step_is_not_blamed_for_a_fault_under_it(doctor, lab, monkeypatch, tool, fault, topic, advice):
    shim = lab.write(f"bin/{tool}", f"#!/bin/sh\n{fault}\n", executable=True)
    monkeypatch.setenv("PATH", f"{shim.parent}:{os.environ['PATH']}")
    lab.configure(command_timeout=6 if "sleep" in fault else None)
    assert advice in fix_for(doctor(exit_code=1), topic)


def test_nodes_that_do_not_see_work_root(doctor, lab, slurm):
    submit = lab.root / "submit"
    submit.write_text('#!/bin/sh\nsed "s|/wrapper.sh|/unmounted/wrapper.sh|" job.sh | sbatch --parsable\n')
    submit.chmod(0o755)
    lab.configure(scheduler="slurm", bin_dir=str(slurm.bin_dir), submit_command=str(submit))
    assert "move work_root to a shared file system" in fix_for(doctor(exit_code=1), "trial job")


def test_a_queue_that_refuses_the_job(doctor, lab, pbs):
    pbs("pbspro")
    lab.configure(defaults={"queue": "nowhere"})
    advice = fix_for(doctor(exit_code=1), "trial job")
    assert "Unknown queue" in advice and "defaults" in advice


def queued(server):
    """Whether the server's first job is."""
    status = subprocess.run([server.bin_dir / "qstat", "-f", "1"], capture_output=True, check=False)
    return b"job_state = Q" in status.stdout


def test_a_job_that_never_starts_is_removed_at_the_deadline(doctor, lab, pbs):
    server = pbs("pbspro")
    lab.configure(defaults={"queue": "stopped"})
    assert "still queued after" in fix_for(doctor("test", "--timeout", "1s", exit_code=1), "trial job")
    assert not queued(server)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(lab, pbs, number):
    server, scratch = pbs("pbspro"), lab.root / "tmp"
    scratch.mkdir()
    lab.configure(defaults={"queue": "stopped"})
    command = [sys.executable, "-m", "airflow_hpc.cli", "doctor", "test"]
    with subprocess.Popen(command, env=lab.env | {"TMPDIR": str(scratch)}, cwd=lab.root) as process:
        try:
            wait_until(lambda: queued(server), 120)
        finally:
            process.send_signal(number)
    assert (process.returncode, queued(server)) == (130, False)
    assert [*lab.work_root.iterdir(), *scratch.iterdir()] == []


def test_topology_warnings(doctor, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor")
    output = doctor("test", "--no-job", exit_code=0)
    assert "warning  Airflow: CeleryExecutor runs tasks on several machines, but the ledger is SQLite" in output
    assert "Fix: Set [hpc] ledger_url" in output and "trial job" not in output


def test_a_cluster_that_does_not_exist(doctor):
    assert "Did you mean 'test'?" in doctor("tset", exit_code=2)


def test_each_pilots_request_is_checked(doctor, lab, pbs):
    pbs("pbspro")
    lab.configure(pilots={"small": {"resources": {"nodes": 2, "cpus": 4, "walltime": "1h"}}})
    assert "ok       pilot small: a worker asks for 2 node(s) of 4 cpu(s), for 1h" in doctor(
        "test", "--no-job", exit_code=0
    )
    lab.configure(pilots={"small": {"scheduler_args": ["-I"]}})
    assert "Correct pilots.small in clusters.yaml" in fix_for(doctor("test", "--no-job", exit_code=1), "pilot small")


def test_pilots_without_a_control_socket_are_warned_of(doctor, lab, sshd, request, tmp_path_factory):
    socket = tmp_path_factory.mktemp("control") / "s"
    options = {"Port": sshd.port, "IdentityFile": sshd.key_file, "UserKnownHostsFile": sshd.known_hosts}
    options = {name: str(value) for name, value in (options | {"ControlPath": socket}).items()}
    lab.configure(ssh_host="127.0.0.1", ssh_options=options, pilots={"small": {}})
    assert "warning  control socket: none is open" in doctor("test", "--no-job", exit_code=0)
    flags = [f"-o{name}={value}" for name, value in options.items()]
    master = Daemon(["ssh", "-MN", *flags, "127.0.0.1"], lab.root / "master.log")
    request.addfinalizer(master.stop)
    master.wait_until(socket.exists)
    assert "ok       control socket" in doctor("test", "--no-job", exit_code=0)


def test_the_containers_of_the_projects_experiments_are_tried(doctor, lab, images):
    keys = {"name": "test", "cluster": "test", "command": "false", "container": str(images.file)}
    lab.write("experiment.yaml", json.dumps(keys | {"env": images.env}))
    assert f"ok       container {images.file}: " in doctor(exit_code=0)
    lab.write("experiment.yaml", json.dumps(keys | {"env": {"PATH": "/usr/bin:/bin"}}))
    words = fix_for(doctor(exit_code=1), f"container {images.file}")
    assert "Neither apptainer nor singularity" in words and "name it in `modules`" in words
    assert "there is no /no.sif on the cluster" in doctor("test", "--container", "/no.sif", exit_code=1)
