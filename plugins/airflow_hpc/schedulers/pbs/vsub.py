"""Submitting with vTorque's `vsub`."""

import posixpath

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


def adapted(submit_command: str) -> str:
    """Shell text that takes the batch script's name after it. Any command but `vsub` stays as it is."""
    is_vsub = any(posixpath.basename(word.strip("'\"")) == "vsub" for word in submit_command.split())
    return _VSUB.replace("COMMAND", submit_command) if is_vsub else submit_command
