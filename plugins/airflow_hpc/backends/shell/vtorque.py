"""vTorque's debug log, which is behind a link named for the job's id."""

from collections.abc import Iterable
from shlex import quote

from airflow_hpc.backends.base import Started
from airflow_hpc.backends.shell.layout import attempt_folder, shell_path
from airflow_hpc.backends.shell.session import Shell

_COPY = 'each() { [ ! -f "$1/debug.log" ] || [ -f "$2" ] || cp "$1/debug.log" "$2"; }'
# Ids get recycled, so only a log that starts with what we collected is ours.
_REMOVE = """each() {
    [ -s "$2" ] && head -c "$(($(wc -c <"$2")))" "$1/debug.log" | cmp -s - "$2" || return 0
    folder=$(cd -P "$1" && pwd) && logs=$(cd -P "${1%/*}" && pwd) || return 0
    if [ "${folder%/*}" = "$logs" ]; then rm -rf "$folder"; else rm -f "$1/debug.log"; fi
    [ ! -L "$1" ] || rm -f "$1"
}"""


async def copy_logs(shell: Shell, log_dir: str, directory: str, attempts: Iterable[Started]) -> None:
    await shell.run_each([_for_each(_COPY, log_dir, directory, attempts)])


async def remove_logs(shell: Shell, log_dir: str, directory: str, attempts: Iterable[Started]) -> None:
    await shell.run_each([_for_each(_REMOVE, log_dir, directory, attempts)])


def _for_each(function: str, log_dir: str, directory: str, attempts: Iterable[Started]) -> str:
    calls = (
        f"each {shell_path(f'{log_dir}/{each.batch_id}')} {quote(attempt_folder(directory, each.token))}/vtorque.log"
        for each in attempts
        if each.batch_id and each.token
    )
    return "\n".join([function, *calls])
