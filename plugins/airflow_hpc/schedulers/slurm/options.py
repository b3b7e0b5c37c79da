"""sbatch's options, read as sbatch reads them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from airflow_hpc.model.errors import InputError

_SHORT_WITH_VALUE = {
    "A": "account",
    "a": "array",
    "c": "cpus-per-task",
    "D": "chdir",
    "d": "dependency",
    "e": "error",
    "F": "nodefile",
    "G": "gpus",
    "i": "input",
    "J": "job-name",
    "M": "clusters",
    "N": "nodes",
    "n": "ntasks",
    "o": "output",
    "p": "partition",
    "t": "time",
    "w": "nodelist",
}
_SHORT_FLAGS = {
    "H": "hold",
    "h": "help",
    "O": "overcommit",
    "Q": "quiet",
    "s": "oversubscribe",
    "V": "version",
    "v": "verbose",
    "W": "wait",
}
# A long option may be cut short anywhere after the bar.
_ABBREVIATIONS = """
    acco|unt ar|ray ch|dir cpus-per-g|pu cpus-per-t|ask dep|endency er|ror exclus|ive export-|file gpus-per-n|ode
    gpus-per-s|ocket gpus-per-t|ask he|lp ig|nore-pbs inp|ut si|gnal
    j|ob-name mem-per-c|pu mem-per-g|pu mi|ncpus no-r|equeue nodef|ile nodel|ist
    ntasks-per-g|pu ntasks-per-n|ode op|en-mode ou|tput overs|ubscribe part|ition qu|iet req|ueue ta|sks-per-node
    te|st-only tres-p|er-task usa|ge vers|ion wr|ap
"""
_LONG = {
    start + rest[:length]: start + rest
    for start, rest in (word.split("|") for word in _ABBREVIATIONS.split())
    for length in range(len(rest))
}
_ALIASES = {"cluster": "clusters", "tasks-per-node": "ntasks-per-node", "workdir": "chdir"}
_FLAGS = {*_SHORT_FLAGS.values(), "exclusive", "ignore-pbs", "no-requeue", "requeue", "test-only", "usage"}
_NEED_VALUE = {*_SHORT_WITH_VALUE.values(), "mem", "ntasks-per-node", "gres", "gpus-per-node"}
_SEPARATORS = (":", "hetjob", "packjob")

_TIME = re.compile(r"(?:(\d{1,6})-)?(\d{1,9}(?::\d{1,9}){0,2})")
_MEMORY = re.compile(r"(\d{1,15})(?:([kmgt])(?:i?b)?)?")


@dataclass(frozen=True)
class Option:
    name: str
    """The full long name, where we know it."""
    value: str
    words: tuple[str, ...]
    """As it was written."""
    place: str = ""


def long_option(name: str, value: object = "") -> Option:
    return Option(name, str(value), (f"--{name}={value}" if value != "" else f"--{name}",))


def read_options(words: Sequence[str], place: str) -> Iterator[Option]:
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if word.lower() in _SEPARATORS:
            raise InputError(f"{place}: start a job's next component with a line of its own, #SBATCH hetjob.")
        if not word.startswith("-") or not word.strip("-"):
            raise InputError(f"{place}: '{word}' is not an option of sbatch. Quote a value that has spaces.")
        if word.startswith("--"):
            name, joined, value = word[2:].partition("=")
            name = _LONG.get(name, name)
            name = _ALIASES.get(name, name)
        elif word[1] in _SHORT_FLAGS and word[2:]:
            rest += [f"-{word[2:]}", word[:2]]
            continue
        else:
            name = _SHORT_WITH_VALUE.get(word[1]) or _SHORT_FLAGS.get(word[1]) or word[:2]
            joined = value = word[2:]
        written: tuple[str, ...] = (word,)
        if not joined and rest and _is_value_of(name, rest[-1]):
            value = rest.pop()
            written = (word, value)
        if name in _NEED_VALUE and not (value or joined):
            raise InputError(f"{place}: {word} needs a value.")
        yield Option(name, value, written, place)


def _is_value_of(name: str, word: str) -> bool:
    if name in _NEED_VALUE:
        return True
    return name not in _FLAGS and word.lower() not in _SEPARATORS and not re.match(r"-\D", word)


def seconds(option: Option) -> int | None:
    """A bare number is minutes, and what follows `days-` starts with hours. `None` is no limit."""
    if option.value.lower() in ("-1", "infinite", "unlimited"):
        return None
    if not (time := _TIME.fullmatch(option.value)):
        raise InputError(
            f"{option.place}: '{option.value}' is not a Slurm time. Write it like 90, 01:30:00 or 2-12:00:00."
        )
    parts = [int(part) for part in time[2].split(":")]
    units = (3600, 60, 1) if time[1] or len(parts) == 3 else (60, 1)
    return int(time[1] or 0) * 86400 + sum(p * unit for p, unit in zip(parts, units, strict=False)) or None


def size(option: Option) -> int | None:
    """A bare number is megabytes. `None` is all of the node's memory."""
    if not (memory := _MEMORY.fullmatch(option.value.lower())):
        raise InputError(f"{option.place}: '{option.value}' is not a Slurm size. Write it like 500M or 4G.")
    return int(memory[1]) << 10 * " kmgt".index(memory[2] or "m") or None
