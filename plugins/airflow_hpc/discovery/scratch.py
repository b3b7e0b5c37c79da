"""A folder for runs that the compute nodes are likely to see. Only a job can show that they do."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from shlex import quote

from airflow_hpc.backends.shell.session import Shell

_FOLDER = "airflow-hpc-runs"
_VARIABLES = "SCRATCH PSCRATCH SCRATCHDIR SCRATCH_DIR MYSCRATCH GLOBAL_SCRATCH VSC_SCRATCH CINECA_SCRATCH WORK WORKDIR"
_PARENTS = (
    "/scratch /scratch/* /lustre/scratch /gpfs/scratch /global/scratch /global/scratch/users /cluster/scratch "
    "/nobackup /ptmp /work"
)
_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm", "/run")
_DISKS = {"ext2/ext3", "xfs", "btrfs", "zfs", "f2fs", "overlayfs", "tmpfs", "ramfs"}
"""As `stat -f` calls the file systems that one machine has to itself."""

_DESCRIBE = """\
[ -d "$2" ] && [ -w "$2" ] && cd "$2" || exit
printf '%s\\t' "$1" "$2" "$(pwd -P)" "$(stat -f -c %T .)" "$(stat -c %d .)" "$(find . -prune -user "$(id -u)")"
echo"""
# A mount whose server is gone would hang the search.
_SEARCH = f"""\
describe() {{
    case $2 in /*) $(command -v timeout >/dev/null && echo timeout -s KILL 10) sh -c {quote(_DESCRIBE)} sh "$@" ;; esac
}}
user=$(id -un)
echo "$user"
describe home "$HOME"
for name in {_VARIABLES}; do eval "describe \\\\\\$$name \\"\\${{$name-}}\\""; done
for parent in {_PARENTS}; do describe "" "$parent/$user"; done
describe "" "$HOME/scratch"
describe "" /scratch"""


@dataclass(frozen=True)
class Folder:
    """One that the user can write to."""

    variable: str
    path: str
    real_path: str
    file_system: str
    device: str
    is_own: bool


@dataclass(frozen=True)
class WorkRoot:
    path: str
    reason: str
    passed_over: Sequence[str] = ()


async def find_work_root(shell: Shell, login: str, in_bash: bool) -> WorkRoot:
    """`login` is shell text that sets what a login does."""
    [reply] = await shell.run_each([_SEARCH], login, in_bash)
    user, *lines = reply.stdout.decode(errors="replace").split("\n")
    rows = [row for line in lines if len(row := line.split("\t")) == 7]
    folders = [Folder(row[0], row[1], row[2], row[3], row[4], bool(row[5])) for row in rows]
    home = next((folder for folder in folders if folder.variable == "home"), None)
    return choose_work_root([folder for folder in folders if folder is not home], home, user)


def choose_work_root(folders: Sequence[Folder], home: Folder | None, user: str) -> WorkRoot:
    passed_over: dict[str, str] = {}
    for folder in folders:
        if doubt := _doubt(folder, home):
            name = f"{folder.variable} ({folder.path})" if folder.variable else folder.path
            passed_over.setdefault(folder.real_path, f"{name} was passed over: {doubt}.")
            continue
        is_own = folder.is_own or user in PurePosixPath(folder.path).parts
        path = posixpath.normpath(posixpath.join(folder.path, "" if is_own else user, _FOLDER))
        return WorkRoot(path, f"in {folder.variable or 'a scratch folder'}", list(passed_over.values()))
    return WorkRoot(f"~/{_FOLDER}", "in your home, since no shared scratch folder was found", [*passed_over.values()])


def _doubt(folder: Folder, home: Folder | None) -> str | None:
    """Every node has the home folder. So what lies with it is trusted, as on a head node that exports its disk."""
    path = PurePosixPath(folder.real_path)
    for temporary in filter(path.is_relative_to, _TEMPORARY):
        top = PurePosixPath(temporary, *path.relative_to(temporary).parts[:1])
        if path == PurePosixPath(temporary) or not (home and PurePosixPath(home.real_path).is_relative_to(top)):
            return f"each node has its own {temporary}"
    if folder.file_system in _DISKS and not (home and home.device == folder.device):
        return f"it is on the login node's own disk ({folder.file_system})"
    return None
