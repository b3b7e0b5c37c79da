"""What a scheduler's dialect provides. A dialect builds shell commands and reads replies; it does no I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from airflow_hpc.model.evidence import Receipt, Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.states import Action


@dataclass(frozen=True)
class Request:
    """What one job asks of the scheduler, from the cluster's defaults, the script and the experiment."""

    directives: list[str]
    """Whole lines, in order."""
    resources: Resources
    """What those lines amount to, as far as we understand them."""
    shell: str | None = None
    """The shell that a directive names, for a script without a shebang."""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Envelope:
    """What we decide about a batch job, whatever the user's directives say."""

    name: str
    directory: str
    """Absolute. The scheduler's own output goes to `batch.out` and `batch.err` in it."""
    array_size: int | None = None
    """At least 2. Members count from 0."""
    rerunnable: bool = False


class Dialect(Protocol):
    prologue: str
    """Shell lines that run before any of the commands, such as setting the time zone."""
    submit_command: str
    """Runs in the envelope's directory, with `submit_arguments` and the batch script's name after it."""
    submit_arguments: str
    version_command: str
    name_length: int
    """The longest job name that every site accepts."""
    id_expression: str
    """Shell text that gives, inside a job or an array's member, its batch id."""
    index_expression: str | None
    """Likewise for a member's index. `None` where there are no arrays."""
    max_array_size: int
    """What the scheduler takes unless the site says otherwise."""
    enforces_walltime: bool

    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        """Merge, from weakest to strongest: `defaults`, the script's directives, `resources`, `arguments`.

        Raises `InputError`, naming `source` and the line, for a directive that cannot work.
        """

    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        """All the directive lines of the batch script."""

    def read_receipt(self, reply: Reply) -> Receipt: ...

    def member_id(self, array_id: str, index: int) -> str: ...

    def status_commands(self, batch_ids: Sequence[str]) -> list[str]: ...

    def find_commands(self, names: Sequence[str]) -> list[str]:
        """Status of the jobs with these names. Arrays appear as their members."""

    def list_commands(self) -> list[str]:
        """Status of this user's live jobs. Arrays appear as their members."""

    def read_status(self, reply: Reply) -> list[Status]:
        """Read a reply to any of the three above. Raises `ClusterError` unless it is a clean answer."""

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        """Ask about jobs that the status left out and, if there is more to learn, those it showed ended."""

    def read_history(self, reply: Reply) -> list[Status]:
        """Empty where the site keeps none. Raises `ClusterError` where it does and did not answer."""

    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        """Empty when the scheduler cannot do it. `force` is set once a cancel has gone unheeded."""


def in_chunks(items: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (items[start : start + size] for start in range(0, len(items), size))
