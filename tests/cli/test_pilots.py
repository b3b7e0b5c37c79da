"""`airflow-hpc pilots`, and what the other commands make of a pilot's set."""

import json

import pytest
from typer.testing import CliRunner

from airflow_hpc.cli.main import app
from airflow_hpc.engine.pools import pilots as steering
from airflow_hpc.ledger.ledger import open_ledger
from tests.engine.pools.test_pilots import GATED, open_gate, pilot, states, submit
from tests.support.fake_pbs import FakePbs


@pytest.fixture
def cli(lab, monkeypatch):
    for name in ("AIRFLOW_HOME", "AIRFLOW__HPC__CLUSTERS_FILE", "AIRFLOW__HPC__LEDGER_URL"):
        monkeypatch.setenv(name, lab.env[name])
    monkeypatch.chdir(lab.root)

    def run(*arguments, exit_code=0):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == exit_code, done.output
        return done.stdout if "--json" in arguments else done.output

    return run


def shown(cli):
    [only] = json.loads(cli("pilots", "--json"))
    return only


def test_a_pilot_is_shown_drained_and_reset(lab, cli, monkeypatch):
    assert "No pilots" in cli("pilots")
    pilot(lab, cpus=5, resources={"walltime": "1h"})
    job_set = submit(lab, GATED, 3, resources={"cpus": 2})
    lab.poll_until(
        lambda: states(lab.jobs(job_set)) == ["running", "running", "queued"] and lab.workers()[0].attempt.heartbeat
    )
    [worker], figures = lab.workers(), shown(cli)
    assert figures["jobs"] == {"running": 2, "waiting": 1, "held": 0}
    assert figures["cores"] == {"busy": 4, "idle": 1, "queued": 0}
    [allocation] = figures["allocations"]
    assert 3000 < allocation["time_left_s"] <= 3600
    assert cli("pilots").splitlines()[-1].split()[:6] == [worker.id, worker.batch_id, "running", "1", "5", "4"]
    an_hour_on = lab.ledger.now() + 3600
    with monkeypatch.context() as later:
        later.setattr(open_ledger(lab.env["AIRFLOW__HPC__LEDGER_URL"]), "now", lambda: an_hour_on)
        assert "the workers on test were last seen 1h" in cli("pilots")

    assert cli("pilots", "resize", "test", "small", "--max", 0).startswith("test small: min 0, max 0. Its running")
    assert "min 0, max 0 (resized; clusters.yaml has min 0, max 1)" in cli("pilots")
    assert "the pilot small has max 0 since it was resized" in cli("jobs")
    [event] = [event for event in lab.ledger.events.of_job(worker) if "resized to min 0, max 0" in event.why]
    assert event.actor.endswith("(command line)")
    lab.poll_for(1)
    open_gate(lab)
    lab.poll_until(lambda: states(lab.workers()) == ["succeeded"])
    assert states(lab.jobs(job_set)) == ["succeeded", "succeeded", "queued"]

    assert cli("pilots", "resize", "test", "small", "--reset") == "test small: min 0, max 1, as in clusters.yaml.\n"
    assert (len(lab.workers(live=True)), shown(cli)["resized"]) == (1, False)
    assert states(lab.finish(job_set)) == ["succeeded"] * 3


def test_a_resize_makes_a_paused_pilot_try_again(lab, cli, request):
    pbs = FakePbs(lab.root / "pbs", "pbspro")
    request.addfinalizer(pbs.stop)
    lab.configure(scheduler="pbspro", bin_dir=str(pbs.bin_dir), poll_interval=600)
    pilot(lab, resources={"queue": "nowhere"})
    submit(lab, "true")
    lab.ledger.leases.set("test", nudged=True)
    lab.poll_until(lambda: shown(cli)["paused"])
    assert "Unknown queue" in shown(cli)["paused"]["reason"] and shown(cli)["paused"]["next_try_at"]
    assert "Next try: 20" in cli("pilots") and "the pilot small is paused" in cli("jobs")
    cli("pilots", "resize", "test", "small", "--max", 1)
    assert states(lab.workers()) == ["failed"] * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("tset small --max 1", "no cluster 'tset'"),
        ("test smal --max 1", "Did you mean 'small'"),
        ("local small --max 1", "Its pilots are: none"),
        ("test small", "Give a min, a max or both"),
        ("test small --reset --max 1", "Give a min, a max or both"),
        ("test small --max -1", "max must be from 0 to 10,000"),
        ("test small --min 10001 --max 10001", "min must be from 0 to 10,000"),
        ("test small --min 2", "more than max, which is 1"),
        ("test small --min 3 --max 2", "more than max, which is 2"),
    ],
)
@pytest.mark.fast
def test_a_bad_resize_is_refused_and_changes_nothing(lab, cli, arguments, words):
    pilot(lab)
    assert words in cli("pilots", "resize", *arguments.split(), exit_code=2)
    assert lab.ledger.pilots.on("test") == {}


@pytest.mark.fast
def test_a_resize_says_when_it_cannot_act_at_once(lab, cli, monkeypatch):
    pilot(lab)
    for status in ("offline", "draining"):
        lab.configure(status=status)
        assert f"Warning: test is {status}" in cli("pilots", "resize", "test", "small", "--min", 1)
    monkeypatch.setattr(steering, "_WAIT_FOR_TURN_S", 0)
    lab.ledger.leases.set("test", lease_until=lab.ledger.now() + 600)
    assert "Another process is busy" in cli("pilots", "resize", "test", "small", "--max", 2)
    assert (shown(cli)["min"], shown(cli)["max"], lab.workers()) == (1, 2, [])


def test_the_other_commands_know_a_pilots_set(lab, cli):
    pilot(lab)
    cli("pilots", "resize", "test", "small", "--min", 1)
    [worker] = lab.workers()
    job_set = submit(lab, "true")
    lab.finish(job_set)
    assert [(job["id"], job["pilot"]) for job in json.loads(cli("jobs", "--json"))] == [(f"{job_set.id}-0", "small")]
    assert "the pilot was resized to min 1, max 1" in cli("logs", worker.set_id, "--events")
    (lab.attempt_folder(worker) / "stderr").write_text("said by the worker\n")
    assert cli("logs", worker.id, "--stderr") == "said by the worker\n"

    lab.configure(pilots=None, keep={"failed": 0})
    assert shown(cli)["configured"] is None
    lab.ledger.leases.set("test", next_poll_at=0)
    assert cli("cancel", worker.set_id).startswith(f"{worker.id}: ")
    assert json.loads(cli("pilots", "--json")) == []
    used = {row["experiment"]: row["attempts"] for row in json.loads(cli("usage", "--json", "--by", "experiment"))}
    assert used == {"pilot small": 0, "test": 1}
    assert "no metrics" in cli("history", "pilot_small", exit_code=2)

    lab.clean_up(job_set)
    lab.reap()
    assert "which has been removed" in cli("logs", worker.id, exit_code=1)
    cli("prune", "--older-than", "0s")
    assert lab.timeline(worker) == ""
