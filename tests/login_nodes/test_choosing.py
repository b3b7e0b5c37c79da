"""Which node gets a command."""

import asyncio
import shutil

import pytest

from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import connect
from airflow_hpc.model.errors import ClusterError, InputError, LoginError
from airflow_hpc.schedulers.slurm.dialect import Slurm
from tests.support.waiting import wait_until

both_ways = pytest.mark.parametrize("way", ["ssh_conn_id", "ssh_host"])


def in_another_process(lab):
    async def ask():
        async with Engine("another", connect, lab.settings, lab.ledger) as engine:
            return (await engine.backend("test").shell.run("echo $NODE", "try")).decode().strip()

    return lab.run(ask())


@both_ways
def test_a_node_that_is_down_is_passed_over_and_the_next_is_kept(lab, nodes):
    one, two = nodes
    lab.work_root.mkdir()
    assert (nodes.run(), two.logins()) == ("one", 0)
    one.stop()
    assert nodes.run() == "two"
    one.start()
    assert (nodes.run(), in_another_process(lab), one.logins()) == ("two", "two", 1)
    assert (nodes.health.in_use, list(nodes.health.failures)) == ("two", ["one"])
    two.stop()
    assert nodes.run() == "one"
    assert (nodes.health.in_use, list(nodes.health.failures)) == ("one", ["two"])


def test_a_node_that_accepts_and_says_nothing(lab, nodes):
    nodes.nodes[0].freeze()
    lab.configure(command_timeout=5)
    assert nodes.run() == "two"
    assert "no answer in time" in nodes.health.failures["one"].reason


@both_ways
def test_a_node_that_hangs_does_not_run_the_command_when_it_wakes(lab, nodes):
    one, _ = nodes
    one.hang()
    lab.configure(command_timeout=5)
    nodes.run(f"echo $NODE >>{lab.runs_file}")
    one.wake()
    wait_until((one.root / "woke").exists)
    assert lab.payload_runs() == ["two"]


def test_a_command_that_fails_is_no_fault_of_the_node(nodes):
    for command, words in {"echo no >&2; false": "Cannot try: no", "kill -9 $$": "cut short"}.items():
        with pytest.raises(ClusterError, match=words):
            nodes.run(command)
    assert (nodes.run(), nodes.health.failures) == ("one", {})


@both_ways
@pytest.mark.parametrize(("fault", "words"), [("change_host_key", "host key"), ("refuse_logins", "was refused")])
def test_a_login_that_fails_is_told(nodes, caplog, fault, words):
    one, _ = nodes
    getattr(one, fault)()
    assert (nodes.run(), one.logins()) == ("two", 0)
    assert (nodes.health.failures["one"].refused, words in caplog.text) == (True, True)


@both_ways
def test_the_error_has_each_nodes_reason(nodes):
    one, two = nodes
    one.stop(), two.change_host_key()
    with pytest.raises(ClusterError, match=r"No login node .* one: Cannot reach .* two: The host key") as raised:
        nodes.run()
    assert (type(raised.value), nodes.health.in_use, two.logins()) == (ClusterError, None, 0)
    one.refuse_logins(), one.start()
    with pytest.raises(LoginError, match=r"one: The login .* two: The host key"):
        nodes.run()


def test_a_node_that_turns_us_away_is_left_for_another(lab, nodes, monkeypatch):
    one, _ = nodes
    monkeypatch.setattr("airflow_hpc.backends.shell.login_nodes._WAIT_WHEN_BUSY_S", 0)
    one.stop(), one.options.update(MaxSessions=0), one.start()
    assert nodes.run() == "two"
    assert "gets no session" in nodes.health.failures["one"].reason


def test_there_is_one_connection(lab, nodes):
    one, two = nodes

    async def many():
        shell = lab.engine.backend("test").shell
        return set(await asyncio.gather(*(shell.run("echo $NODE", "try") for _ in range(20))))

    assert (lab.run(many()), one.logins(), two.logins()) == ({b"one\n"}, 1, 0)
    # As another process does that cannot reach it.
    lab.ledger.leases.change_node_health("test", lambda h: h.after_failure("one", ClusterError("no"), lab.ledger.now()))
    assert (lab.run(many()), one.logins(), two.logins()) == ({b"two\n"}, 1, 1)
    wait_until(lambda: not one.sessions())


def test_a_work_root_that_is_gone_on_all_nodes_can_be_made_again(lab, nodes):
    lab.stage("true")
    shutil.rmtree(lab.work_root)
    assert lab.directory(lab.stage("true")).is_dir()
    assert nodes.health.in_use == "one"
    lab.sets.clear()


def test_a_list_of_one_is_that_one(lab, nodes):
    lab.configure(scheduler="local", ssh_conn_id=["two"])
    assert (nodes.run(), nodes.health.in_use) == ("two", None)


def test_any_dialect_of_plain_processes_is_refused(lab, monkeypatch):
    monkeypatch.setattr(Slurm, "runs_processes", True)
    lab.configure(scheduler="slurm", ssh_host=["one", "two"])
    with pytest.raises(InputError, match="plain processes on one host"):
        lab.engine.backend("test")
