"""vTorque: submitting with its `vsub`, and its debug log, which is behind a link named for the job's id."""

import posixpath
from collections.abc import Iterable
from shlex import quote
from typing import Protocol

from airflow_hpc.remote.layout import attempt_folder, shell_path
from airflow_hpc.remote.shell import Shell

# vsub submits a script of its own, which gets none of our `#PBS` lines, and it fails on a `#PBS -vm` line.
# So they all move to its command line, where it wants each value as a word of its own, and splits at spaces.
_VSUB = r"""hpc_vsub() (
    set -f
    words=$(sed -n 's/^#PBS//p' "$1" | xargs printf '%s\n') && sed '/^#PBS/d' "$1" >"vm-$1" || exit 1
    if spaced=$(printf '%s\n' "$words" | grep '[[:space:]]'); then
        echo "vsub cannot take a value with a space in it: $spaced" >&2
        exit 1
    fi
    set -- $(printf '%s\n' "$words" | sed '/^-vm$/!s/^-[aAbcDKlLmMpPqStuvW]/& /') "vm-$1"
    export SHOW_LOG=false
    COMMAND "$@"
); hpc_vsub"""
_COPY = 'each() { [ ! -f "$1/debug.log" ] || [ -f "$2" ] || cp "$1/debug.log" "$2"; }'
# Ids get recycled, so only a log that starts with what we collected is ours.
_REMOVE = """each() {
    [ -s "$2" ] && head -c "$(($(wc -c <"$2")))" "$1/debug.log" | cmp -s - "$2" || return 0
    folder=$(cd -P "$1" && pwd) && logs=$(cd -P "${1%/*}" && pwd) || return 0
    if [ "${folder%/*}" = "$logs" ]; then rm -rf "$folder"; else rm -f "$1/debug.log"; fi
    [ ! -L "$1" ] || rm -f "$1"
}"""


class Attempt(Protocol):
    @property
    def batch_id(self) -> str | None: ...

    @property
    def token(self) -> str | None: ...


def adapted(submit_command: str) -> str:
    """Shell text that takes the batch script's name after it. Any command but `vsub` stays as it is."""
    is_vsub = any(posixpath.basename(word.strip("'\"")) == "vsub" for word in submit_command.split())
    return _VSUB.replace("COMMAND", submit_command) if is_vsub else submit_command


async def copy_logs(shell: Shell, log_dir: str, directory: str, attempts: Iterable[Attempt]) -> None:
    await shell.run_each([_for_each(_COPY, log_dir, directory, attempts)])


async def remove_logs(shell: Shell, log_dir: str, directory: str, attempts: Iterable[Attempt]) -> None:
    await shell.run_each([_for_each(_REMOVE, log_dir, directory, attempts)])


def _for_each(function: str, log_dir: str, directory: str, attempts: Iterable[Attempt]) -> str:
    calls = (
        f"each {shell_path(f'{log_dir}/{each.batch_id}')} {quote(attempt_folder(directory, each.token))}/vtorque.log"
        for each in attempts
        if each.batch_id and each.token
    )
    return "\n".join([function, *calls])
