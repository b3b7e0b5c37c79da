import asyncio

import pytest

from airflow_hpc.backends.shell.transport import ThisMachine
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.states import State
from airflow_hpc.web import tails
from airflow_hpc.web.backend import Backend
from tests.support.waiting import wait_until

LONG_LOG = "seq 100000; printf 'last \\377\\n'; sleep 600"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def job(lab):
    [job] = lab.wait_for(lab.submit(LONG_LOG), State.RUNNING)
    log = lab.attempt_folder(job) / "stdout"
    wait_until(lambda: log.exists() and b"last" in log.read_bytes())
    return job


@pytest.fixture
def commands(job, monkeypatch):
    """Those started on the cluster from now on."""
    started, start = [], ThisMachine.start
    monkeypatch.setattr(ThisMachine, "start", lambda self, command: started.append(command) or start(self, command))
    return started


def test_a_tail_is_bounded_while_live_and_once_stored(lab, client, job):
    live = client.get(f"/api/jobs/{job.id}/logs/stdout").json()
    assert live["text"].endswith("100000\nlast \ufffd\n")
    assert live["end"] - live["start"] == len(live["text"]) == tails.TAIL_BYTES
    lab.collect(lab.sets[0])
    assert client.get(f"/api/jobs/{job.id}/logs/stdout").json() == live | {"stored": True}


def test_views_send_nothing_to_the_cluster(client, job, commands):
    for path in ("", f"jobs/{job.id}", f"sets/{job.set_id}", "clusters", "usage", "benchmarks", "api/jobs"):
        client.get(f"/{path}").raise_for_status()
    assert commands == []


def test_many_browsers_cost_one_read(lab, job, commands, monkeypatch):
    shared = tails.Tails(Backend(lambda: lab.engine), clock := Clock())

    async def watch(browsers):
        return await asyncio.gather(*(shared.read(job, "stdout", False) for _ in range(browsers)))

    lab.run(watch(1))
    one_read = len(commands)
    lab.run(watch(50))
    assert len(commands) == one_read > 0
    clock.now += tails.FRESH_S
    assert len(set(lab.run(watch(50)))) == 1
    assert len(commands) == 2 * one_read

    monkeypatch.setattr(tails, "MOST_LOGS", 1)
    with pytest.raises(HpcError, match="Too many logs"):
        lab.run(shared.read(job, "stderr", False))


def test_a_cluster_that_failed_is_left_alone_for_a_while(lab, job, commands):
    shared = tails.Tails(Backend(lambda: lab.engine), clock := Clock())
    lab.configure(status="offline")
    with pytest.raises(HpcError, match="offline"):
        lab.run(shared.read(job, "stdout", False))
    lab.configure(status="online")
    clock.now += 10
    with pytest.raises(HpcError, match="offline"):
        lab.run(shared.read(job, "stderr", False))
    assert commands == []
    clock.now += 30
    assert b"last" in lab.run(shared.read(job, "stdout", False)).content
