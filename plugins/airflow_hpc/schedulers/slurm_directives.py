"""The `#SBATCH` lines of a job, from the cluster's defaults, the user's script and the experiment."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import ValidationError

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.units import format_clock
from airflow_hpc.schedulers.base import Envelope, Request
from airflow_hpc.schedulers.directives import directive_line, read_directives
from airflow_hpc.schedulers.slurm_options import Option, long_option, read_options, seconds, size

_PREFIX = "#SBATCH"
_OVERRIDDEN = {
    "job-name": "the job's name is how it is recognised",
    "output": "standard output is collected with the results",
    "error": "standard error is collected with the results",
    "open-mode": "output is collected with the results",
    "chdir": "each job runs in a directory of its own",
    "quiet": "sbatch has to print the job's id",
}
_REFUSED = {
    "wait": "Airflow does the waiting. Remove it",
    "array": "Use the experiment's `sweep` instead",
    "wrap": "Use the experiment's `command` instead",
    "clusters": "Describe that cluster in clusters.yaml instead",
    **dict.fromkeys(["test-only", "help", "usage", "version"], "It submits no job. Remove it"),
}
# The options that speak of each resource. A stronger source's word replaces all of them.
_OPTIONS_OF = {
    "nodes": {"nodes"},
    "ranks": {"ntasks", "ntasks-per-gpu", "ntasks-per-node"},
    "cpus": {"cpus-per-task", "cpus-per-gpu", "mincpus"},
    "gpus": {"gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task"},
    "memory": {"mem", "mem-per-cpu", "mem-per-gpu"},
    "walltime": {"time"},
    "exclusive": {"exclusive", "oversubscribe"},
    "queue": {"partition"},
    "account": {"account"},
}
_RESOURCE_OF = {name: resource for resource, names in _OPTIONS_OF.items() for name in names}
_GPU_GRES = re.compile(r"(?:gres[:/])?gpu(?::|$)(.*)")
# These take a list, in which each entry speaks of a resource of its own.
_LISTS = ("gres", "tres-per-task")
_ENTRY = re.compile(r"(?:gres[:/])?([cg]pu)(?:[:=]|$)")
# sbatch needs no space after its prefix, still takes an older one, and starts a comment in mid-word.
_OTHER_PREFIX = re.compile(r"^#(?:SBATCH|SLURM\s*)(?=-)")
_BEFORE_COMMENT = re.compile(r"""^#SBATCH\s(?:[^"'#\\]|\\.|"[^"]*"|'[^']*')*+(?<=\S)(?=#)""")


def request(script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]) -> Request:
    lines, warnings = _read_script(script, source)
    extra = _usable(read_options(arguments, "scheduler_args"), warnings)
    own = [option for _, options in lines for option in options]
    usable = _usable(own, warnings)
    _amount_to(usable)  # A bad value is an error even where it is replaced.

    chosen = _without(resources, _spoken_of(extra))
    replaced = set(chosen.model_dump(exclude_none=True))
    # sbatch lets a later option beat an earlier one, but refuses such pairs as --mem and --mem-per-cpu.
    replaced |= _spoken_of(extra) & {"cpus", "gpus", "memory", "exclusive"}
    theirs = [*_remaining(usable, replaced), *extra]
    wanted = chosen.over(_applicable(defaults, chosen, theirs))
    ours = _options_for(wanted, theirs, _gpus(usable)[0], source)
    if any(option.name == "mincpus" for option in ours) and not wanted.ranks:
        replaced.discard("cpus")

    directives, kept = [], []
    for line, options in lines:
        remaining = _remaining((option for option in options if option.name not in _OVERRIDDEN), replaced)
        kept += remaining
        if remaining:
            directives.append(line if remaining == options else _line(*remaining))
    directives += map(_line, [*ours, *extra])
    return Request(directives, _amount_to([*kept, *ours, *extra]).over(wanted), warnings=warnings)


