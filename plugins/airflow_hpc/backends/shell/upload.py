"""Copying files to the cluster as a tar stream, in constant memory."""

import asyncio
import io
import posixpath
import tarfile
import time
from collections.abc import Mapping
from pathlib import Path
from shlex import quote
from typing import IO, cast

from airflow_hpc.backends.shell.session import CHUNK_BYTES, Channel, Shell
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.payload import Verbatim


async def upload(
    shell: Shell,
    folder: str,
    files: Mapping[str, Path],
    texts: Mapping[str, str] | None = None,
    first: str = "true",
    last: str = "true",
) -> None:
    """Both are by their path in `folder`, which is made. The command `first` runs there before, and `last` after."""
    enter = f"mkdir -p {quote(folder)} && cd {quote(folder)}"
    script = f"{enter} && {first} && tar -xf - && cat >/dev/null && {last} && echo copied"
    async with shell.open(script) as channel:
        try:
            await asyncio.to_thread(_pack, _Blocking(channel, asyncio.get_running_loop()), texts or {}, files)
            channel.end_input()
            done = await channel.read_all() == b"copied\n"
        except _BrokenOffError:
            done = False
        if not done:
            raise ClusterError(f"Cannot copy the inputs to {folder}: {await channel.stderr()}")


class _BrokenOffError(Exception):
    """An `OSError` would be taken for an input's."""


class _Blocking:
    """A channel's input as a file that a thread can write to."""

    def __init__(self, channel: Channel, loop: asyncio.AbstractEventLoop) -> None:
        self._channel, self._loop, self._buffer, self._position = channel, loop, bytearray(), 0

    def tell(self) -> int:
        return self._position

    def write(self, data: bytes) -> None:
        self._buffer += data
        self._position += len(data)
        if len(self._buffer) >= CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        data, self._buffer = bytes(self._buffer), bytearray()
        try:
            asyncio.run_coroutine_threadsafe(self._channel.write(data), self._loop).result()
        except OSError as error:
            raise _BrokenOffError from error


def _pack(stream: _Blocking, texts: Mapping[str, str], files: Mapping[str, Path]) -> None:
    def as_ours(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        entry.mode |= 0o700 if entry.isdir() else 0o600
        return entry

    file = cast(IO[bytes], stream)
    with tarfile.TarFile(None, "w", file, tarfile.GNU_FORMAT, dereference=True, copybufsize=CHUNK_BYTES) as tar:
        for name, text in texts.items():
            content = text.encode(errors="surrogateescape")
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(content), time.time()
            entry.mode = 0o700 if name.startswith(("scripts/", "steps/")) else 0o600  # A script may run itself.
            tar.addfile(entry, io.BytesIO(content))
        for name, path in files.items():
            tar.dereference = not isinstance(path, Verbatim)
            try:
                tar.add(path, posixpath.normpath(name), filter=as_ours)
            except OSError as error:
                raise InputError(
                    f"Cannot read the input {error.filename or path}: {error.strerror or error}."
                ) from error
    stream.flush()
