"""The options of sbatch that we carry out ourselves: the script's streams, its array and its early signal."""

import re
import signal
from collections.abc import Mapping
from dataclasses import replace
from posixpath import normpath
from shlex import quote

from airflow_hpc.model.launch import Launch
from airflow_hpc.schedulers.arrays import ScriptArray, read_array
from airflow_hpc.schedulers.slurm.options import Option

CARRIED_OUT = ("job-name", "input", "output", "error", "open-mode", "array")
_DEFAULT_LOG = "slurm-[0-9]*.out"
_NAMES_DEFAULT_LOG = re.compile(r"slurm-\S*\.out")
_PATTERN = re.compile(r"(%\d*.)")
_WIDEST = 10
_NUMBERS = {
    "a": "${SLURM_ARRAY_TASK_ID:-4294967294}",
    "A": "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}",
    **dict.fromkeys("jJ", "$SLURM_JOB_ID"),
    **dict.fromkeys("nt", "0"),
}
_WORDS = {"%": "%", "s": "batch", "N": '"$SLURMD_NODENAME"', "u": '"$SLURM_JOB_USER"', "x": '"$SLURM_JOB_NAME"'}


def array_of(options: Mapping[str, Option]) -> ScriptArray | None:
    if not (option := options.get("array")):
        return None
    array, step = read_array(option.value, "SLURM_ARRAY_TASK_ID", option.place), re.search(r":(\d+)", option.value)
    # They describe the whole array, also where the limits split it or one member is tried again.
    figures = {"COUNT": len(array.indices), "MIN": array.indices[0], "MAX": array.indices[-1]}
    companions = {f"SLURM_ARRAY_TASK_{name}": str(value) for name, value in figures.items()}
    companions |= {"SLURM_ARRAY_TASK_STEP": step[1] if step else "1", "SLURM_ARRAY_JOB_ID": f'"{_NUMBERS["A"]}"'}
    return replace(array, companions=companions)


def launch_of(options: Mapping[str, Option], script: str, is_file: bool) -> Launch:
    """`options` are by name. A command, unlike a script file, gets no log unless it names one."""
    values = {name: option.value for name, option in options.items()}
    default = "slurm-%A_%a.out" if "array" in values else "slurm-%j.out"
    output = values.get("output") or (default if _NAMES_DEFAULT_LOG.search(script) else None)
    is_default = output is None and is_file
    mode = values.get("open-mode", "")[:1].lower()
    error, name = values.get("error") or output, values.get("job-name", "")
    paths = [path.replace("%x", name) for path in (output, error) if path]
    if output and error and _spelled_out(output, name) == _spelled_out(error, name):
        error = output
    return Launch(
        stdin=_file(values.get("input")),
        stdout=_file(default if is_default else output),
        stderr=None if error == output else _file(error),
        joined=error == output and _file(output) is not None,
        append=mode == "a",
        default_log=_DEFAULT_LOG if is_default else None,
        log_paths=paths,
        # sbatch has set it from our own directive, and srun would follow it.
        variables={"SLURM_OPEN_MODE": quote(mode) if mode else None},
        warning_signal=_batch_signal(values.get("signal", "")),
        asks_for_requeue="requeue" in values,
    )


def _spelled_out(pattern: str, name: str) -> str:
    """The same text for two ways to name one file."""
    alike = {"%J": "%j", "%x": name or "%x"}
    return normpath(pattern if "\\" in pattern else _PATTERN.sub(lambda part: alike.get(part[0], part[0]), pattern))


def _file(pattern: str | None) -> str | None:
    if not pattern or pattern.lower() == "none" or pattern == "/dev/null":
        return None
    if "\\" in pattern:  # It turns the expansion off.
        return quote(re.sub(r"\\(\\?)", r"\1", pattern))
    return "".join(
        _expanded(part) if _PATTERN.fullmatch(part) else quote(part) for part in _PATTERN.split(pattern) if part
    )


def _expanded(part: str) -> str:
    width, letter = min(int(part[1:-1][:9] or 0), _WIDEST), part[-1]
    if letter in _NUMBERS:
        return f'"$(printf %0{width}d "{_NUMBERS[letter]}")"' if width else f'"{_NUMBERS[letter]}"'
    return _WORDS.get(letter) or quote(part)


def _batch_signal(text: str) -> str | None:
    """From `[R][B]:SIGNAL[@SECONDS]`. Without B, Slurm signals the job's steps and not its script."""
    asked = re.fullmatch(r"R?BR?:(?:SIG)?(\w+)(?:@\d+)?", text.upper(), re.ASCII)
    if not asked:
        return None
    names = {str(known.value): known.name[3:] for known in signal.Signals if not known.name.startswith("SIGRT")}
    name = names.get(asked[1], asked[1])
    return name if name not in ("KILL", "STOP", "0") and (name in names.values() or name.isdecimal()) else None
