"""What `doctor`, `jobs` and a waiting task say of the nodes."""

import pytest
from typer.testing import CliRunner

from airflow_hpc.cli.main import app
from airflow_hpc.discovery.site import discover
from airflow_hpc.engine.cycle.timeline import Timeline


@pytest.fixture
def cli(lab, monkeypatch):
    for name in ("AIRFLOW_HOME", "AIRFLOW__HPC__CLUSTERS_FILE", "AIRFLOW__HPC__LEDGER_URL"):
        monkeypatch.setenv(name, lab.env[name])
    monkeypatch.setenv("AIRFLOW__LOGGING__LOGGING_LEVEL", "CRITICAL")
    monkeypatch.chdir(lab.root)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture
def doctor(lab, cli, monkeypatch):
    monkeypatch.setattr("airflow_hpc.doctor.login_nodes.SHOWS_WITHIN_S", 0)

    def run(exit_code):
        done = cli("doctor", "test", "--no-job")
        assert (done.exit_code, list(lab.work_root.glob("*"))) == (exit_code, []), done.output
        return done.output

    return run


def test_the_doctor_tries_every_node(doctor, slurm_nodes):
    one, two = slurm_nodes
    one.stop()
    output = doctor(exit_code=0)
    assert "warning  login node one: it is passed over. Cannot reach" in output
    assert "warning  shared work_root: not checked" in output
    assert "through two, which is in use" in output

    one.start()
    assert "ok       shared work_root: a file written on two is seen on one" in doctor(exit_code=0)
    assert (slurm_nodes.health.in_use, slurm_nodes.health.failures) == ("two", {})

    one.change_host_key()
    assert "failed   login node one: The host key" in doctor(exit_code=1)
    two.stop()
    assert "failed   login node two: Cannot reach" in doctor(exit_code=1)


def test_the_doctor_finds_a_node_that_cannot_stand_in(lab, doctor, slurm_nodes):
    _, two = slurm_nodes
    lab.work_root.mkdir()
    two.lose(lab.work_root)
    two.install("id", "#!/bin/sh\necho stranger\n")
    lab.configure(setup='[ "$NODE" = one ]')
    output = doctor(exit_code=1)
    assert f"failed   shared work_root: work_root on two is not the {lab.work_root} of one." in output
    assert "failed   login node two: it logs in as stranger" in output
    assert "failed   setup on two: " in output


def test_the_doctor_finds_two_names_for_one_node(doctor, slurm_nodes, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_TWO", slurm_nodes.nodes[0].connection())
    assert "warning  login node two: it leads to" in doctor(exit_code=0)


def test_init_looks_at_a_site_through_the_node_that_answers(lab, slurm, slurm_nodes):
    slurm_nodes.nodes[0].stop()
    given = {"ssh_host": ["one", "two"], "work_root": str(lab.work_root), "setup": f"PATH={slurm.bin_dir}:$PATH"}
    keys = lab.run(discover(given, "#SBATCH -n 1")).keys
    assert (keys["scheduler"], keys["ssh_host"]) == ("slurm", ["one", "two"])


def test_jobs_and_a_waiting_task_tell_of_the_node_in_use(lab, cli, nodes):
    def told():
        return [line.text for line in timeline.tell_clusters(lab.ledger.leases.states(), set())]

    timeline = Timeline(1, ["test"])
    lab.stage("true"), lab.sets.clear()
    assert told() == []
    nodes.nodes[0].stop(), nodes.run()
    passed_over, in_use = told()
    assert passed_over.startswith("The login node one of test is passed over: Cannot reach")
    assert (in_use, told()) == ("test is now reached through two.", [])
    said = cli("jobs").stderr
    assert "test is reached through two." in said
    assert "Warning: the login node one of test was passed over" in said
