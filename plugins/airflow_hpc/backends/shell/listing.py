"""Finding a job's files on the cluster, without ever leaving its set's directory."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from shlex import quote

from airflow_hpc.backends.files import LOGS, Flaw, Listing
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.model.errors import ClusterError, HpcError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.schedulers.base import in_chunks

MAX_FILES = 1_000_000
_LINKS_PER_ROUND_TRIP = 2000
SCHEDULER_LOGS = ("batch.out", "batch.err", "vtorque.log")
# Or each name would travel in an SSH packet of its own.
_BUFFER = "LC_ALL=C tr / /"

# A file is printed after F, or after L if it is newer than its job's exit marker. The other letters are `Flaw`'s.
_INSIDE = """inside() { case $(readlink -f "$1")/ in "$root"/*) ;; *) false ;; esac; }"""
_LINKS = rf"""{_INSIDE}
for f; do
    if ! inside "$f" || [ ! -f "$f" ]; then k=X; elif [ ! -r "$f" ]; then k=U
    elif [ "$f" -nt "$a/exit" ] && [ -e "$a/exit" ]; then k=L; else k=F; fi
    printf "$k%s\0" "$f"
done"""
_FUNCTIONS = rf"""
{_INSIDE}
links={quote(_LINKS)}
export a
found() {{
    [ -e $a/exit ] && late="-newer $a/exit" || late="-links 0"
    for f; do
        [ -e "$f" ] || {{ [ ! -L "$f" ] || printf 'X%s\0' "$f"; continue; }}
        cd -P "${{f%/*}}" && parent=$PWD/ || parent=
        cd "$root" || exit
        case $parent in "$root"/*) [ ! -L "$f" ] || inside "$f" ;; *) false ;; esac ||
            {{ printf 'X%s\0' "$f"; continue; }}
        if [ -f "$f" ]; then
            if [ ! -r "$f" ]; then k=U; elif [ "$f" -nt $a/exit ] && [ -e $a/exit ]; then k=L; else k=F; fi
        elif [ ! -d "$f" ]; then k=S
        elif [ ! -r "$f" ] || [ ! -x "$f" ]; then k=D
        else
            find "$f/" -type d \( -perm -500 -o -prune -exec printf 'D%s\0' {{}} + \) \
                -o -type f \( ! -perm -400 -exec printf 'U%s\0' {{}} + \
                    -o $late -exec printf 'L%s\0' {{}} + -o -exec printf 'F%s\0' {{}} + \) \
                -o -type l -exec sh -c "$links" sh {{}} + -o -exec printf 'S%s\0' {{}} + && continue
            k=P
        fi
        printf "$k%s\0" "$f"
    done
}}
"""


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
            if entry[0] in "FL":
                listings[token].files.append(path)
                if entry[0] == "L" and path not in SCHEDULER_LOGS:  # Those are always written last.
                    listings[token].late.append(path)
            else:
                listings[token].flaws[path] = Flaw(entry[0])
    return listings


def _shell_glob(pattern: str) -> str:
    """Up to the first `**`, which sh lacks: all that is below gets listed, and is matched here."""
    # `?` and `[…]` are widened, since a shell may take them for one byte.
    segments = takewhile(lambda segment: segment != "**", pattern.split("/"))
    prefix = "/".join(re.sub(r"\[.*\]|\?", "*", segment) for segment in segments) or "."
    return "*".join(quote(part) if part else "" for part in re.split(r"\*+", prefix))


async def link_files(shell: Shell, directory: str, targets: Mapping[str, str]) -> dict[str, Flaw]:
    """Give files, by their path in `directory`, another name that outlives it. Returns those that got none."""
    keep = r"""keep() {
        [ -r "$1" ] || { printf '%s\0' "$1"; return; }
        [ ! -e "$2" ] && [ ! -L "$2" ] || rm -f "$2" && { ln -L "$1" "$2" 2>/dev/null || cp -p "$1" "$2"; }
    }"""
    left = b""
    for sources in in_chunks(list(targets), _LINKS_PER_ROUND_TRIP):
        folders = " ".join(map(quote, dict.fromkeys(posixpath.dirname(targets[source]) for source in sources)))
        lines = [f"cd {quote(directory)} && printf '%s\\0' {folders} | xargs -0 mkdir -p || exit", keep]
        lines += [f"keep {quote(source)} {quote(targets[source])} || exit" for source in sources]
        left += await shell.run("\n".join(lines), "keep outputs on the cluster")
    return dict.fromkeys(left.decode(errors="surrogateescape").split("\0")[:-1], Flaw.UNREADABLE)
