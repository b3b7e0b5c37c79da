"""Where the files that are collected go, with secrets masked in the logs among them."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import IO

from airflow_hpc.engine.results.masking import Hidden, MaskingFile
from airflow_hpc.engine.results.store import ResultFolder
from airflow_hpc.model.secrets import Masks

WORK = "work/"


def is_a_log(path: str, names: Collection[str]) -> bool:
    """`path` is in an attempt's directory."""
    return not path.startswith(WORK) or any(fnmatchcase(posixpath.basename(path), pattern) for pattern in names)


@dataclass
class StoreDestination:
    store: ResultFolder
    masks: Masks | None
    log_names: Collection[str]
    """Globs for the outputs that are logs."""
    names: dict[str, str] = field(default_factory=dict)
    """By path in the set's directory."""
    hidden: dict[str, Hidden] = field(default_factory=dict, repr=False)
    """For each file that has been masked, by its name in the store."""

    def create(self, path: str) -> AbstractContextManager[IO[bytes]]:
        if self.masks and is_a_log(path.split("/", 2)[2], self.log_names):
            return self._create_log(path, self.masks)
        return self.store.create(self.names[path])

    @contextmanager
    def _create_log(self, path: str, masks: Masks) -> Iterator[IO[bytes]]:
        with self.store.create(self.names[path]) as file, (log := MaskingFile(file, masks)).whole() as masking:
            yield masking
        self.hidden.pop(self.names[path], None)
        self.hidden |= {self.names[path]: log.hidden} if log.hidden else {}

    def is_masked(self, path: str) -> bool:
        """The cluster's checksum is then not that of the stored file."""
        return self.names.get(path) in self.hidden

    def note_copies(self, checksums: Mapping[str, str]) -> None:
        """A log may be an output too, and the second of the two names is copied from the stored first."""
        contents = {path: (path.split("/", 2)[1], own) for path, own in checksums.items()} if self.hidden else {}
        hidden = {own: self.hidden[self.names[path]] for path, own in contents.items() if self.is_masked(path)}
        self.hidden |= {self.names[path]: hidden[own] for path, own in contents.items() if own in hidden}

    def reopen(self, path: str) -> IO[bytes]:
        return self.store.open(self.names[path])
