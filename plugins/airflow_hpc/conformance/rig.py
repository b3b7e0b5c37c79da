"""The real engine on a ledger of its own, driven cycle by cycle and without Airflow's scheduler."""

import asyncio
import itertools
import json
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from airflow_hpc.backends.base import StillPreparingError
from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.config.experiments import definition_from
from airflow_hpc.config.settings import Settings
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import control, stop_set
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.engine.planning import recording
from airflow_hpc.engine.planning.plan import Plan, Point, all_points, make_plan
from airflow_hpc.engine.results.cleanup import clean_up, remove_directory
from airflow_hpc.engine.results.collect import collect
from airflow_hpc.hooks.connections import connect
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.base import Scalar
from airflow_hpc.model.errors import HpcError, InputError, did_you_mean
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.job_set import JobSet, Owner
from airflow_hpc.model.params import choose_values
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import Action

T = TypeVar("T")
VARIABLE = "HPC_TEST_CLUSTER"


def named_cluster(file_and_name: str, home: Path) -> dict[str, Any]:
    """Its keys. Unless it says otherwise, it is asked and heard from more often than in real use."""
    file, _, name = file_and_name.rpartition(":")
    if not file:
        raise InputError(f"Name the cluster to test, as in {VARIABLE}=include/clusters.yaml:NAME.")
    clusters = read_clusters(Path(file), home)
    if name not in clusters:
        raise InputError(f"There is no cluster {name!r} in {file}.{did_you_mean(name, clusters)}")
    keys = clusters[name].model_dump(exclude_unset=True, exclude={"pilots"})
    return {"poll_interval": 2, **keys, "reaper": {"heartbeat": 1, **keys.get("reaper", {})}}


class Rig:
    def __init__(self, root: Path, ledger_url: str | None = None) -> None:
        self.root, self.folder = root, root / "include" / "experiments" / "test"
        self.folder.mkdir(parents=True)
        self.settings = Settings(
            home=root,
            clusters_file=root / "include" / "clusters.yaml",
            ledger_url=ledger_url or f"sqlite:///{root}/hpc-ledger.db",
            results_url=str(root / "hpc-results"),
            installation=str(root),
        )
        self.ledger = Ledger(self.settings.ledger_url)
        self.engine = Engine("test", connect, self.settings, self.ledger)
        self.clusters: dict[str, dict[str, Any]] = {}
        self.sets: list[JobSet] = []
        self._runner, self._numbers = asyncio.Runner(), itertools.count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.leave_clusters()
        self.run(self.engine.__aexit__())
        self._runner.close()
        self.ledger.database.close()

    def leave_clusters(self) -> None:
        """No job or directory stays behind."""
        for job_set in self.sets:
            with suppress(HpcError):
                self.run(stop_set(self.engine, job_set.id, "the test is over"))
                for placement in self.ledger.sets.placements([job_set.id]):
                    self.run(remove_directory(self.engine, placement))

    def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return self._runner.run(coroutine)

    def configure(self, name: str = "test", **keys: Any) -> None:
        """Adds a cluster, or changes keys of one. A key that is `None` is taken out."""
        cluster = self.clusters.get(name, {})
        reaper = cluster.get("reaper", {}) | keys.pop("reaper", {})
        self.clusters[name] = {k: v for k, v in (cluster | keys | {"reaper": reaper}).items() if v is not None}
        partial = self.settings.clusters_file.with_suffix(".partial")
        partial.write_text(json.dumps(self.clusters, indent=1))
        partial.replace(self.settings.clusters_file)

    def write(self, name: str, content: str | bytes, executable: bool = False) -> Path:
        """A file beside the experiment."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o755 if executable else 0o644)
        return path

    def plan(
        self,
        command: str | None = None,
        values: Mapping[str, Scalar] | None = None,
        points: Sequence[Point] | None = None,
        **keys: Any,
    ) -> Plan:
        definition = definition_from({"name": "test", "cluster": "test", "command": command, **keys}, self.folder)
        experiment = definition.experiment
        points = points or all_points(experiment, choose_values(experiment.params, values or {}))
        return make_plan(definition, points, {name: self.engine.cluster(name) for name in experiment.cluster})

    def owner(self, **fields: Any) -> Owner:
        own = {"dag_id": "dag", "run_id": f"run{next(self._numbers)}", "task_id": "submit", "user": "tester", **fields}
        return Owner(**{"installation": self.settings.installation, **own})

    def stage(
        self, command: str | None = None, owner: Owner | None = None, plan: Plan | None = None, **keys: Any
    ) -> JobSet:
        """Records and stages an experiment, given by its keys. The next cycle submits it."""
        plan = plan or self.plan(command, **keys)
        job_set = self.run(recording.record_set(self.engine, plan, owner or self.owner(), {}))
        self.sets.append(job_set)
        while True:
            with suppress(StillPreparingError):
                self.run(recording.stage_set(self.engine, job_set, plan))
                return job_set
            time.sleep(0.2)

    def submit(self, command: str | None = None, **keys: Any) -> JobSet:
        job_set = self.stage(command, **keys)
        self.run(recording.submit_now(self.engine, job_set))
        return job_set

    def jobs(self, job_set: JobSet) -> list[Job]:
        return self.ledger.jobs.of_set(job_set.id)

    def job(self, job_set: JobSet) -> Job:
        [job] = self.jobs(job_set)
        return job

    def directory(self, job_set: JobSet) -> Path:
        return Path(self.ledger.sets.placements([job_set.id])[0].directory or "")

    def timeline(self, job: Tracked) -> str:
        return "\n".join(f"{event.to_state}: {event.why}" for event in self.ledger.events.of_job(job))

    def poll(self) -> bool:
        """One cycle on each cluster that is due. Returns whether any was."""
        return any([self.run(run_cycle(self.engine, name)) for name in self.clusters])  # noqa: C419

    def poll_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self.poll_until(lambda: time.monotonic() > deadline, seconds + 60)

    def poll_until(self, condition: Callable[[], T], timeout: float = 90) -> T:
        began = time.monotonic()
        while not (outcome := condition()):
            if (waited := time.monotonic() - began) > timeout:
                errors = [state.error for state in self.ledger.leases.states().values()]
                timelines = [self.timeline(job) for s in self.sets for job in self.ledger.tracked.of_set(s.id)[-5:]]
                raise AssertionError("\n\n".join([f"Timed out. Cluster errors: {errors}", *timelines]))
            if not self.poll():
                # Asking takes CPU from what is waited for, so a long wait asks less often.
                time.sleep(min(0.01 + waited / 8, 1))
        return outcome

    def finish(self, job_set: JobSet, timeout: float = 90) -> list[Job]:
        self.poll_until(lambda: all(job.state.is_final for job in self.ledger.tracked.of_set(job_set.id)), timeout)
        return self.jobs(job_set)

    def collect(self, job_set: JobSet) -> RunResult:
        return self.run(collect(self.engine, job_set.id))

    def clean_up(self, job_set: JobSet) -> None:
        self.run(clean_up(self.engine, job_set.id))

    def control(self, action: str, jobs: Sequence[Tracked], timeout: float = 60) -> Sequence[Tracked]:
        return self.run(control(self.engine, jobs, Action(action), timeout))
