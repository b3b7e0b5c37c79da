"""Keeping a run's secrets out of the logs that are shown and stored.

The list of what to mask lies in the run's directory, encrypted, and its key in the ledger. So neither holds a secret,
and a log is masked also after its secret has been changed in Airflow.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, BinaryIO, cast

from airflow_hpc.backends.files import LogFile, Tail
from airflow_hpc.engine.context import Engine
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job_set import Placement
from airflow_hpc.model.secrets import Masks

_MOST_KEPT = 1000
_OPENED: dict[str, Masks] = {}
Hidden = dict[bytes, list[int]]
"""The text behind a file's stars, and each position at which it stood."""


class NoMasksError(HpcError):
    """The list has gone, as in a purge of the file system."""


def new_key() -> str:
    from cryptography.fernet import Fernet  # Most runs have no secrets.

    return Fernet.generate_key().decode()


def sealed(secrets: Iterable[str], key: str) -> str:
    from cryptography.fernet import Fernet

    return Fernet(key).encrypt(json.dumps(list(secrets)).encode()).decode()


async def masks_of(engine: Engine, placement: Placement) -> Masks | None:
    if not (key := placement.mask_key):
        return None
    from cryptography.fernet import Fernet, InvalidToken

    if masks := _OPENED.get(key):
        return masks
    text = await engine.backend(placement.cluster).read_masks(placement.directory or "")
    try:
        masks = Masks(json.loads(Fernet(key).decrypt(text)))
    except InvalidToken:
        raise NoMasksError(f"{placement.directory} has lost the list of what to mask in its logs.") from None
    if len(_OPENED) >= _MOST_KEPT:
        _OPENED.clear()
    return _OPENED.setdefault(key, masks)


async def read_masked_logs(
    engine: Engine, placements: Iterable[Placement], offsets: Mapping[LogFile, int], limit: int
) -> dict[LogFile, Tail]:
    """As `Backend.read_logs`, for placements on one cluster. It reads a little further back, for a secret's start."""
    by_directory = {place.directory: place for place in placements}
    masks = {log: await masks_of(engine, by_directory[log.directory]) for log in offsets}
    reach = max((found.longest for found in masks.values() if found), default=0)
    backend = engine.backend(next(iter(by_directory.values())).cluster)
    earlier = {log: max(0, offset - reach) for log, offset in offsets.items()}
    tails = {}
    for log, tail in (await backend.read_logs(earlier, limit + reach)).items():
        content = found.hide(tail.content, may_go_on=True) if (found := masks[log]) else tail.content
        start = max(offsets[log], tail.start + reach * (tail.start > earlier[log]), tail.end - limit)
        if start < tail.end:
            tails[log] = Tail(start, content[start - tail.start :])
    return tails


class MaskingFile:
    """It holds back as much as may be the start of a secret."""

    def __init__(self, file: IO[bytes], masks: Masks) -> None:
        self._file, self._masks = file, masks
        self._recent, self._written = b"", 0
        """The last of what has come, and how much of that is in the file."""
        self._position = 0
        self.hidden: Hidden = {}

    def seekable(self) -> bool:
        return False

    def write(self, data: bytes) -> int:
        self._recent += data
        self.write_up_to(len(self._recent) - self._masks.longest)
        return len(data)

    def write_up_to(self, end: int | None = None) -> None:
        end = len(self._recent) if end is None else max(end, self._written)
        plain, masked = self._recent[self._written : end], self._masks.hide(self._recent)[self._written : end]
        for stars in re.finditer(rb"\*+", masked) if masked != plain else ():
            self.hidden.setdefault(plain[stars.start() : stars.end()], []).append(self._position + stars.start())
        self._file.write(masked)
        self._position += len(masked)
        kept_from = max(0, end - self._masks.longest)
        self._recent, self._written = self._recent[kept_from:], end - kept_from

    @contextmanager
    def whole(self) -> Iterator[IO[bytes]]:
        yield cast(IO[bytes], self)
        self.write_up_to()


def masked_copy(file: BinaryIO, masks: Masks) -> BinaryIO:
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it.
    with file, MaskingFile(copy, masks).whole() as masking:
        shutil.copyfileobj(file, masking)
    copy.seek(0)
    return copy


def unmasked_copy(file: BinaryIO, hidden: Hidden) -> BinaryIO:
    """It has no name, so a crash leaves no secret behind."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it.
    with file:
        shutil.copyfileobj(file, copy)
    for text, positions in hidden.items():
        for position in positions:
            copy.seek(position)
            copy.write(text)
    copy.seek(0)
    return copy
