"""One seeded history: users, pollers and reapers run the real engine on a real ledger, while things go wrong."""

import asyncio
import logging
import random
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from airflow_hpc.config.settings import Settings
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import request
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.reaper.reap import reap
from airflow_hpc.engine.results.cleanup import clean_up
from airflow_hpc.engine.results.gather import JobFiles
from airflow_hpc.ledger import tables
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.cluster import Cluster as ClusterSettings
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job import Job, job_id
from airflow_hpc.model.job_set import OWN_POOL, JobSet, Owner, Placement, Variant
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.states import LIVE_STATES, Action
from airflow_hpc.model.steps import StepOfRun
from airflow_hpc.model.tokens import new_token
from tests.simulation import promises
from tests.simulation.backend import SimulatedBackend
from tests.simulation.cluster import LANES, TICK_S, Cluster
from tests.simulation.machine import EPOCH, PROCESS, Crash, Machine, Process

NAME = "simulated"
STORMY_S, LONGEST_CALM_S = 150, 1500
PILOT = "shared"
KEEP_CHECKPOINTS_S = 60
STEPS = {"first": [], "second": ["first"]}
RATES = {
    "crash": 0.006,
    "freeze": 0.006,
    "lost reply": 0.06,
    "slow reply": 0.2,
    "outage": 0.01,
    "omitted line": 0.3,
    "recycled id": 0.7,
    "refused submit": 0.1,
    "doubtful submit": 0.3,
    "duplicate": 0.3,
    "ignored command": 0.3,
    "unschedulable": 0.1,
    "hang": 0.04,
    "requeue": 0.08,
    "forgotten end": 0.05,
    "killed": 0.05,
    "wedged": 0.1,
    "bad exit": 0.15,
    "airflow is silent": 0.3,
    "airflow errs once": 0.3,
}


class _ErrorsAsBroken(logging.Handler):
    """The engine sets aside what raises and goes on, so only its log tells of the exception."""

    def __init__(self, broken):
        super().__init__(logging.ERROR)
        self._broken = broken

    def emit(self, record):
        self._broken.append(AssertionError(f"an error was logged: {record.getMessage()}"))


class Simulator:
    """Keeps one ledger for many histories, since opening one takes longer than a history does."""

    def __init__(self, root: Path):
        self.settings = Settings(root, root / "none", f"sqlite:///{root}/ledger.db", str(root / "results"), "ours")
        self.ledger = Ledger(self.settings.ledger_url, now=lambda: self.world.now())

    def run(self, seed):
        with self.ledger.database.writing() as connection:
            for table in tables.metadata.sorted_tables:
                connection.execute(table.delete())
        self.world = World(seed, self.settings, self.ledger)
        self.world.run()
        return self.world


