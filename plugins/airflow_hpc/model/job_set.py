"""The jobs of one submit task, taken together. Times named `…_at` are epoch seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.shape import MEGABYTE, Shape
from airflow_hpc.model.steps import StepOfRun

OWN_POOL = "own"
Provenance = dict[str, Any]
"""What a job ran in, as `result.json` has it."""


@dataclass(frozen=True)
class Owner:
    """The Airflow task that submitted a set of jobs."""

    installation: str
    dag_id: str
    run_id: str
    task_id: str
    map_index: int = -1
    generation: int = 0
    task_instance: str | None = None
    process: str | None = None
    """`host:pid:start` of the `airflow-hpc` command that runs the DAG, if no scheduler does."""
    user: str | None = None
    waits: bool = False
    """The task itself waits for its jobs, so they have no owner once it has ended."""


@dataclass
class JobSet:
    """The jobs of one submit task. They share a directory on each cluster, and one `result.json`.

    A pilot keeps its workers in a set that has no jobs, and no run.
    """

    id: str
    experiment: str
    owner: Owner
    policy: RunPolicy
    size: int
    created_at: float
    labels: dict[str, str] = field(default_factory=dict)
    superseded: bool = False
    owner_misses: int = 0
    result_url: str | None = None
    result_state: str | None = None
    collected_at: float | None = None
    advice: list[str] | None = None
    """About what its jobs asked for, once it is collected."""
    step: StepOfRun | None = None

    def tolerates(self, failures: int) -> bool:
        return self.policy.tolerates(failures, self.whole_size)

    @property
    def whole_size(self) -> int:
        """With the jobs that have passed in the runs which it continues."""
        return (self.step and self.step.whole_size) or self.size

    @property
    def is_numbered(self) -> bool:
        """Its readers get each job's outputs under that job's number."""
        return self.whole_size != 1 or bool(self.step and self.step.is_sweep)

    @property
    def is_of_a_pilot(self) -> bool:
        return not self.owner.dag_id


@dataclass(frozen=True)
class Variant:
    """A distinct script and request. Most sweeps have one."""

    directives: list[str]
    queue: str | None = None
    account: str | None = None
    nodes: int | None = None
    cpus: int | None = None
    walltime_s: int | None = None
    memory_bytes: int | None = None
    """Per node."""
    name: str | None = None
    """Of its batch jobs, where the script decides that."""
    site_may_requeue: bool = False
    index_variable: str | None = None
    """Set where the script asks for an array: the param that is a job's index."""
    throttle: int | None = None
    """How many of its jobs may run at a time."""
    overruled: list[str] = field(default_factory=list)
    """The variables that must not reach the submit command."""
    furnished: list[str] = field(default_factory=list)
    """Globs for what we put into the working directory unasked: the script, the default log, the needed steps."""
    logs: list[str] = field(default_factory=list)
    """Globs for the names that its directives give to logs."""
    ranks: int | None = None
    gpus: int | None = None
    """These two are per node."""
    exclusive: bool = False
    larger: dict[str, int] = field(default_factory=dict)
    """The variant of the next attempt, by the reason for which one has ended."""
    origin: int | None = None
    """The variant that it has grown from. Their jobs share one throttle."""

    @property
    def shape(self) -> Shape:
        nodes, megabytes = self.nodes or 1, -(-(self.memory_bytes or 0) // MEGABYTE)
        cpus = max((self.cpus or 1) // nodes, 1)
        return Shape(nodes, cpus, self.ranks or 1, self.gpus or 0, megabytes, self.walltime_s or 0, self.exclusive)


def origin_of(variants: Sequence[Variant], number: int) -> int:
    origin = variants[number].origin if number < len(variants) else None
    return number if origin is None else origin


@dataclass
class Placement:
    """A set's directory on one cluster."""

    set_id: str
    cluster: str
    variants: list[Variant]
    """In a packed run, the last is that of its workers."""
    directory: str | None = None
    """Absolute, and recorded before anything is written there."""
    staged: bool = False
    blocked_until: float | None = None
    """Set while the scheduler says that its queue is full or closed."""
    removed_at: float | None = None
    used_at: float | None = None
    """When a batch job that is not ours was last seen using the directory."""
    pilot: str | None = None
    """The one that its jobs run in, or that its workers belong to."""
    pool: str | None = None
    """Set where workers read a board in the directory: `OWN_POOL`, or a digest of the pilot's request."""
    mask_key: str | None = field(default=None, repr=False)
    """Set where the jobs have secrets. It opens the directory's list of what is masked in their logs."""
    provenance: Provenance | None = None
