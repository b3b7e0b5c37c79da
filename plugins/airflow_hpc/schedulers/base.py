"""What the engine and a dialect hand each other, and what several dialects share."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.launch import Launch
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.arrays import ScriptArray

COMMAND = "command"
"""The source of a script that is no file."""


class HistoryError(ClusterError):
    """The history, which has a server of its own, gave no answer. What the queue said still holds."""


@dataclass(frozen=True)
class Share:
    """What differs about a request when its job has a share of a worker, and no batch job of its own."""

    resources: Resources
    variables: Mapping[str, str] = field(default_factory=dict)
    moot_warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Idioms:
    """Patterns for what scripts do, of which `validate` warns. The defaults are those of Slurm and PBS."""

    requeue: str = r"\bscontrol\s+requeue|\bqrerun\b"
    """A command with which a script requeues its job."""
    batch_id: str = "SLURM_JOB_?ID|PBS_JOBID"
    """The variable that holds it."""
    host_commands: str = "srun|sbatch|pbsdsh|qsub"
    """Those that a container does not have."""
    for_the_batch_job: str = r"(?:--signal|--dependency|\s-d|\bdepend)\b"
    """An option that applies to a whole worker."""
    for_a_share: str = (
        r"--(nodes|ntasks|ntasks-per-(node|gpu)|cpus-per-(task|gpu)|mem-per-[cg]pu|gpus-per-(node|task)"
        r"|mincpus|mem|time|exclusive|gpus|partition|account)([= ]|$)"
        r"|--gres[= ]gpu:\d+$|-[NnctpqG]|-A|-r ?n|--no-requeue"
        r"|-l ?((select|nodes|ppn|ncpus|mpiprocs|n?gpus|mem|walltime|place)=[\w.]+(:\d\d)*[:,]?)+$"
    )
    """The start of an option that a worker honours for each of its jobs."""
    on_a_whole_array: str = r"\b(scancel|scontrol\s+(?:requeue|update|u?hold|suspend))[^\n]{0,200}SLURM_JOB_?ID"
    """A command, in the first group, with which one member of an array can hit all the others."""


@dataclass(frozen=True)
class Request:
    """What one job asks of the scheduler, from the cluster's defaults, the script and the experiment."""

    directives: list[str]
    """Whole lines, in order."""
    resources: Resources
    """What those lines amount to, as far as we understand them."""
    launch: Launch = field(default_factory=Launch)
    warnings: list[str] = field(default_factory=list)
    name: str | None = None
    """What the scheduler would call the job, if the script or its file decides that."""
    array: ScriptArray | None = None
    overruled: list[str] = field(default_factory=list)
    """The variables of a login that would beat directives which we have written."""
    is_heterogeneous: bool = False
    share: Share | None = None
    largest_memory: int | None = None
    """Of the amounts in its directives, for where they do not come to one for each node."""

    def in_a_share(self) -> "Request":
        share = self.share or Share(self.resources)
        launch = replace(self.launch, variables={**self.launch.variables, **share.variables})
        warnings = [warning for warning in self.warnings if warning not in share.moot_warnings]
        return replace(self, resources=share.resources, launch=launch, warnings=warnings)


@dataclass(frozen=True)
class Envelope:
    """What we decide about a batch job, whatever the user's directives say."""

    name: str
    directory: str
    """Absolute. The scheduler's own output goes to `batch.out` and `batch.err` in it."""
    indices: Sequence[int] = ()
    """Of an array's members, in ascending order."""
    rerunnable: bool | None = False
    """`None` leaves it to the script and the site. A script that asks for it beats `False`."""
    throttle: int | None = None


@dataclass(frozen=True)
class Queue:
    """One of the scheduler's queues, as `airflow-hpc init` lists it."""

    name: str
    is_default: bool = False
    is_open: bool = True
    """It takes jobs and starts them."""


def _no_options(text: str) -> dict[str, str]:
    return {}


def _one_name_a_line(text: str) -> list[Queue]:
    return [Queue(name) for name in text.split()]


@dataclass(frozen=True)
class Signs:
    """What `airflow-hpc init` and `doctor` look for, and advise."""

    commands: Sequence[str]
    """The submit command first."""
    version_pattern: str
    to_keep_history: str
    """What the site has to turn on."""
    directive_prefix: str = ""
    """Such as `#SBATCH`. A script that has it is a hint, where a site has the commands of several schedulers."""
    variables: Sequence[str] = ()
    """Those by which the commands find their server. If only a login sets one, `init` writes it into `setup`."""
    queues_command: str = ""
    """Lists the queues, and fails unless the server answers."""
    read_queues: Callable[[str], list[Queue]] = _one_name_a_line
    """Reads what that command printed."""
    options_command: str = ""
    """Prints those parts of the site's configuration from which the dialect's `options` follow."""
    read_options: Callable[[str], Mapping[str, str]] = _no_options
    """Reads what that command printed."""


# Our own process may run inside a batch job, whose variables a new job would take for its own.
# Those that say where the scheduler is stay.
LEAVE_OUTER_JOB = r"""
[ -z "${SLURM_JOB_ID-}${PBS_JOBID-}" ] || unset $(awk 'BEGIN { for (name in ENVIRON)
    if (name ~ /^(SLURMD?|SRUN|PBS|PMIX?|OMPI_COMM_WORLD)_[A-Za-z0-9_]+$|^(CUDA|ROCR)_VISIBLE_DEVICES$/ ||
        name ~ /^(GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK|TMPDIR|NCPUS|OMP_NUM_THREADS|ENVIRONMENT)$/)
        if (name !~ /^(SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT)|PBS_(CONF_FILE|DEFAULT|SERVER|EXEC|HOME))$/) print name }')
"""


def programs_of(package: str, *names: str) -> Mapping[str, str]:
    return {name: files(package).joinpath(name).read_text() for name in names}


def times(figure: float, factor: float) -> int:
    """Rounded up, but not for the error of a factor such as 256 / 3."""
    return math.ceil(round(figure * factor, 3))


def in_chunks(items: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (items[start : start + size] for start in range(0, len(items), size))