class World:
    def __init__(self, seed, settings, ledger):
        self.seed, self.settings, self.ledger, self.random = seed, settings, ledger, random.Random(seed)
        # Each history has only some of the faults, so that none always drowns out another.
        self.rates = {fault: rate for fault, rate in RATES.items() if self.random.random() < 0.6}
        self.struck, self.broken = Counter(), []
        self.machine = Machine(self.random, self.chance)
        self.cluster = Cluster(self.random, self.chance, self.now)
        self.runs, self.job_of, self.copied, self._foreign_since, self._erred = {}, {}, set(), {}, set()
        self.tasks, self.sets, self.unread, self.seemed_gone = [], [], [], set()
        deadlines = {"heartbeat": 2, "stalled_after": 20, "failed_after": 50, "submitting_after": 20}
        deadlines |= {"queued_after": 90, "finishing_after": 40, "max_reschedules": 2}
        self.cluster_settings = ClusterSettings(
            scheduler="slurm",
            work_root="/scratch",
            poll_interval=6,
            limits={"max_active": self.random.choice([3, 8]), "max_queued": self.random.choice([2, 6])},
            reaper=deadlines | {"on_stalled": self.random.choice(["fail", "reschedule"])},
            keep={"failed": self.random.choice([0, 30]), "checkpoints": KEEP_CHECKPOINTS_S},
            pilots={PILOT: {"resources": {"cpus": LANES}, "max": 2, "idle_timeout": 10, "abandoned_after": 60}},
        )
        self.backend = SimulatedBackend(self.cluster_settings, self)
        self.engine = Engine("simulation", settings=settings, ledger=ledger)
        self.engine.cluster, self.engine.backend = lambda _: self.cluster_settings, lambda _: self.backend

    def now(self):
        return EPOCH + self.machine.time()

    def chance(self, fault):
        strikes = self.random.random() < self.rates.get(fault, 0)
        self.struck[fault] += strikes
        return strikes

    def long_foreign(self):
        return {batch_id for batch_id, since in self._foreign_since.items() if self.now() - since > 100}

    def run(self):
        writing, errors = self.ledger.database.writing, _ErrorsAsBroken(self.broken)

        @contextmanager
        def writing_or_crashing():
            self.machine.may_crash()
            with writing() as connection:
                yield connection
                self.machine.may_crash()

        with ExitStack() as stack:
            stack.enter_context(patch.object(self.ledger.database, "writing", writing_or_crashing))
            stack.enter_context(patch("secrets.token_bytes", self.random.randbytes))
            stack.enter_context(patch("airflow_hpc.engine.results.collect.gather_files", self._gather_files))
            stack.enter_context(patch.object(logging.getLogger("airflow_hpc"), "handlers", [errors]))
            stack.callback(self.machine.close)
            self.machine.set_exception_handler(lambda *_: None)
            self.machine.run_until_complete(self._history())
        assert not self.broken, f"Seed {self.seed}: {type(self.broken[0]).__name__}: {self.broken[0]}"

    async def _history(self):
        try:
            for _ in range(STORMY_S // TICK_S):
                await self._tick(self._stir)
            self.rates = {}
            while not self._is_settled() and not self.broken:
                assert self.machine.time() < LONGEST_CALM_S, f"it never ends: {promises.timelines(self)}"
                for _ in range(5):
                    await self._tick(self._calm)
            promises.check_at_the_end(self)
        except AssertionError as error:
            self.broken.append(error)
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others)

    async def _tick(self, act):
        self.cluster.tick()
        self._foreign_since = dict.fromkeys(self.cluster.foreign, self.now()) | self._foreign_since
        self.tasks = [task for task in self.tasks if not task.done()]
        act()
        await asyncio.sleep(TICK_S)
        promises.check_limits(self)
        promises.check_segments(self)

    def _spawn(self, work):
        async def process():
            PROCESS.set(Process())
            try:
                with suppress(Crash, HpcError):
                    await work()
            except Exception as error:
                self.broken.append(error)

        self.tasks.append(asyncio.ensure_future(process()))

    def _stir(self):
        roll = self.random.random
        if not self.runs or (len(self.runs) < 4 and roll() < 0.05):
            self._start_run()
        self._start_readers()
        set_id = self.random.choice(self.sets)
        if roll() < 0.7:
            self._spawn(lambda: run_cycle(self.engine, NAME))
        if roll() < 0.06:
            for _ in range(self.random.choice([1, 2])):
                self._spawn(self._reap)
        if roll() < 0.15:
            live = self.ledger.jobs.of_set(set_id, LIVE_STATES)
            jobs = self.random.sample(live, min(len(live), 1))
            request(self.ledger, jobs, self.random.choice(list(Action)), "user")
        if roll() < 0.02:
            self.ledger.leases.set(NAME, nudged=True)
            self.ledger.pilots.set(NAME, PILOT, min=self.random.choice([0, 1]), max=self.random.choice([0, 1, 2]))
        if roll() < 0.015:
            self.runs[self.run_of(set_id)] = self.random.choice(["failed", None, "success"])
        if roll() < 0.01:
            self._spawn(lambda: clean_up(self.engine, set_id))

    def _calm(self):
        """Only the reaper is left, and users who go on with what they had paused."""
        if not self.tasks:
            self._start_readers()
            self._spawn(self._reap)
            self.ledger.leases.state(NAME)
            self.ledger.pilots.set(NAME, PILOT, min=None, max=None)
            for job in promises.all_jobs(self):
                if job.state in ("held", "suspended") and job.request is None:
                    request(self.ledger, [job], Action.RELEASE if job.state == "held" else Action.RESUME, "user")

    def _is_settled(self):
        is_empty = not (self.cluster.live or self.cluster.on_the_way or self.cluster.directories)
        return is_empty and not self.ledger.sets.present_on(NAME)

    def run_of(self, set_id):
        return self.ledger.sets.get(set_id).owner.run_id

    def _start_run(self):
        self.runs[run_id := new_token()] = "running"
        set_id = self._start_set(run_id, self.random.choice([None, StepOfRun("first", STEPS)]))
        self.unread += [set_id] if self.ledger.sets.get(set_id).step else []

    def _start_readers(self):
        """As Airflow would, some time after the first step's check."""
        for first in [one for one in map(self.ledger.sets.get, self.unread) if one.collected_at]:
            if self.random.random() < 0.3:
                self.unread.remove(first.id)
                run_id = first.owner.run_id
                if first.result_state == "succeeded" and self.runs[run_id] == "running":
                    self.struck["second step"] += 1
                    self._start_set(run_id, StepOfRun("second", STEPS, {"first": first.id}))
                else:
                    self.runs[run_id] = "failed"

    def _start_set(self, run_id, step):
        set_id, choose = new_token(), self.random.choice
        policy = RunPolicy(
            submit_as=choose(["separate", "array", "packed", "packed"]),
            retry={"attempts": choose([1, 3]), "on": ["node_failure", "lost", "exit_code", "signal", "stalled"]},
            workers={"count": choose([1, 2])},
            checkpoint=choose([None, None, {"segments": 3}]),
            stop_on_failure=self.random.random() < 0.1,
        )
        packed = policy.submit_as == "packed"
        own = {"packed": packed, "segment": 0 if policy.checkpoint else None}
        jobs = [Job(job_id(set_id, n), set_id, n, NAME, **own) for n in range(choose([1, 3, 5]))]
        owner = Owner("ours", "dag", run_id, f"{step.name}.submit" if step else "submit")
        job_set = JobSet(set_id, "test", owner, policy, len(jobs), self.now(), step=step)
        variants = [Variant([], cpus=1), Variant([], cpus=LANES)]
        pool = choose([{"pilot": PILOT}, {"pool": OWN_POOL}]) if packed else {}
        placement = Placement(set_id, NAME, variants, f"/scratch/{set_id}", staged=True, **pool)
        self.ledger.sets.record(job_set, jobs, [placement], None)
        self.cluster.directories.add(placement.directory)
        self.sets.append(set_id)
        return set_id

    async def _reap(self):
        for finding in await reap(self.engine, self._run_states):
            self.struck[f"found {finding.rule}"] += 1

    def _run_states(self, runs):
        answers = {run: self.runs[run[1]] for run in sorted(runs) if not self.chance("airflow is silent")}
        for run in answers:
            if run not in self._erred and self.chance("airflow errs once"):
                self._erred.add(run)
                self.seemed_gone.add(run[1])
                answers[run] = None
        return answers

    async def _gather_files(self, engine, job_set, placement, jobs, store, patience):
        async with self.backend.round_trip():
            if placement.directory not in self.cluster.directories:
                return {job.id: JobFiles(store, missing=["its directory is gone"]) for job in jobs}
            self.copied |= {job.token for job in jobs}
            return {job.id: JobFiles(store) for job in jobs}
