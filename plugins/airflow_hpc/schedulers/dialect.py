"""What a scheduler's dialect provides. A dialect builds shell commands and reads replies; it does no I/O."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.evidence import Evidence, Receipt, Reply, Status
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.model.states import Action
from airflow_hpc.schedulers.base import Envelope, Idioms, Request, Signs

_NOTHING = re.compile(r"(?!)")


class Dialect(ABC):
    """One scheduler's commands and replies. Whatever has a default here is for a scheduler that needs more."""

    submit_command: str
    """Runs in the envelope's directory, with `submit_arguments` and the batch script's name after it."""
    submit_arguments: str = ""
    version_command: str
    """Its first word is a program of the scheduler's."""
    id_expression: str
    """Shell text that gives, inside a job or an array's member, its batch id. It stands between double quotes."""
    signs: Signs | None = None
    prologue: str = ""
    """Shell lines that run before any of the commands, such as setting the time zone."""
    release_command: str | None = None
    """Prints what a job's provenance says of its scheduler."""
    name_length: int = 15
    """The longest job name that every site accepts."""
    options: Mapping[str, str] = {}
    """The keys of a cluster's `scheduler_options`, with their defaults. An instance has the cluster's values."""
    index_expression: str | None = None
    """As `id_expression`, for a member's index. `None` where there are no arrays."""
    index_variable: str | None = None
    """The one in which a member finds its index."""
    first_index: int = 0
    """The lowest index that an array may have."""
    even_arrays: bool = False
    """An array is one range: two indices or more, evenly spaced."""
    max_array_size: int = 1
    """What the scheduler takes unless the site says otherwise."""
    restarts_expression: str = ""
    """As `id_expression`, for how often the job has been requeued. Empty where the scheduler does not tell."""
    stop_signals: Sequence[str] = ()
    """Those beside TERM, INT and HUP that announce a kill. A job that got one does not succeed."""
    requeue_exit_codes: Sequence[int] = ()
    """With these, a batch script asks to be requeued. They reach the scheduler only if the job may be."""
    hidden_exit_codes: Sequence[int] = ()
    """With these, a batch job would stay in the queue. They never reach the scheduler."""
    reserved_variables: re.Pattern[str] = _NOTHING
    """No param may have such a name, since the scheduler's commands or a log's path would obey it."""
    hands_on_login: bool = True
    """A job gets the variables of a login. Otherwise the wrapper sets them, for all but a user's own script."""
    enforces_walltime: bool = True
    """Otherwise the wrapper does, and also takes the orders to cancel, suspend and resume."""
    shows_suspension: bool = True
    """Otherwise a job that we have stopped still reads as running."""
    runs_processes: bool = False
    """There is no scheduler behind it: a job is a process that starts at once."""
    user_limit: re.Pattern[str] = _NOTHING
    """Words of a refusal which say that this user has as many jobs as are allowed."""
    history_lags: bool = False
    """The history gets a job's end, with more to it, some time after the status shows it."""
    forgets_at_once: bool = False
    """The status never shows a job as ended. With `history_lags`, one that has gone waits a little for its record."""
    step_programs: Mapping[str, str] = {}
    """Files for a worker's directory. `steps.sh` may replace the functions with which a worker places its jobs."""
    start_later: str | None = None
    """For the conformance suite: a command that prints the `scheduler_args` of a job that waits `$seconds`."""

    def check_option(self, name: str, value: str) -> None:  # noqa: B027
        """Raises `InputError` for a value of one of the `options` that cannot work."""

    def idioms(self) -> Idioms:
        """How scripts for this scheduler do what `validate` warns of."""
        return Idioms()

    @abstractmethod
    def request(
        self, script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]
    ) -> Request:
        """Merge, from weakest to strongest: `defaults`, the script's directives, `resources`, `arguments`.

        Raises `InputError`, naming `source` and the line, for a directive that cannot work.
        """

    @abstractmethod
    def header(self, envelope: Envelope, directives: Sequence[str]) -> list[str]:
        """All the directive lines of the batch script."""

    def scaled(self, directives: Sequence[str], memory: float, walltime: float) -> list[str]:
        """A request's directives, with every amount of memory and the walltime multiplied."""
        return list(directives)

    @abstractmethod
    def read_receipt(self, reply: Reply) -> Receipt:
        """Read the reply of the submit command. Unless it is certain that there is no job, it is `DOUBTFUL`."""

    def limit_commands(self, refusal: str) -> list[str]:
        """One command that shows the limit which these words speak of, or none."""
        return []

    def is_limit_zero(self, reply: Reply, refusal: str, account: str | None, queue: str | None) -> bool:
        """Read the reply to that command."""
        return False

    def id_key(self, batch_id: str) -> str:
        """The same for every way to write one id."""
        return batch_id

    def member_id(self, array_id: str, index: int) -> str:
        """The batch id of one member, from the id in its array's receipt."""
        raise NotImplementedError("This scheduler has no arrays.")

    def member_index(self, batch_id: str) -> int | None:
        """`None` unless it is the id of an array's member."""
        return None

    @abstractmethod
    def list_commands(self) -> list[str]:
        """Status of this user's live jobs. Arrays appear as their members."""

    def status_commands(self, batch_ids: Sequence[str]) -> list[str]:
        """Status of these jobs. Others may be in the reply too."""
        return self.list_commands()

    def find_commands(self, names: Sequence[str]) -> list[str]:
        """Likewise, of this user's jobs with these names."""
        return self.list_commands()

    def on_servers(self, commands: Sequence[str], queues: Iterable[str | None]) -> list[str]:
        """The commands that list or find, and again for each other server that one of the queues is on."""
        return list(commands)

    def addressed(self, batch_ids: Sequence[str], queues: Iterable[str | None]) -> list[str]:
        """The ids as status and control commands need them, for jobs on a server that one of the queues names."""
        return list(batch_ids)

    @abstractmethod
    def read_status(self, reply: Reply) -> list[Status]:
        """Read a reply to a command that lists, finds or asks. Raises `ClusterError` unless it is a clean answer."""

    def interpret(self, attempts: Sequence[Attempt], evidence: Sequence[Evidence]) -> None:  # noqa: B027
        """Adds to the evidence what takes knowledge of this scheduler to see, such as that it forgot a start.

        It reads our own records, so it is not for a dialect of another package.
        """

    def history_commands(self, batch_ids: Sequence[str], ended_ids: Sequence[str]) -> list[str]:
        """Ask about jobs that the status left out and, if there is more to learn, those it showed ended."""
        return []

    def read_history(self, reply: Reply) -> list[Status] | None:
        """`None` where the site keeps none. Raises `HistoryError` where it does and did not answer."""
        return None

    def free_commands(self, queue: str | None) -> list[str]:
        """One command that shows what is free now on the queue's nodes, or none."""
        return []

    def read_free(self, reply: Reply, queue: str | None) -> list[FreeNode]:
        """Only nodes that take jobs. Raises `ClusterError` unless it is a clean answer."""
        return []

    @abstractmethod
    def control_commands(self, action: Action, batch_ids: Sequence[str], force: bool) -> list[str]:
        """Empty when the scheduler cannot do it. `force` is set once a cancel has gone unheeded."""