def header(envelope: Envelope, directives: Sequence[str]) -> list[str]:
    lines, _ = _read_script("\n".join(directives), "directives")
    ours = [
        long_option("job-name", envelope.name),
        long_option("chdir", envelope.directory),
        long_option("output", _file_pattern(f"{envelope.directory}/batch.out")),
        long_option("error", _file_pattern(f"{envelope.directory}/batch.err")),
        # An array's members, and any duplicate of the job, share these files.
        long_option("open-mode", "append"),
    ]
    if envelope.array_size:
        ours.append(long_option("array", f"0-{envelope.array_size - 1}"))
    last = [_line(long_option("requeue"))] if envelope.rerunnable else []
    if not last and not any(option.name == "requeue" for _, options in lines for option in options):
        ours.append(long_option("no-requeue"))
    # Ours come first, where a user's option that lacks its value cannot swallow one.
    return [*map(_line, ours), *directives, *last]


def _file_pattern(path: str) -> str:
    """Slurm expands `%` in a file's name, unless the name has a backslash, which is then an escape."""
    return path.replace("\\", "\\\\") if "\\" in path else path.replace("%", "%%")


def _line(*options: Option) -> str:
    # sbatch takes a backslash for an escape even inside quotes.
    return directive_line(_PREFIX, [word.replace("\\", "\\\\") for one in options for word in one.words])


def _read_script(script: str, source: str) -> tuple[list[tuple[str, list[Option]]], list[str]]:
    lines, ignored = script.split("\n"), []
    for index, line in enumerate(lines):
        if not line.startswith(_PREFIX) and re.match(r"\s*#SBATCH\s*-", line, re.IGNORECASE):
            ignored.append(
                f"{source}:{index + 1}: '{line.strip()}' has no effect. "
                f"Slurm reads only {_PREFIX} in capitals, at the very start of a line."
            )
            lines[index] = ""
        elif line.startswith("#S"):
            lines[index] = _BEFORE_COMMENT.sub(r"\g<0> ", _OTHER_PREFIX.sub(f"{_PREFIX} ", line))
    directives, warnings = read_directives("\n".join(lines), source, _PREFIX)
    if not directives and re.search(r"^#PBS\s", script, re.MULTILINE):
        warnings.append(f"{source}: its #PBS directives have no effect on a Slurm cluster.")
    return [(one.line, list(read_options(one.words, one.place))) for one in directives], ignored + warnings


def _usable(options: Iterable[Option], warnings: list[str]) -> list[Option]:
    usable = []
    for option in options:
        if option.name in _REFUSED:
            raise InputError(f"{option.place}: --{option.name} cannot be used. {_REFUSED[option.name]}.")
        if option.name in _OVERRIDDEN:
            warnings.append(f"{option.place}: --{option.name} is overridden: {_OVERRIDDEN[option.name]}.")
        else:
            usable.append(option)
    return usable


def _spoken_of(options: Sequence[Option]) -> set[str]:
    return {resource for option in options for _, resource in _entries(option) if resource}


def _entries(option: Option) -> list[tuple[str, str | None]]:
    """The parts of its value, each with the resource that it speaks of."""
    if option.name not in _LISTS:
        return [(option.value, _RESOURCE_OF.get(option.name))]
    return [(entry, f"{unit[1]}s" if (unit := _ENTRY.match(entry)) else None) for entry in option.value.split(",")]


def _without(resources: Resources, names: Iterable[str]) -> Resources:
    return resources.model_copy(update=dict.fromkeys(names))


def _remaining(options: Iterable[Option], replaced: set[str]) -> list[Option]:
    remaining = []
    for option in options:
        if kept := [entry for entry, resource in _entries(option) if resource not in replaced]:
            value = ",".join(kept)
            remaining.append(option if value == option.value else long_option(option.name, value))
    return remaining


