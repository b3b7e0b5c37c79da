"""What a backend tells of the files in a set's directory."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import Enum
from typing import IO, NamedTuple, Protocol

LOGS = ("stdout", "stderr")


class LogFile(NamedTuple):
    directory: str
    token: str
    name: str


@dataclass(frozen=True)
class Tail:
    start: int
    content: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.content)


@dataclass(frozen=True)
class Node:
    cpu: str | None = None
    kernel: str | None = None
    gpu: str | None = None
    gpu_driver: str | None = None


@dataclass(frozen=True, slots=True)
class Circumstances:
    """What an attempt found where it ran. Of several nodes, the first."""

    node: Node = Node()
    modules: Sequence[str] = ()


class Flaw(Enum):
    """Why a path cannot be copied, or not whole."""

    BAD_LINK = "X"
    SPECIAL = "S"
    UNREADABLE = "U"
    CLOSED_FOLDER = "D"
    PARTLY_LISTED = "P"
    CHANGING = "C"


@dataclass
class Listing:
    """Paths are relative to the attempt's directory."""

    files: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    """Those of the files that were written to after the job had ended."""
    flaws: dict[str, Flaw] = field(default_factory=dict)


class Destination(Protocol):
    def create(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    def reopen(self, path: str) -> IO[bytes]: ...


@dataclass
class Downloaded:
    checksums: dict[str, str]
    """Of each file that arrived as it is on the cluster."""
    flaws: dict[str, Flaw] = field(default_factory=dict)
    """The others. One that is changing is there as it was read."""
