"""Creating, filling and removing a set's directory."""

import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from shlex import quote

from airflow_hpc.backends.base import ForeignDirectoryError, WorkRootError
from airflow_hpc.backends.shell.layout import MARKER, attempt_folder, marker_text, shell_path
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.backends.shell.upload import upload
from airflow_hpc.model.checkpoint import Saved, folder_of_segments
from airflow_hpc.model.errors import ClusterError, InputError

_NOT_OURS = 70
_REMOVERS = 8  # Removing is mostly waiting for the file system.


async def resolve_work_root(shell: Shell, work_root: str, remote_inputs: Sequence[str]) -> str:
    """Its absolute path, once it exists and the inputs that should be on the cluster are."""
    root = shell_path(work_root)
    commands = [f"mkdir -p {root} && cd {root} && [ -w . ] && pwd"]
    made, *found = await shell.run_each(commands + [f"[ -e {shell_path(path)} ]" for path in remote_inputs])
    if made.exit_code:
        raise WorkRootError(f"Cannot write to work_root {work_root}: {made.message}")
    for path, reply in zip(remote_inputs, found, strict=True):
        if reply.exit_code:
            raise InputError(f"remote_inputs: there is no {path} on the cluster.")
    return made.stdout.decode().removesuffix("\n")


async def stage(
    shell: Shell, directory: str, set_id: str, texts: Mapping[str, str], inputs: Mapping[str, Path], apart: bool = False
) -> None:
    """With `apart`, the files arrive in a folder that the next try removes.

    A login node that hung may wake, and go on after another has staged it all. So each try has a number, and stops
    once that or the next is taken.
    """
    mark = f"echo {marker_text(set_id)} >{MARKER} && mkdir -p attempts inputs"
    # From an earlier try.
    clear = "{ [ ! -d needs ] || { find needs -type d -exec chmod u+w {} + && rm -rf needs; }; }"
    files = {f"inputs/{name}": path for name, path in inputs.items()}
    first, last = f"{mark} && {clear}", "true"
    if apart:
        names = " ".join(map(quote, sorted({name.partition("/")[0] for name in (*texts, *files)})))
        number = int(await shell.run(f"ls {quote(directory)}/tries 2>/dev/null | wc -l", "count the tries")) + 1
        is_latest = f"[ ! -e {quote(directory)}/tries/{number + 1} ]"
        first = f"{mark} && mkdir -p tries && mkdir tries/{number} && {is_latest} && {clear} && {is_latest}"
        first += " && rm -rf arriving && mkdir arriving && cd arriving"
        move = '[ -e "$one" ] && { [ ! -d "$one" ] || rm -rf "../$one"; } && mv -f "$one" .. || exit'
        last = f"{is_latest} && for one in {names}; do {move}; done && cd .. && rmdir arriving"
    await upload(shell, directory, files, texts, first, last)


async def take_over_checkpoints(shell: Shell, directory: str, saved: Mapping[int, Saved]) -> None:
    """They are moved, so that no two runs can go on from one. All are looked for first."""
    if not saved:
        return
    there = {n: attempt_folder(one.directory, folder_of_segments(one.position)) for n, one in saved.items()}
    moves = {n: f"{quote(old)} {quote(attempt_folder(directory, folder_of_segments(n)))}" for n, old in there.items()}
    looks = (f"is_there {paths} || echo {position}" for position, paths in moves.items())
    gone = await shell.run("\n".join(['is_there() { [ -d "$1" ] || [ -d "$2" ]; }', *looks]), "find the checkpoints")
    for position in map(int, gone.split()[:1]):
        raise InputError(
            f"rerun_failed: the checkpoint of job {saved[position].job_id} is no longer in {there[position]}. "
            "If a later run has gone on from it, name that run."
        )
    move = 'move() { [ -d "$2" ] || mv "$1" "$2" && rm -f "$2/turns" || exit; }'
    await shell.run("\n".join([move, *(f"move {paths}" for paths in moves.values())]), "take over the checkpoints")


async def remove(shell: Shell, directory: str, set_id: str) -> None:
    """One that is already gone is fine. No link is followed, and the marker goes last.

    The queues go first, or a worker could take a job whose claim has just been removed.
    """
    work_root, name = posixpath.split(directory)
    folder = quote(f"./{name}")
    clear = f"find . ! -name . -prune ! -name {MARKER} -exec rm -rf {{}} +"
    script = f"""cd {quote(work_root)} || exit
        [ ! -L {folder} ] || exit {_NOT_OURS}
        [ -e {folder} ] || exit 0
        rmdir {folder} 2>/dev/null && exit
        cd {folder} && [ "$(cat {MARKER})" = {quote(marker_text(set_id))} ] || exit {_NOT_OURS}
        rm -f queue*
        [ ! -d needs ] || find needs -type d -exec chmod u+w {{}} +
        [ -L attempts ] || printf '%s\\0' attempts/* | xargs -0 -n 250 -P {_REMOVERS} rm -rf 2>/dev/null
        {clear} 2>/dev/null || {{ find . -type d ! -perm -700 -exec chmod u+rwx {{}} \\; ; {clear}; }} || exit
        rm {MARKER} && cd .. && rmdir {folder}"""
    [reply] = await shell.run_each([script])
    if reply.exit_code == _NOT_OURS:
        raise ForeignDirectoryError(f"{directory} does not have our marker, so it was left alone.")
    if reply.exit_code:
        raise ClusterError(f"Cannot remove {directory}: {reply.message}")
