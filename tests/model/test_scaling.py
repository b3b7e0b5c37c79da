"""How many workers a pool gets, how large they are, and when it pauses."""

import pytest

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Worker
from airflow_hpc.model.pilot import LeastSize, Pilot, PilotState
from airflow_hpc.model.rules.failing_workers import last_failure, pause
from airflow_hpc.model.rules.scaling import Demand, Hand, fit, scale
from airflow_hpc.model.shape import MEGABYTE, FreeNode, Shape
from airflow_hpc.model.states import Reason, State

HOUR = 3600
NOW = 100 * HOUR
FULL = Shape(nodes=2, cpus=8, gpus=2, memory_mb=1000, walltime_s=4 * HOUR)


def hand(name, used=None, shape=FULL, is_outdated=False):
    """It is queued unless it has used some of its time."""
    attempt = Attempt() if used is None else Attempt(walltime_s=used, heartbeat_at=NOW)
    state = State.QUEUED if used is None else State.RUNNING
    return Hand(Worker(name, "set", 0, "test", attempt=attempt, state=state), shape, is_outdated)


def waiting(count, running=0, **shape):
    return Demand(Shape(**shape), count, running)


@pytest.mark.parametrize(
    ("shape", "copies"),
    [({}, 16), ({"cpus": 3}, 4), ({"gpus": 1}, 4), ({"memory_mb": 600}, 2), ({"nodes": 2, "cpus": 4}, 2),
     ({"exclusive": True}, 2), ({"cpus": 9}, 0)],
)  # fmt: skip
def test_how_many_jobs_a_worker_holds(shape, copies):
    assert Shape(**shape).copies_in(FULL) == copies


@pytest.mark.parametrize(
    ("hands", "demand", "keys", "expected"),
    [
        pytest.param([], [waiting(17)], {}, {"add": 2}, id="rounds up"),
        pytest.param([], [waiting(8), waiting(2, gpus=1)], {}, {"add": 1}, id="sizes share"),
        pytest.param([hand("a", 1)], [waiting(999)], {"max": 3}, {"add": 2}, id="max"),
        pytest.param([hand("a")], [waiting(999)], {"backlog": 2}, {"add": 1}, id="backlog"),
        pytest.param([hand("a", 1)], [waiting(6, running=10)], {}, {}, id="has room"),
        pytest.param([hand("a", 1), hand("b", 1)], [], {"min": 1}, {"keep": "a"}, id="min"),
        pytest.param([hand("a", 1), hand("b")], [waiting(0, running=1)], {}, {"dismiss": "b"}, id="not needed"),
        pytest.param([hand("a"), hand("b")], [], {"min": 1}, {"dismiss": "b"}, id="queued for min"),
        pytest.param([hand("a", 3.9 * HOUR)], [], {"min": 1}, {"add": 1, "keep": "a"}, id="replaced in time"),
        pytest.param([hand("a", 3.9 * HOUR), hand("b", 1)], [], {"min": 1}, {"keep": "b"}, id="and then let go"),
        pytest.param([hand("a", 3.9 * HOUR)], [], {"min": 1, "max": 1}, {"keep": "a"}, id="but never past max"),
        pytest.param([hand("a", 2 * HOUR)], [waiting(1, walltime_s=3 * HOUR)], {}, {"add": 1}, id="too little time"),
        pytest.param(
            [hand("a", 1), hand("b", 1), hand("c")], [waiting(99)], {"max": 1}, {"dismiss": "c", "drain": "a"}, id="cut"
        ),
        pytest.param([hand("a", 1, is_outdated=True)], [waiting(1)], {}, {"add": 1, "drain": "a"}, id="outdated"),
        pytest.param([hand("a", 1, Shape())], [waiting(1, cpus=8)], {"max": 1}, {"drain": "a"}, id="too small"),
    ],
)
def test_what_a_pool_does(hands, demand, keys, expected):
    scaling = scale(hands, demand, FULL, Pilot(**{"max": 9, "backlog": 9, **keys}), NOW)
    done = {name: "".join(w.id for w in getattr(scaling, name)) for name in ("dismiss", "keep", "drain")}
    assert {name: value for name, value in {**done, "add": scaling.add}.items() if value} == expected


@pytest.mark.parametrize(
    ("free", "jobs", "expected"),
    [
        ([64, 64, 64], [], (2, 8)),
        ([8, 5], [], (2, 5)),
        ([8, 3], [], (1, 8)),
        ([8, 5], [Shape(cpus=6)], (1, 8)),
        ([8, 3], [Shape(nodes=2)], (2, 3)),
        ([1, 1], [], (2, 8)),
        ([], [], (2, 8)),
    ],
)
def test_a_worker_is_sized_to_what_is_free_and_to_the_jobs(free, jobs, expected):
    useless = [FreeNode(7, 1, None), FreeNode(7, 2, 999 * MEGABYTE)]
    size = fit(FULL, LeastSize(nodes=1, cpus=2), jobs, [*useless, *(FreeNode(cpus, 2, None) for cpus in free)])
    assert (size.nodes, size.cpus) == expected


def history(letters):
    """Failed, rejected, failed after long, out of walltime, cancelled, succeeded, queued, and at work."""
    kinds = {
        "f": (State.FAILED, Reason.EXIT_CODE, Attempt()),
        "r": (State.FAILED, Reason.REJECTED, Attempt()),
        "l": (State.FAILED, Reason.NODE_FAILURE, Attempt(walltime_s=HOUR)),
        "w": (State.FAILED, Reason.WALLTIME, Attempt()),
        "c": (State.CANCELLED, Reason.USER, Attempt()),
        "s": (State.SUCCEEDED, None, Attempt()),
        "q": (State.QUEUED, None, Attempt()),
        "a": (State.RUNNING, None, Attempt(heartbeat=1)),
    }
    made = enumerate(map(kinds.get, letters))
    return [Worker(str(n), "set", n, "test", attempt=at, state=state, reason=why) for n, (state, why, at) in made]


@pytest.mark.parametrize(
    ("letters", "seconds"),
    [("ff", None), ("fff", 240), ("ffcfq", 240), ("ffff", 480), ("f" * 99, HOUR), ("r", 60), ("ffsf", None),
     ("fffa", None), ("lll", None), ("www", None)],
)  # fmt: skip
def test_the_pause_doubles_with_each_failure_in_a_row(letters, seconds):
    state = pause(PilotState("test", "small"), history(letters), 30, NOW)
    assert state.paused_until == (seconds and NOW + seconds)
    assert pause(state, history(letters), 30, NOW + 1) == state


def test_a_runs_own_workers_may_use_up_their_walltime_but_not_keep_failing():
    reasons = [getattr(last_failure(history(letters), 3), "reason", None) for letters in ("wwww", "fsf", "fsff", "r")]
    assert reasons == [None, None, "never_started", "rejected"]
