"""The pools of one cycle. A packed run has one to itself, and a pilot is one that runs share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.model.aside import Step
from airflow_hpc.model.board import Queue
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import Placement
from airflow_hpc.model.pilot import Pilot, PilotState
from airflow_hpc.model.rules.scaling import Demand
from airflow_hpc.model.shape import Shape
from airflow_hpc.model.states import STARTED_STATES, State


@dataclass
class Pool:
    terms: Pilot | None
    """`None` for a pilot that clusters.yaml no longer has."""
    state: PilotState | None = None
    """`None` for a run's own."""
    runs: list[Placement] = field(default_factory=list)
    homes: list[Placement] = field(default_factory=list)
    """Where its workers are submitted from."""
    jobs: list[Job] = field(default_factory=list)
    """Those that are offered or running."""
    has_more: bool = False
    """Jobs wait that are not offered yet."""

    @property
    def set_ids(self) -> list[str]:
        return list(dict.fromkeys(place.set_id for place in (*self.homes, *self.runs)))


def pools_of(cycle: CycleContext) -> list[Pool]:
    known, left_out = cycle.backend.cluster.pilots, cycle.aside.left_out(Step.FOLLOWING)
    names = {*known, *(place.pilot for place in cycle.placements.values() if place.pilot)}
    states = cycle.ledger.pilots.on(cycle.name) if names or cycle.lease.regular else {}
    pilots, own = {}, []
    for name in sorted(names | {name for name, state in states.items() if state.set_id}):
        state = states.get(name) or PilotState(cycle.name, name)
        pilots[name] = Pool(state.resized(known[name]) if name in known else None, state)
        if state.set_id and state.set_id not in cycle.sets:
            cycle.add(state.set_id)
    for place in sorted(cycle.placements.values(), key=lambda place: cycle.sets[place.set_id].created_at):
        policy = cycle.sets[place.set_id].policy
        if place.pilot and place.pool:
            pilots[place.pilot].homes.append(place)
        elif place.set_id in left_out or not place.staged:
            continue
        elif place.pilot:
            pilots[place.pilot].runs.append(place)
        elif policy.submit_as == "packed":
            count = policy.workers.count
            terms = Pilot.model_construct(max=count, backlog=count, idle_timeout=0)
            own.append(Pool(terms, runs=[place], homes=[place]))
    return [*own, *pilots.values()]


def hand_out(pools: Iterable[Pool], jobs: Iterable[Job]) -> None:
    by_set = {run.set_id: pool for pool in pools for run in pool.runs}
    for job in jobs:
        if job.set_id in by_set:
            by_set[job.set_id].jobs.append(job)


def _by_shape(cycle: CycleContext, jobs: Iterable[Job]) -> dict[tuple[str, Shape], list[Job]]:
    by_variant = defaultdict(list)
    by_shape: dict[tuple[str, Shape], list[Job]] = defaultdict(list)
    for job in jobs:
        by_variant[job.set_id, job.variant].append(job)
    for (set_id, number), alike in by_variant.items():
        run, policy = cycle.placements[set_id], cycle.sets[set_id].policy
        shape = run.variants[number].shape
        if not run.pilot:
            # The run's own workers are what is exclusive. With no more than one job's walltime, they go by how long
            # the jobs really take.
            walltime_s = shape.walltime_s if policy.workers.resources.walltime else 0
            shape = replace(shape, exclusive=False, walltime_s=walltime_s)
        by_shape[set_id, shape] += alike
    return by_shape


def is_on_offer(job: Job) -> bool:
    return job.state is State.QUEUED and job.request is None


def demand_of(cycle: CycleContext, jobs: Iterable[Job]) -> list[Demand]:
    every = (
        Demand(shape, sum(map(is_on_offer, alike)), sum(job.state in STARTED_STATES for job in alike))
        for (_, shape), alike in _by_shape(cycle, jobs).items()
    )
    return [demand for demand in every if demand.waiting or demand.running]


def queues_of(cycle: CycleContext, jobs: Iterable[Job]) -> list[Queue]:
    """Among equals a worker takes the first: the oldest run's, and of those the largest jobs."""
    queues = []
    for (set_id, shape), alike in _by_shape(cycle, filter(is_on_offer, jobs)).items():
        run, policy = cycle.placements[set_id], cycle.sets[set_id].policy
        alike.sort(key=lambda job: job.position)
        on_board = bool(run.pilot or run.pool)
        warn_before = round(policy.checkpoint.warn_before or 0) if policy.checkpoint else None
        queues.append(Queue(set_id, run.directory or "", policy.priority, shape, alike, on_board, warn_before))
    return sorted(queues, key=lambda queue: (cycle.sets[queue.set_id].created_at, -queue.shape.cores))
