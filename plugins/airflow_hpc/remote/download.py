"""Copying files from the cluster as a tar stream, and checking each against its `cksum` there."""

import asyncio
import io
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from shlex import quote
from typing import IO, Protocol, cast

from airflow_hpc.model.errors import ClusterError
from airflow_hpc.remote.shell import CHUNK_BYTES, Channel, Shell

_ARGUMENT_BYTES = 100_000
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Destination(Protocol):
    def create(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    def reopen(self, path: str) -> IO[bytes]: ...


@dataclass
class Checksum:
    """POSIX `cksum`, the one checksum that every cluster has. It is zlib's CRC with the bits mirrored."""

    size: int = 0
    _state: int = 0xFFFFFFFF

    def update(self, data: bytes) -> None:
        self.size += len(data)
        self._state = zlib.crc32(data.translate(_MIRRORED), self._state)

    def __str__(self) -> str:
        length = self.size.to_bytes((self.size.bit_length() + 7) // 8, "little")
        state = zlib.crc32(length.translate(_MIRRORED), self._state)
        return f"{int.from_bytes(state.to_bytes(4, 'little').translate(_MIRRORED), 'big')} {self.size}"


async def download(shell: Shell, directory: str, paths: Sequence[str], to: Destination) -> dict[str, str]:
    """Returns each path's checksum. Raises `ClusterError` unless every file arrived whole."""
    if not paths:
        return {}

    def for_all(command: str) -> str:
        lines = (f"{command} {arguments} || exit" for arguments in _argument_lists(paths))
        # Only GNU tar reads this variable, and only it takes a backslash in a name for an escape.
        return "\n".join([f"cd {quote(directory)} || exit", "export TAR_OPTIONS=--no-unquote", *lines])

    loop = asyncio.get_running_loop()
    summing = asyncio.create_task(shell.run(_with_signs_of_life(for_all("cksum")), "read the outputs"))
    try:
        async with shell.open(for_all("COPYFILE_DISABLE=1 tar -chf -")) as channel:
            channel.end_input()
            try:
                received = await asyncio.to_thread(_unpack, _Blocking(channel, loop), set(paths), to)
            except tarfile.TarError as error:
                raise ClusterError(f"The copy broke off: {await channel.stderr() or error}") from error
        report = (await summing).replace(b"\0", b"").decode(errors="surrogateescape")
    finally:
        summing.cancel()
    position = 0
    for path in paths:
        line = f"{received.get(path)} {path}\n"
        if not report.startswith(line, position):
            raise ClusterError(f"{directory}/{path} did not arrive whole, or changed while it was copied.")
        position += len(line)
    return received


def _with_signs_of_life(script: str) -> str:
    """Summing a huge file is silent for longer than a command may be."""
    return f"""while sleep 10 >/dev/null 2>&1; do printf '\\0' || exit; done 2>/dev/null & ticking=$!
        ({script}\n); code=$?; kill $ticking; exit $code"""


def _argument_lists(paths: Sequence[str]) -> Iterator[str]:
    batch: list[str] = []
    length = 0
    for path in paths:
        batch.append(quote(path))
        length += len(path) + 1
        if length > _ARGUMENT_BYTES:
            yield " ".join(batch)
            batch, length = [], 0
    if batch:
        yield " ".join(batch)


class _Blocking:
    """A channel's output as a file that a thread can read, and skip forward in.

    tarfile's own stream mode copies its whole buffer on every read, which costs more than the transfer.
    """

    def __init__(self, channel: Channel, loop: asyncio.AbstractEventLoop) -> None:
        self._channel, self._loop = channel, loop
        self._buffer = io.BytesIO()
        self._position = 0

    def read(self, size: int) -> bytes:
        pieces = [self._buffer.read(size)]
        missing = size - len(pieces[0])
        while missing and (chunk := asyncio.run_coroutine_threadsafe(self._channel.read(), self._loop).result()):
            self._buffer = io.BytesIO(chunk)
            pieces.append(self._buffer.read(missing))
            missing -= len(pieces[-1])
        self._position += size - missing
        return b"".join(pieces)

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position < self._position:
            raise tarfile.StreamError("the archive is out of order")
        self.read(position - self._position)

    def seekable(self) -> bool:
        return True


def _unpack(stream: _Blocking, wanted: set[str], to: Destination) -> dict[str, str]:
    received = {}
    with tarfile.TarFile(fileobj=cast(IO[bytes], stream), ignore_zeros=True, encoding="utf-8") as tar:
        while entry := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            # Two names for one file come as a link to the first.
            is_twin = entry.islnk() and entry.linkname in received
            if entry.name not in wanted or not (entry.isreg() or is_twin):
                continue
            checksum = Checksum()
            source = to.reopen(entry.linkname) if is_twin else tar.extractfile(entry)
            assert source is not None
            with source, to.create(entry.name) as target:
                # A read allocates all that it is asked for.
                while chunk := source.read(CHUNK_BYTES if is_twin else min(CHUNK_BYTES, entry.size)):
                    checksum.update(chunk)
                    target.write(chunk)
            received[entry.name] = str(checksum)
    return received