def _applicable(defaults: Resources, chosen: Resources, theirs: Sequence[Option]) -> Resources:
    """The defaults that neither contradict nor reshape what the job asks for itself."""
    spoken = _spoken_of(theirs)
    if spoken & {"ranks", "cpus"}:
        spoken |= {"ranks", "cpus"}
    if any(option.name in ("ntasks", "nodelist", "nodefile") for option in theirs):
        spoken.add("nodes")
    if (chosen.ranks or 0) > (defaults.cpus or math.inf):
        spoken.add("cpus")
    if (defaults.ranks or 0) > (chosen.cpus or math.inf):
        spoken.add("ranks")
    return _without(defaults, spoken)


def _options_for(wanted: Resources, theirs: Sequence[Option], gpu_type: str, source: str) -> list[Option]:
    values = {
        "nodes": wanted.nodes,
        "ntasks-per-node": wanted.ranks,
        **_cpu_values(wanted, theirs, source),
        "gpus-per-node": wanted.gpus and f"{gpu_type}{wanted.gpus}",
        "mem": wanted.memory and f"{math.ceil(wanted.memory / 2**20)}M",
        "time": wanted.walltime and format_clock(math.ceil(wanted.walltime)),
        "partition": wanted.queue,
        "account": wanted.account,
    }
    options = [long_option(name, value) for name, value in values.items() if value]
    return [*options, long_option("exclusive")] if wanted.exclusive else options


def _cpu_values(wanted: Resources, theirs: Sequence[Option], source: str) -> dict[str, int]:
    """Slurm counts CPUs per task, and we per node."""
    if not wanted.cpus:
        return {}
    if not wanted.ranks and "ranks" not in _spoken_of(theirs):
        return {"ntasks-per-node": 1, "cpus-per-task": wanted.cpus}
    nodes = [long_option("nodes", wanted.nodes)] if wanted.nodes else []
    if not (ranks := wanted.ranks or _amount_to([*theirs, *nodes]).ranks):
        return {"mincpus": wanted.cpus}
    if ranks > wanted.cpus:
        raise InputError(f"{source}: {ranks} ranks per node need at least {ranks} cpus, not {wanted.cpus}.")
    return {"cpus-per-task": wanted.cpus // ranks, "mincpus": wanted.cpus if wanted.cpus % ranks else 0}


def _gpus(options: Sequence[Option]) -> tuple[str, int | None]:
    """The type, as `a100:` or nothing, and the number per node."""
    requests = []
    for option in options:
        if option.name == "gpus-per-node":
            requests = option.value.split(",")
        elif option.name == "gres":
            requests = [gpu[1] for gpu in map(_GPU_GRES.match, option.value.split(",")) if gpu] or requests
    if not requests:
        return "", None
    parts = [request.split(":") for request in requests]
    kind = parts[0][0] if len(parts) == 1 and _count(parts[0][0]) is None else ""
    counts = [_count(part[-1]) for part in parts]
    return kind and f"{kind}:", sum(1 if count is None else count for count in counts)


def _count(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _amount_to(options: Sequence[Option]) -> Resources:
    last = {option.name: option for option in options}
    counts = {name: _count(option.value) or 0 for name, option in last.items()}
    nodes, tasks = counts.get("nodes"), counts.get("ntasks")
    ranks = counts.get("ntasks-per-node")
    if not ranks and tasks and (nodes or tasks == 1):
        ranks = math.ceil(tasks / (nodes or 1))
    cpus = (ranks or (0 if tasks else 1)) * counts.get("cpus-per-task", 1 if ranks else 0)
    found = {
        "nodes": nodes or None,
        "ranks": ranks or None,
        "cpus": max(cpus, counts.get("mincpus", 0)) or None,
        "gpus": _gpus(options)[1],
        "memory": size(last["mem"]) if "mem" in last else None,
        "walltime": seconds(last["time"]) if "time" in last else None,
        "exclusive": True if "exclusive" in last and not last["exclusive"].value else None,
        "queue": last["partition"].value if "partition" in last else None,
        "account": last["account"].value if "account" in last else None,
    }
    resources = Resources()
    for name, value in found.items():
        # What our model cannot hold, such as an account with a space, is still passed on to Slurm.
        with suppress(ValidationError):
            resources = resources if value is None else Resources.model_validate({name: value}).over(resources)
    return resources
