"""Inputs that all jobs read from one copy, which later runs use again.

    <work_root>/shared/<digest of the names and contents>/
        files/          read-only
        complete        how many files there are. None of them is newer than this.
        used            when a run last had it, in epoch seconds
        users/<set>     each run that has linked to it. It is in use while that directory exists.

All that is known about them is there, so installations that share a work root share them safely.
"""

import asyncio
import posixpath
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from airflow_hpc.backends.digests import digest_of_files, walk
from airflow_hpc.backends.shell.layout import shell_path
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.backends.shell.upload import upload
from airflow_hpc.model.errors import ClusterError, InputError

DIGITS = 32
FUNCTIONS = """
count() { find "$1/files" ! -type d | wc -l; }
register() { true >"$1/users/$user" && date +%s >"$1/used"; }
is_whole() { [ "$(count "$1")" = "$(cat "$1/complete")" ] && [ -z "$(find "$1/files" -newer "$1/complete")" ]; }
discard() { chmod -R u+w "$1"; rm -rf "$1"; }
in_use() { for user in "$1"/users/*; do [ ! -d "../${user##*/}" ] || return 0; done; false; }
"""


@dataclass(frozen=True)
class Shared:
    files: Mapping[str, Path]
    """By their path in the working directory."""
    digest: str
    stamps: list[tuple[str, int, int]]

    def links(self, directory: str) -> dict[str, str]:
        return {name: f"{posixpath.dirname(directory)}/shared/{self.digest}/files/{name}" for name in self.files}


def _stamps(files: Mapping[str, Path]) -> list[tuple[str, int, int]]:
    found = ((name, path.stat()) for top in files.items() for name, path in walk(*top))
    return [(name, status.st_size, status.st_ctime_ns) for name, status in found]


def read(files: Mapping[str, Path]) -> Shared:
    """It blocks."""
    try:
        stamps = _stamps(files)
    except OSError as error:
        raise InputError(f"Cannot read the input {error.filename}: {error.strerror}.") from error
    return Shared(files, digest_of_files(files)[:DIGITS], stamps)


async def provide(shell: Shell, directory: str, shared: Shared) -> bool:
    """For a set's directory that exists. Returns whether it had to be sent."""
    work_root, user = posixpath.split(directory)
    digest, doing = shared.digest, "keep a shared input on the cluster"
    enter = f"{FUNCTIONS}\nuser={quote(user)}; cd {quote(work_root)} && mkdir -p shared && cd shared || exit\n"
    # In this order: the reaper looks for users once more after it has taken one away.
    if await shell.run(f"{enter}! {{ register {digest} && is_whole {digest}; }} 2>/dev/null || echo whole", doing):
        return False
    partial = f"{digest}.{zlib.crc32(user.encode()):08x}"
    new = f"{partial}/{digest}"
    clear = f"{enter}discard {partial} 2>/dev/null\n"
    await shell.run(f"{clear}mkdir -p {partial}/users {new}/users && register {partial} && register {new}", doing)
    try:
        await upload(shell, f"{work_root}/shared/{new}/files", shared.files)
        if await asyncio.to_thread(_stamps, shared.files) != shared.stamps:
            raise ClusterError(f"The input {next(iter(shared.files))} changed while it was being copied.")
    except (ClusterError, InputError):
        # It may be what has filled the disk. If the cluster is away, the reaper removes it.
        with suppress(ClusterError):
            await shell.run(clear, doing)
        raise
    # Sites purge files by their age. A copy that is damaged gives way, and one that another run has just sent stays.
    await shell.run(
        f"""{enter}find {new}/files -exec touch {{}} + && chmod -R a-w {new}/files || exit
        count {new} >{new}/complete || exit
        if [ -d {digest} ] && ! is_whole {digest} 2>/dev/null; then
            cp {digest}/users/* {new}/users 2>/dev/null
            mv {digest} {partial}/damaged
        fi
        mv {new} . 2>/dev/null
        discard {partial}
        register {digest} && is_whole {digest}""",
        doing,
    )
    return True


async def expire(shell: Shell, work_root: str, keep_s: float, dry_run: bool) -> dict[str, bool]:
    """For the path of each that was there, whether it has expired."""
    script = f"""{FUNCTIONS}
        cd {shell_path(work_root)}/shared 2>/dev/null || exit 0
        for one in {"[0-9a-f]" * DIGITS}*; do
            [ -d "$one/users" ] && [ ! -L "$one" ] || continue
            used=$(cat "$one/used" 2>/dev/null)
            if in_use "$one"; then
                {"true" if dry_run else 'date +%s >"$one/used"'}
            elif [ $(($(date +%s) - ${{used:-0}})) -ge {round(min(keep_s, 10**10))} ]; then
                {"echo 1 $PWD/$one; continue" if dry_run else 'mv "$one" "$one.$$" || continue'}
                if in_use "$one.$$"; then [ -e "$one" ] || mv "$one.$$" "$one"
                else discard "$one.$$"; echo "1 $PWD/$one"; continue; fi
            fi
            echo "0 $PWD/$one"
        done"""
    lines = (await shell.run(script, "look at the shared inputs")).decode(errors="replace").splitlines()
    return {line[2:]: line[0] == "1" for line in lines}
