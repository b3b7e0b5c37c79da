"""Creating, filling and removing a set's directory."""

import asyncio
import io
import posixpath
import tarfile
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from shlex import quote
from typing import IO

from airflow_hpc.model.errors import ClusterError, HpcError, InputError
from airflow_hpc.remote.layout import MARKER, marker_text, shell_path
from airflow_hpc.remote.shell import CHUNK_BYTES, Shell

_NOT_OURS = 70
_REMOVERS = 8  # Removing is mostly waiting for the file system.


class ForeignDirectoryError(HpcError):
    """A directory that we were about to remove is not the one that we made."""


async def resolve_work_root(shell: Shell, work_root: str, remote_inputs: Sequence[str]) -> str:
    """Its absolute path, once it exists and the inputs that should be on the cluster are."""
    root = shell_path(work_root)
    commands = [f"mkdir -p {root} && cd {root} && [ -w . ] && pwd"]
    made, *found = await shell.run_each(commands + [f"[ -e {shell_path(path)} ]" for path in remote_inputs])
    if made.exit_code:
        raise InputError(f"Cannot write to work_root {work_root}: {made.message}")
    for path, reply in zip(remote_inputs, found, strict=True):
        if reply.exit_code:
            raise InputError(f"remote_inputs: there is no {path} on the cluster.")
    return made.stdout.decode().removesuffix("\n")


async def stage(
    shell: Shell, directory: str, set_id: str, texts: Mapping[str, str], inputs: Mapping[str, Path]
) -> None:
    script = (
        f"mkdir -p {quote(directory)} && cd {quote(directory)} && echo {marker_text(set_id)} >{MARKER} && "
        "mkdir -p attempts inputs && tar -xf - && cat >/dev/null && echo staged"
    )
    with tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES) as archive:
        await asyncio.to_thread(_pack, archive, texts, inputs)
        async with shell.open(script) as channel:
            try:
                while chunk := archive.read(CHUNK_BYTES):
                    await channel.write(chunk)
                channel.end_input()
                done = await channel.read_all() == b"staged\n"
            except (BrokenPipeError, ConnectionResetError):
                done = False
            if not done:
                raise ClusterError(f"Cannot copy the inputs to {directory}: {await channel.stderr()}")


def _pack(archive: IO[bytes], texts: Mapping[str, str], inputs: Mapping[str, Path]) -> None:
    def as_ours(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        entry.mode |= 0o700 if entry.isdir() else 0o600
        return entry

    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT, dereference=True) as tar:
        for name, text in texts.items():
            content = text.encode(errors="surrogateescape")
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(content), 0o600, time.time()
            tar.addfile(entry, io.BytesIO(content))
        for name, path in inputs.items():
            try:
                tar.add(path, posixpath.normpath(f"inputs/{name}"), filter=as_ours)
            except OSError as error:
                raise InputError(f"Cannot read the input {error.filename}: {error.strerror}.") from error
    archive.seek(0)


async def remove(shell: Shell, directory: str, set_id: str) -> None:
    """One that is already gone is fine. No link is followed, and the marker goes last."""
    work_root, name = posixpath.split(directory)
    folder = quote(f"./{name}")
    clear = f"find . ! -name . -prune ! -name {MARKER} -exec rm -rf {{}} +"
    script = f"""cd {quote(work_root)} || exit
        [ ! -L {folder} ] || exit {_NOT_OURS}
        [ -e {folder} ] || exit 0
        rmdir {folder} 2>/dev/null && exit
        cd {folder} && [ "$(cat {MARKER})" = {quote(marker_text(set_id))} ] || exit {_NOT_OURS}
        [ -L attempts ] || printf '%s\\0' attempts/* | xargs -0 -n 250 -P {_REMOVERS} rm -rf 2>/dev/null
        {clear} 2>/dev/null || {{ find . -type d ! -perm -700 -exec chmod u+rwx {{}} \\; ; {clear}; }} || exit
        rm {MARKER} && cd .. && rmdir {folder}"""
    [reply] = await shell.run_each([script])
    if reply.exit_code == _NOT_OURS:
        raise ForeignDirectoryError(f"{directory} does not have our marker, so it was left alone.")
    if reply.exit_code:
        raise ClusterError(f"Cannot remove {directory}: {reply.message}")
