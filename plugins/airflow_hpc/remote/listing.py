"""Finding a job's files on the cluster, without ever leaving its set's directory."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from shlex import quote

from airflow_hpc.model.errors import ClusterError, HpcError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.remote.shell import Shell

MAX_FILES = 1_000_000
LOGS = ("stdout", "stderr")
SCHEDULER_LOGS = ("batch.out", "batch.err", "vtorque.log")
# Or each name would travel in an SSH packet of its own.
_BUFFER = "LC_ALL=C tr / /"

# A file is printed after F. What we may not read, or a link that cannot be followed, is printed after X.
_INSIDE = """inside() { case $(readlink -f "$1")/ in "$root"/*) ;; *) false ;; esac; }"""
_LINKS = (
    _INSIDE + r"""; for f; do inside "$f" && [ -f "$f" ] && [ -r "$f" ] && k=F || k=X; printf "$k%s\0" "$f"; done"""
)
_FUNCTIONS = rf"""
{_INSIDE}
links={quote(_LINKS)}
found() {{
    for f; do
        [ -e "$f" ] || continue
        [ -r "$f" ] || {{ printf 'X%s\0' "$f"; continue; }}
        cd -P "${{f%/*}}" && parent=$PWD/ && cd "$root" || exit
        case $parent in "$root"/*) [ ! -L "$f" ] || inside "$f" ;; *) false ;; esac ||
            {{ printf 'X%s\0' "$f"; continue; }}
        [ ! -f "$f" ] || printf 'F%s\0' "$f"
        [ ! -d "$f" ] || find "$f/" \( -type d ! -perm -500 -o -type f ! -perm -400 \) -prune \
            -exec printf 'X%s\0' {{}} + -o -type f -exec printf 'F%s\0' {{}} + \
            -o -type l -exec sh -c "$links" sh {{}} + || exit
    done
}}
"""


@dataclass
class Listing:
    """Paths are relative to the attempt's directory."""

    files: list[str] = field(default_factory=list)
    unfollowed: list[str] = field(default_factory=list)


async def list_files(
    shell: Shell,
    directory: str,
    with_outputs: Sequence[str],
    logs_only: Sequence[str],
    patterns: Sequence[str],
) -> Mapping[str, Listing] | None:
    """By token: the logs, and at least all that `patterns` match. `None` if the directory is gone."""
    logs = " ".join(f"$a/{name}" for name in LOGS)
    list_logs = f"found {logs}; for n in {' '.join(SCHEDULER_LOGS)}; do [ ! -s $a/$n ] || found $a/$n; done"
    globs = " ".join(f"$a/work/{_shell_glob(pattern)}" for pattern in patterns)
    work_root, name = posixpath.split(directory)
    script = f"""cd {quote(work_root)} || exit
        [ -d {quote(name)} ] || {{ printf gone; exit; }}
        cd -P {quote(f"./{name}")} && export root="$PWD" || exit
        {_FUNCTIONS}
        {{
            for t in {" ".join(with_outputs)}; do a=./attempts/$t; {list_logs}; found {globs}; done
            for t in {" ".join(logs_only)}; do a=./attempts/$t; {list_logs}; done
            printf end
        }} | {_BUFFER}"""
    [reply] = await shell.run_each([script])
    if (output := reply.stdout) == b"gone":
        return None
    if output.rpartition(b"\0")[2] != b"end":
        raise ClusterError(f"Cannot list the jobs' files: {Reply(1, b'', reply.stderr).message}")
    if output.count(b"\0") > MAX_FILES:
        raise HpcError(f"The outputs in {directory} are past the limit of {MAX_FILES:,} files. Pack them.")
    listings = {token: Listing() for token in (*with_outputs, *logs_only)}
    for entry in dict.fromkeys(output.decode(errors="surrogateescape").split("\0")[:-1]):
        # In some shells `.*` also matches `..`.
        if "/../" not in entry:
            _, token, path = posixpath.normpath(entry[1:]).split("/", 2)
            (listings[token].files if entry[0] == "F" else listings[token].unfollowed).append(path)
    return listings


def _shell_glob(pattern: str) -> str:
    """Up to the first `**`, which sh lacks: all that is below gets listed, and is matched here."""
    # `?` and `[…]` are widened, since a shell may take them for one byte.
    segments = takewhile(lambda segment: segment != "**", pattern.split("/"))
    prefix = "/".join(re.sub(r"\[.*\]|\?", "*", segment) for segment in segments) or "."
    return "*".join(quote(part) if part else "" for part in re.split(r"\*+", prefix))


async def link_files(shell: Shell, directory: str, targets: Mapping[str, str]) -> None:
    """Give files, by their path in `directory`, another name that outlives it."""
    keep = 'keep() { mkdir -p "${2%/*}" && rm -f "$2" && { ln -L "$1" "$2" 2>/dev/null || cp -p "$1" "$2"; }; }'
    lines = [f"keep {quote(source)} {quote(target)} || exit" for source, target in targets.items()]
    await shell.run("\n".join([f"cd {quote(directory)} || exit", keep, *lines]), "keep outputs on the cluster")
