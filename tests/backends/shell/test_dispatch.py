"""A worker's choices, look by look, with each awk that is installed."""

import os
import shutil
import subprocess
from importlib.resources import files

import pytest

from airflow_hpc.backends.shell.boards import post_commands
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.board import Board, Queue
from airflow_hpc.model.job import Job
from airflow_hpc.model.shape import Shape

pytestmark = pytest.mark.fast


class Worker:
    """Two nodes of four cores and two GPUs. A lane that it starts claims one job, and stays."""

    def __init__(self, root, awk):
        self.root, self.awk, self.queues, self.lanes, self.state, self.now = root, awk, [], {}, [], 1000
        self.limit = 3600
        (root / "lanes").mkdir()

    def offer(self, run, count, priority=0, warn_before=None, **shape):
        folder = self.root / f"it's {run}"
        jobs = [Job("", run, n, "", attempt=Attempt(token=f"{len(self.queues)}t{n}")) for n in range(count)]
        for job in jobs:
            (folder / "attempts" / job.token).mkdir(parents=True)
        self.queues.append(Queue(run, str(folder), priority, Shape(**shape), jobs, warn_before=warn_before))
        self.post()

    def post(self, **keys):
        for command in post_commands(Board([str(self.root)], self.queues, 60, 600, **keys)).values():
            subprocess.run(["sh", "-c", command], check=True)

    def look(self, later=1):
        """Returns the new lanes' settings."""
        self.now += later
        figures = {"now": self.now, "left": 1001 + self.limit - self.now, "limit": self.limit, "allocation": "me"}
        options = [
            word
            for key, n in (figures | {"cpus": 4, "gpus": 2, "memory": 100}).items()
            for word in ("-v", f"{key}={n}")
        ]
        lines = subprocess.check_output(
            [self.awk, "-f", str(files("airflow_hpc.backends.shell") / "dispatch.awk"), *options],
            input="\n".join(["node a", "node b", *(f"live {n}" for n in self.lanes), *self.state, ""]),
            env=os.environ | {"hpc_lanes": str(self.root / "lanes"), "hpc_board": str(self.root / "board")},
            text=True,
        ).splitlines()
        self.state = [line for line in lines if line.startswith("state")]
        self.yielding = lines[-2].split()[1:]
        self.leaves = next((line for line in lines if line.startswith(("leave", "fail"))), None)
        return [self._start(line.split()[1]) for line in lines if line.startswith("start")]

    def _start(self, number):
        text = subprocess.check_output(["sh", "-c", 'set -a; . "$0"; env', self.root / "lanes" / number], text=True)
        lane = self.lanes[number] = dict(line[4:].split("=", 1) for line in text.splitlines() if line[:4] == "hpc_")
        tokens = (self.root / lane["set"] / lane["queue"]).read_text().split()[::2]
        claims = (self.root / lane["set"] / "attempts" / token / "claim" for token in tokens)
        next(claim for claim in claims if not claim.exists()).touch()
        (self.root / "lanes" / f"{number}.log").write_text("began\n")
        return lane

    def give_way(self, count=None):
        for number in self.yielding[:count]:
            del self.lanes[number]

    def runs(self):
        return "".join(sorted(lane["set"][-1] for lane in self.lanes.values()))


@pytest.fixture(params=[name for name in ("mawk", "gawk") if shutil.which(name)] or ["awk"])
def worker(request, tmp_path):
    return Worker(tmp_path, request.param)


def test_lanes_get_cores_and_gpus_of_their_own_and_no_more_start_than_there_are_jobs(worker):
    worker.offer("A", 3, cpus=2, gpus=1)
    placed = [(lane["hosts"], lane["core_ids"], lane["gpu_ids"]) for lane in worker.look()]
    assert placed == [("a", "0 1", "0"), ("a", "2 3", "1"), ("b", "0 1", "0")]
    assert worker.look() == []


@pytest.mark.parametrize(("shape", "lanes"), [({"gpus": 2}, 2), ({"memory_mb": 40}, 4), ({"nodes": 2, "cpus": 2}, 2),
                                              ({"exclusive": True}, 2), ({"cpus": 5}, 0)])  # fmt: skip
def test_the_scarcest_thing_decides_how_many_run(worker, shape, lanes):
    worker.offer("A", 9, **shape)
    assert len(worker.look()) == lanes


def test_a_run_that_comes_later_gets_half_and_then_nothing_moves(worker):
    worker.offer("A", 50)
    worker.look()
    worker.look(later=600)
    worker.offer("B", 50)
    for _ in range(60):
        worker.look()
        worker.give_way()
    for _ in range(10):
        assert (worker.look(), worker.yielding, worker.runs()) == ([], [], "AAAABBBB")


def test_room_is_kept_for_a_large_job_until_it_fits(worker):
    worker.offer("A", 50)
    worker.look()
    worker.offer("B", 1, nodes=2, cpus=4)
    worker.look(later=100)
    for _ in range(30):
        worker.give_way(1)
        worker.look(later=10)
        if worker.runs() == "B":
            return
    pytest.fail(f"It never started: {worker.runs()}")


def test_priority_beats_fairness(worker):
    worker.offer("A", 50)
    worker.look()
    worker.offer("B", 50, priority=1)
    worker.look()
    worker.give_way()
    worker.look()
    worker.look(later=500)
    assert (worker.runs(), worker.yielding) == ("B" * 8, [])


def test_small_jobs_fill_what_large_ones_leave(worker):
    worker.offer("A", 9, cpus=3)
    worker.offer("A", 9)
    assert sorted(lane["cpus"] for lane in worker.look()) == ["1", "1", "3", "3"]


@pytest.mark.parametrize(("age", "starts"), [(0, True), (10, False)])
def test_only_a_new_worker_takes_a_job_that_asks_for_all_of_its_time(worker, age, starts):
    worker.post()
    worker.look()
    worker.offer("A", 1, walltime_s=3600)
    assert bool(worker.look(later=age)) == starts
    assert starts or "too little time" in worker.leaves


@pytest.mark.parametrize(
    ("board", "later", "why"),
    [({}, 60, None), ({}, 61, "idle"), ({"keep": ["me"]}, 600, None), ({"keep": ["me"]}, 601, "not been heard"),
     ({"drain": ["me"]}, 1, "no longer wanted"), (None, 61, "cannot read its board")],
)  # fmt: skip
def test_when_a_worker_leaves(worker, board, later, why):
    if board is not None:
        worker.post(**board)
    worker.look()
    worker.look(later)
    assert why in worker.leaves if why else worker.leaves is None


@pytest.mark.parametrize(
    ("warn_before", "left", "is_taken"),
    [(None, 100, True), (0, 500, False), (0, 700, True), (60, 100, False), (60, 200, True), (3000, 3400, True)],
)
def test_no_segment_starts_that_would_be_warned_at_once(worker, warn_before, left, is_taken):
    worker.post(keep=["*"])
    worker.look()
    worker.offer("A", 1, warn_before=warn_before)
    assert bool(worker.look(later=worker.limit - left)) == is_taken
