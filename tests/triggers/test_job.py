"""A killed trigger, on the real engine. The test plays the triggerer and Airflow's API."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace

import httpx
import pytest

from airflow_hpc.triggers import job, kills


@pytest.fixture
def questions(lab, monkeypatch):
    """The URLs that ask for task states. Every task has been marked failed."""
    urls = []

    def get_task_states(dag_id, run_ids, task_ids):
        urls.append(httpx.URL("/task-instances/states", params={"dag_id": dag_id, "run_ids": run_ids}))
        return {run_id: {"wait": "failed"} for run_id in run_ids}

    monkeypatch.setattr("airflow.sdk.execution_time.task_runner.RuntimeTaskInstance.get_task_states", get_task_states)
    monkeypatch.setattr(kills, "new_engine", lambda _: lab.engine)
    return urls


def test_hundreds_of_runs_marked_at_once(questions):
    marked = [kills.Kill("dag", f"manual__2026-01-01T00:00:00.{n:06}+00:00", "wait", -1, [f"s{n}"]) for n in range(300)]
    assert kills._settle(marked) == {kill.set_ids[0] for kill in marked}
    assert max(len(str(url)) for url in questions) < 8000


@pytest.mark.parametrize(
    ("message", "calls_on_kill", "notes"), [("user", True, 1), ("user", False, 1), (None, True, 1), (None, False, 0)]
)
def test_a_kill_is_noted_once_whichever_way_it_comes(monkeypatch, message, calls_on_kill, notes):
    noted, trigger = [], job.HpcJobTrigger(["set"])
    monkeypatch.setattr(job, "follow", lambda _: asyncio.Event().wait())
    monkeypatch.setattr(kills.Kills, "add", lambda _, kill: noted.append(kill))
    ti = SimpleNamespace(dag_id="dag", run_id="run", task_id="wait", map_index=2)
    monkeypatch.setattr(job.HpcJobTrigger, "task_instance", property(lambda _: ti))

    async def kill():
        running = asyncio.ensure_future(anext(trigger.run()))
        await asyncio.sleep(0)
        running.cancel(message)
        with suppress(asyncio.CancelledError):
            await running
        if calls_on_kill:
            await trigger.on_kill()

    asyncio.run(kill())
    assert noted == [kills.Kill("dag", "run", "wait", 2, ["set"])] * notes


def test_it_does_not_fire_before_the_scheduler_can_have_heard_of_the_deferral(monkeypatch):
    async def fires_at_once(task_instance):
        trigger = job.HpcJobTrigger(["ended"])
        monkeypatch.setattr(trigger, "_kill", lambda: task_instance)
        firing = asyncio.ensure_future(anext(trigger.run()))
        await asyncio.wait([firing], timeout=0.2)
        return not firing.cancel()

    monkeypatch.setattr(job, "follow", lambda set_ids: asyncio.sleep(0))
    assert [asyncio.run(fires_at_once(task_instance)) for task_instance in (None, "a task's")] == [True, False]
