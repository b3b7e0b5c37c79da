"""Where the files that are collected go, with secrets masked in the logs among them."""

import posixpath
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import IO

from airflow_hpc.engine.results.masking import MaskingFile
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
    masked: set[str] = field(default_factory=set)

    def create(self, path: str) -> AbstractContextManager[IO[bytes]]:
        if self.masks and is_a_log(path.split("/", 2)[2], self.log_names):
            return self._create_log(path, self.masks)
        return self.store.create(self.names[path])

    @contextmanager
    def _create_log(self, path: str, masks: Masks) -> Iterator[IO[bytes]]:
        with self.store.create(self.names[path]) as file, (log := MaskingFile(file, masks)).whole() as masking:
            yield masking
        self.masked |= {path} if log.has_masked else set()

    def unchanged(self, checksums: dict[str, str]) -> dict[str, str]:
        """The cluster's checksum is not that of a masked copy. A log may be an output too."""
        of_masked = {checksums.get(path) for path in self.masked}
        return {path: own for path, own in checksums.items() if own not in of_masked} if of_masked else checksums

    def reopen(self, path: str) -> IO[bytes]:
        return self.store.open(self.names[path])
