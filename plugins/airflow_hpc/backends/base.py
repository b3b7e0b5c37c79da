"""A cluster, as the engine sees it. Every method raises `ClusterError` unless it got a clean answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from airflow_hpc.backends.files import Circumstances, Destination, Downloaded, Flaw, Listing, LogFile, Tail
from airflow_hpc.model.allocation import Allocation
from airflow_hpc.model.board import Board
from airflow_hpc.model.checkpoint import Saved
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import ClusterError, HpcError, InputError
from airflow_hpc.model.evidence import History, Markers, Receipt, Status
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet, Provenance, Variant
from airflow_hpc.model.payload import Payload
from airflow_hpc.model.rules.effects import Order
from airflow_hpc.model.shape import FreeNode
from airflow_hpc.schedulers.dialect import Dialect

Directories = Mapping[str, str]
"""The directory of each set, by its id."""
Tokens = Mapping[str, Sequence[str]]
"""Tokens, by the directory of their set."""
Lines = Sequence[tuple[str, Sequence[str]]]
"""Each is a set's directory, and tokens that are claimed in that order."""


class WorkRootError(InputError):
    """It cannot be made, or written to."""


class StillPreparingError(ClusterError):
    """An image is being pulled, or an environment built. That goes on by itself, so stage again later."""


class NodeLostError(ClusterError):
    """A login node failed in the middle of a command, which may have run. The next command goes to another."""


class ForeignDirectoryError(HpcError):
    """A directory that we were about to remove is not the one that we made."""


@dataclass(frozen=True)
class Question:
    batch_ids: Sequence[str] = ()
    names: Sequence[str] = ()
    list_all: bool = False
    queues: Collection[str | None] = ()
    """Those that our jobs were sent to."""
    tokens: Tokens = field(default_factory=dict)
    """Of the attempts whose markers are wanted."""
    allocations: Tokens = field(default_factory=dict)
    """Those whose receipts are wanted."""


@dataclass
class Observation:
    statuses: list[Status] = field(default_factory=list)
    markers: dict[str, Markers] = field(default_factory=dict)
    receipts: dict[str, Receipt] = field(default_factory=dict)
    histories: dict[str, History] = field(default_factory=dict)
    """By batch id, where that is not settled."""
    live: list[Status] = field(default_factory=list)
    """The user's batch jobs, if they were listed. That is done when one of ours has ended, to find what it started."""


@dataclass(frozen=True)
class Submission:
    """An allocation, with all that its submit command needs."""

    allocation: Allocation
    job_set: JobSet
    directory: str
    variant: Variant
    members: Sequence[Tracked] = ()

    @property
    def token(self) -> str:
        return self.allocation.token


class Started(Protocol):
    """An attempt, current or earlier."""

    @property
    def batch_id(self) -> str | None: ...

    @property
    def token(self) -> str | None: ...


class Backend(Protocol):
    cluster: Cluster

    @property
    def dialect(self) -> Dialect: ...

    async def choose_directory(self, job_set: JobSet, remote_inputs: Sequence[str]) -> str:
        """Its absolute path, once the work root exists, as the inputs that should be on the cluster do."""

    async def stage(self, directory: str, set_id: str, payload: Payload) -> Provenance: ...

    async def take_over_checkpoints(self, directory: str, saved: Mapping[int, Saved]) -> None:
        """Moves them into the staged directory, by the position of the job that goes on from each."""

    async def expire_shared_inputs(self, dry_run: bool) -> dict[str, bool]:
        """Removes those that no run has used for long enough. Returns, by path, whether each has expired."""

    async def remove_secrets(self, directory: str) -> None: ...

    async def read_masks(self, directory: str) -> bytes:
        """As they were staged. Empty if they are gone."""

    async def submit(self, submissions: Sequence[Submission]) -> dict[str, Receipt]:
        """By token, for each that was tried. A bad request stops nothing, and a full queue its own set."""

    async def offer(self, directory: str, jobs: Sequence[Tracked]) -> None:
        """Readies jobs for workers, which learn of them from a board."""

    async def post(self, board: Board) -> dict[str, str]:
        """Returns a complaint for each directory that could not be written to."""

    async def stays_connected(self) -> bool:
        """Otherwise each round trip is a login, and there are none between the polls."""

    async def glance(self, running: Tokens, lines: Lines) -> dict[str, Markers]:
        """The markers of the running that have ended, and of the claimed in each line. The scheduler is not asked."""

    async def free_nodes(self, queue: str | None) -> list[FreeNode]:
        """Empty where the scheduler cannot say."""

    async def observe(self, question: Question) -> Observation: ...

    async def live_jobs(self, queues: Iterable[str | None] = ()) -> list[Status]:
        """The user's batch jobs, whoever submitted them."""

    async def fence(self, tokens: Tokens) -> dict[str, Markers]:
        """Takes each claim that is still free, so that the attempt can never start. Returns the markers."""

    async def tell(self, orders: Sequence[Order], directories: Directories) -> dict[Order, str]:
        """Returns the complaints. Only a later poll tells whether an order worked."""

    async def cancel_batch_jobs(self, batch_ids: Sequence[str], force: bool = False) -> str | None:
        """The scheduler's complaint, if any."""

    async def read_logs(self, offsets: Mapping[LogFile, int], limit: int) -> dict[LogFile, Tail]:
        """What each has past its offset, but only the last `limit` bytes. Those with no news are left out."""

    async def list_files(
        self, directory: str, with_outputs: Sequence[str], logs_only: Sequence[str], patterns: Sequence[str]
    ) -> Mapping[str, Listing] | None:
        """By token: the logs, and at least all that `patterns` match. `None` if the directory is gone."""

    async def read_circumstances(
        self, directory: str, tokens: Sequence[str]
    ) -> tuple[str | None, dict[str, Circumstances]]:
        """The scheduler's version, and what each attempt found."""

    async def download(
        self, directory: str, paths: Sequence[str], to: Destination, late: Collection[str]
    ) -> Downloaded:
        """`late` ones may still have a writer."""

    async def keep_files(self, directory: str, targets: Mapping[str, str]) -> dict[str, Flaw]:
        """Gives files another name, which outlives their directory. Returns those that got none."""

    async def complete_needs(self, directory: str, steps: Sequence[str], files: Mapping[str, Path]) -> None:
        """Adds files to what `keep_files` has put under `needs/`, and makes all of that read-only."""

    async def gather_site_logs(self, directory: str, attempts: Iterable[Started]) -> None:
        """Copies what the site logs elsewhere about these into their own directories."""

    async def remove(self, directory: str, set_id: str, attempts: Iterable[Started]) -> None:
        """With the site's logs about `attempts`. One that is already gone is fine."""


def by_directory(pairs: Iterable[tuple[str, str | None]], directories: Directories) -> Tokens:
    """From pairs of a set's id and a token."""
    tokens = defaultdict(list)
    for set_id, token in pairs:
        if token and set_id in directories:
            tokens[directories[set_id]].append(token)
    return tokens
