"""Copying files from the cluster as a tar stream, and checking each against its `cksum` there."""

import asyncio
import io
import re
import tarfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from shlex import quote
from typing import IO, cast

from airflow_hpc.backends.files import Destination, Downloaded, Flaw
from airflow_hpc.backends.shell.session import CHUNK_BYTES, Channel, Shell
from airflow_hpc.model.errors import ClusterError

SETTLING_S = 2.0
_ARGUMENT_BYTES = 100_000
_HOLE = bytes(CHUNK_BYTES)
_SUM = re.compile(r"([0-9]+ [0-9]+) ")
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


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


async def download(
    shell: Shell, directory: str, paths: Sequence[str], to: Destination, late: Collection[str] = ()
) -> Downloaded:
    """Raises `ClusterError` if the transfer is at fault, and not a file. `late` ones may still have a writer."""
    if not paths:
        return Downloaded({})
    summing = asyncio.create_task(_sum(shell, directory, paths))
    try:
        received = await _copy(shell, directory, paths, to)
        sums = await summing
    finally:
        summing.cancel()
    doubtful = [path for path in paths if path in late or sums.get(path, "") != received.get(path)]
    before = await _sum_after_a_pause(shell, directory, doubtful)
    stale = [path for path in doubtful if before.get(path, "") != received.get(path)]
    if readable := [path for path in stale if path in before]:
        received |= await _copy(shell, directory, readable, to)
    after = await _sum_after_a_pause(shell, directory, readable)
    downloaded = Downloaded(received)
    for path in stale:
        if after.get(path, "") == received.get(path):
            continue
        if path in after and after[path] == before[path]:
            raise ClusterError(f"{f'{directory}/{path}'!r} did not arrive whole.")
        has_arrived = received.pop(path, None) is not None
        downloaded.flaws[path] = Flaw.CHANGING if has_arrived and path in after else Flaw.UNREADABLE
    return downloaded


async def _copy(shell: Shell, directory: str, paths: Sequence[str], to: Destination) -> dict[str, str]:
    # Only GNU tar reads this variable, and only it takes a backslash in a name for an escape.
    lines = [f"cd {quote(directory)} || exit", "export TAR_OPTIONS=--no-unquote COPYFILE_DISABLE=1"]
    lines += [f"tar -chf - {arguments}" for arguments in _argument_lists(paths)]
    async with shell.open("\n".join(lines)) as channel:
        channel.end_input()
        try:
            return await asyncio.to_thread(_unpack, _Blocking(channel, asyncio.get_running_loop()), set(paths), to)
        except tarfile.TarError as error:
            raise ClusterError(f"The copy broke off: {await channel.stderr() or error}") from error


async def _sum(shell: Shell, directory: str, paths: Sequence[str]) -> dict[str, str]:
    """A file that cannot be read is left out."""
    lines = [f"cksum {arguments} || [ $? = 1 ] || exit" for arguments in _argument_lists(paths)]
    report = await _run_summing(shell, directory, lines)
    sums, position = {}, 0
    for path in paths:
        if (match := _SUM.match(report, position)) and report.startswith(f"{path}\n", match.end()):
            sums[path], position = match[1], match.end() + len(path) + 1
    return sums


async def _sum_after_a_pause(shell: Shell, directory: str, paths: Sequence[str]) -> dict[str, str]:
    """One by one, so that no name can be taken for another."""
    if not paths:
        return {}
    await asyncio.sleep(SETTLING_S)
    one = 'one() { if [ -f "$1" ] && [ -r "$1" ]; then cksum <"$1"; else echo; fi; }'
    report = await _run_summing(shell, directory, [one, *(f"one {quote(path)} || exit" for path in paths)])
    return {path: " ".join(line.split()[:2]) for path, line in zip(paths, report.splitlines(), strict=True) if line}


async def _run_summing(shell: Shell, directory: str, lines: Sequence[str]) -> str:
    script = _with_signs_of_life("\n".join([f"cd {quote(directory)} || exit", *lines]))
    return (await shell.run(script, "read the outputs")).replace(b"\0", b"").decode(errors="surrogateescape")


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
    received: dict[str, str] = {}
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
                    if chunk == _HOLE and target.seekable():
                        # A sparse file may be far larger than the store.
                        target.seek(len(chunk) - 1, io.SEEK_CUR)
                        chunk = b"\0"
                    target.write(chunk)
            received[entry.name] = received[entry.linkname] if is_twin else str(checksum)
    return received
