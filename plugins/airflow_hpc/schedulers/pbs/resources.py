"""Between `Resources` and the resource lists of `qsub -l`."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress

from airflow_hpc.model.resources import Resources
from airflow_hpc.model.units import format_clock, parse_duration, parse_size
from airflow_hpc.schedulers.base import times

_CLOCK = re.compile(r"(?:(\d{1,6}):(?=\d+:\d+:\d))?(\d{1,9}(?::\d{1,9}){0,2}(?:\.\d+)?)", re.ASCII)
_MEMORY = re.compile(r"(?<![^\s,:+\"'])(p?v?mem=)(\d{1,15}(?:\.\d+)?[kmgtp]?[bw]?)(?![\w.])", re.IGNORECASE)
_WALLTIME = re.compile(r"(?<![^\s,])(walltime=)([\d:.]+)", re.IGNORECASE)


def read_walltime(text: str) -> float:
    """`[[[days:]hours:]minutes:]seconds`. Only Torque knows the days."""
    clock = _CLOCK.fullmatch(text)
    if not clock:
        raise ValueError(f"'{text}' is not a walltime. Write it like 01:30:00.")
    return int(clock[1] or 0) * 86400 + parse_duration(clock[2])


def write_walltime(seconds: float) -> str:
    return format_clock(math.ceil(seconds))


def write_size(size: int) -> str:
    for unit, scale in (("gb", 1024**3), ("mb", 1024**2)):
        if size % scale == 0:
            return f"{size // scale}{unit}"
    return f"{-(-size // 1024)}kb"


def read_resources(settings: Mapping[str, str]) -> Resources:
    """What the settings ask for, leaving out whatever is unclear, such as nodes of several kinds."""
    nodes, each = _read_nodes(settings.get("select") or settings.get("nodes") or "")
    count = nodes or 1
    readers: dict[str, Callable[[], object]] = {
        "nodes": lambda: nodes,
        "cpus": lambda: each.get("ncpus") or each.get("ppn") or int(settings["ncpus"]) // count,
        "ranks": lambda: each["mpiprocs"],
        "gpus": lambda: each.get("ngpus") or each.get("gpus") or int(settings["ngpus"]) // count,
        "memory": lambda: each.get("mem") or parse_size(settings["mem"]) // count,
        "walltime": lambda: read_walltime(settings["walltime"]),
        "exclusive": lambda: "-n" in settings or "-E" in settings or "excl" in settings["place"],
        "queue": lambda: settings["-q"],
        "account": lambda: settings["-A"],
    }
    resources = Resources()
    for name, read in readers.items():
        with suppress(KeyError, ValueError):
            resources = Resources.model_validate({name: read()}).over(resources)
    return resources


def in_a_worker(asked: Resources, settings: Mapping[str, str]) -> Resources:
    """`pmem` is for each process."""
    with suppress(KeyError, ValueError):
        return asked.over(Resources(memory=parse_size(settings["pmem"]) * (asked.cpus or 1)))
    return asked


def largest_memory(settings: Mapping[str, str]) -> int | None:
    text = ",".join(f"{name}={value}" for name, value in settings.items() if name[:1].isalpha())
    return max((parse_size(found[2]) for found in _MEMORY.finditer(text)), default=None)


def scale_resources(text: str, memory: float, walltime: float) -> str:
    """In a resource list, and in each of its chunks."""
    if memory > 1:
        text = _MEMORY.sub(lambda found: found[1] + write_size(times(parse_size(found[2]), memory)), text)
    if walltime > 1:
        text = _WALLTIME.sub(lambda found: found[1] + write_walltime(times(read_walltime(found[2]), walltime)), text)
    return text


def _read_nodes(text: str) -> tuple[int | None, dict[str, str]]:
    """How many nodes `2:ncpus=4+1:ncpus=4` or `n01:ppn=4+n02:ppn=4` has, and what they all have alike."""
    if not text:
        return None, {}
    nodes, kinds = 0, []
    for chunk in text.lower().split("+"):
        parts = chunk.split(":")
        nodes += int(parts[0]) if re.fullmatch("[0-9]{1,9}", parts[0]) else 1
        kinds.append({part.partition("=")[::2] for part in parts})
    return nodes, dict(set.intersection(*kinds))
