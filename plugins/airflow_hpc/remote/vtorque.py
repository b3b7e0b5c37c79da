"""vTorque's debug log, which it keeps outside the job's directory, behind a link named for the job's id."""

from collections.abc import Sequence
from shlex import quote

from airflow_hpc.model.job import Job
from airflow_hpc.remote.layout import attempt_folder, shell_path
from airflow_hpc.remote.shell import Shell

_COPY = 'each() { [ ! -f "$1/debug.log" ] || [ -f "$2" ] || cp "$1/debug.log" "$2"; }'
# Ids get recycled, so only a log that starts with what we collected is ours.
_REMOVE = """each() {
    [ -f "$2" ] && head -c "$(($(wc -c <"$2")))" "$1/debug.log" | cmp -s - "$2" || return 0
    rm -f "$1/debug.log" && { [ ! -L "$1" ] || rm -f "$1"; }
}"""


async def copy_logs(shell: Shell, log_dir: str, directory: str, jobs: Sequence[Job]) -> None:
    await shell.run_each([_for_each(_COPY, log_dir, directory, jobs)])


async def remove_logs(shell: Shell, log_dir: str, directory: str, jobs: Sequence[Job]) -> None:
    await shell.run_each([_for_each(_REMOVE, log_dir, directory, jobs)])


def _for_each(function: str, log_dir: str, directory: str, jobs: Sequence[Job]) -> str:
    calls = (
        f"each {shell_path(f'{log_dir}/{job.batch_id}')} {quote(attempt_folder(directory, job.token))}/vtorque.log"
        for job in jobs
        if job.batch_id
    )
    return "\n".join([function, *calls])
