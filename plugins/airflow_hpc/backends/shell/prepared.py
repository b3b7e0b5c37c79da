"""What is made on the login node, once for all runs: a pulled image, an image's digest, a Python environment.

<work_root>/shared/<digest of what it is made from>/
    used  users/            as for a shared input, so it expires as one does
    try.<n>/                the newest counts
        files/              read-only once complete. The set's directory links to it.
        digest  log  private  beats  waiting.<set>  complete | failed
"""

import hashlib
import posixpath
from dataclasses import dataclass
from shlex import quote

from airflow_hpc.backends.base import StillPreparingError
from airflow_hpc.backends.shell.shared_inputs import DIGITS, FUNCTIONS
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.model.secrets import Masks

_LOG_LINES = 20


@dataclass(frozen=True)
class Recipe:
    doing: str
    """Such as `pull the image X`."""
    identity: object
    """Recipes with the same one make the same thing."""
    script: str
    """In its try's folder, it fills `files`, and may use `scratch` and write `digest`. `$1` is the set's directory."""
    link: str | None = None
    """What the set's directory calls `files`."""
    needed: str = "."
    """A path in `files`, without which it is made again."""


@dataclass(frozen=True)
class Prepared:
    folder: str
    digest: str | None


def provide_command(directory: str, recipe: Recipe, wait_s: int) -> str:
    work_root, user = posixpath.split(directory)
    entry = f"{work_root}/shared/{hashlib.sha256(ascii(recipe.identity).encode()).hexdigest()[:DIGITS]}"
    link = f'rm -f "$hpc_root/{recipe.link}" && ln -s "$try/files" "$hpc_root/{recipe.link}"' if recipe.link else "true"
    return f"""{FUNCTIONS}
        hpc_root={quote(directory)} user={quote(user)} state=
        is_usable() {{ [ -e "$1/files/"{quote(recipe.needed)} ]; }}
        . "$hpc_root/prepare.sh"
        hpc_provide {quote(entry)} {quote(recipe.script)} {wait_s}
        case $state in
            ready) {link} && {{ cat "$try/digest" 2>/dev/null || true; }} ;;
            failed) if [ "$(cat "$try/private" 2>/dev/null || echo "$user")" = "$user" ]; then tail -c 100000 "$try/log"
                else echo "Another run has tried it, with secrets of its own. See $try/log"; fi || true ;;
        esac"""


def read_prepared(reply: Reply, recipe: Recipe, masks: Masks) -> Prepared:
    if reply.exit_code:
        raise ClusterError(f"Cannot {recipe.doing}: {reply.message}")
    first_line, _, rest = reply.stdout.partition(b"\n")
    state, _, folder = first_line.decode(errors="replace").partition(" ")
    if state == "ready":
        return Prepared(folder, rest.decode(errors="replace").strip() or None)
    if state == "working":
        raise StillPreparingError(f"The login node is still at work to {recipe.doing}. Its log is {folder}/log.")
    if state == "dying":
        raise InputError(
            f"Cannot {recipe.doing}: the login node has ended the process three times. "
            f"The site may limit what runs there, or end it at logout. See {folder}/log."
        )
    lines = masks.hide(rest).decode(errors="replace").splitlines()[-_LOG_LINES:]
    raise InputError("\n".join([f"Cannot {recipe.doing}. The login node said:", *(f"  | {line}" for line in lines)]))
