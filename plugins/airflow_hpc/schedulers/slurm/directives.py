"""The `#SBATCH` lines of a job, from the cluster's defaults, the user's script and the experiment."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from pydantic import ValidationError

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.launch import Launch
from airflow_hpc.model.resources import Resources
from airflow_hpc.model.units import format_clock
from airflow_hpc.schedulers.arrays import write_array
from airflow_hpc.schedulers.base import COMMAND, Envelope, Request, times
from airflow_hpc.schedulers.directives import directive_line
from airflow_hpc.schedulers.slurm import launch as slurm_launch
from airflow_hpc.schedulers.slurm.options import Option, long_option, read_options, seconds, size
from airflow_hpc.schedulers.slurm.script import NEXT_COMPONENT, PREFIX, Lines, read_header
from airflow_hpc.schedulers.slurm.share import share_of

_OVERRIDDEN = {
    "chdir": "each job runs in a directory of its own, beside its inputs",
    "quiet": "sbatch has to print the job's id",
}
_REFUSED = {
    "wait": "Airflow does the waiting. Remove it",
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
# sbatch reads these files where it runs, which is the attempt's directory.
_READ_AT_SUBMIT = ("nodefile", "nodelist", "exclude", "bbf", "export-file")
_INPUTS = "../../inputs"
_BEATEN_BY = {
    "partition": ["SBATCH_PARTITION"],
    "account": ["SBATCH_ACCOUNT"],
    "time": ["SBATCH_TIMELIMIT"],
    "qos": ["SBATCH_QOS"],
    "mem": ["SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU"],
    "gpus-per-node": ["SBATCH_GPUS_PER_NODE"],
}
_FOR_EVERY_COMPONENT = {"walltime", "queue", "account"}
_READS_ITS_RECORD = re.compile(r"scontrol\s+(?:-\w+\s+)*show\s+job.*\b(Command|WorkDir|StdOut|StdErr)\b")


def request(script: str, source: str, resources: Resources, defaults: Resources, arguments: Sequence[str]) -> Request:
    read = read_header(script, source)
    warnings = [*read.warnings]
    first, *others = [
        [(line, _usable(options, warnings), options) for line, options in part] for part in read.components
    ]
    extra = _usable(read_options(arguments, "scheduler_args"), warnings)
    last = {option.name: option for option in [*(each for _, usable, _ in first for each in usable), *extra]}
    if others:
        resources, defaults = _for_components(resources, defaults, last, source)
    merged = _merge(_passed_on(first, slurm_launch.CARRIED_OUT), source, resources, defaults, _not_carried_out(extra))
    directives = [*merged.directives]
    for component in others:
        directives += [NEXT_COMPONENT, *_merge(_passed_on(component, ()), source, resources, defaults, []).directives]
    if "container" in last or "container-image" in last:
        warnings.append(f"{source}: the job's directory must be mounted in its container, under the same path.")
    if found := _READS_ITS_RECORD.search(script):
        warnings.append(
            f"{source}: {found[1]} in Slurm's record of the job is that of our wrapper. Use $SLURM_SUBMIT_DIR."
        )
    launch = slurm_launch.launch_of(last, script, is_file=source != COMMAND)
    return replace(
        merged,
        directives=directives + read.for_plugins,
        launch=replace(launch, variables={**launch.variables, **merged.launch.variables}),
        warnings=warnings,
        name=_name(last, source),
        array=slurm_launch.array_of(last),
        is_heterogeneous=bool(others),
        share=share_of(_in_force(merged.directives), merged.resources),
    )


def _in_force(directives: Sequence[str]) -> dict[str, Option]:
    lines = read_header("\n".join(directives), "directives").components[0]
    return {option.name: option for _, options in lines for option in options}


def _name(options: Mapping[str, Option], source: str) -> str | None:
    name = options["job-name"].value if "job-name" in options else None
    if name is None and (source != COMMAND or "singleton" in getattr(options.get("dependency"), "value", "")):
        name = PurePosixPath(source).name.removesuffix(".j2")
    # What no directive can hold, a file's name still may.
    return name and "".join(c if c.isprintable() and not (c == '"' and "'" in name) else "_" for c in name)


def _for_components(
    resources: Resources, defaults: Resources, options: Mapping[str, Option], source: str
) -> tuple[Resources, Resources]:
    if "array" in options:
        raise InputError(f"{options['array'].place}: Slurm has no arrays of heterogeneous jobs.")
    if layout := sorted(resources.model_dump(exclude_none=True).keys() - _FOR_EVERY_COMPONENT):
        raise InputError(f"{source}: in a heterogeneous job, each component asks for its own {', '.join(layout)}.")
    return resources, _without(defaults, Resources.model_fields.keys() - _FOR_EVERY_COMPONENT)


def _not_carried_out(options: Iterable[Option]) -> list[Option]:
    return [option for option in options if option.name not in slurm_launch.CARRIED_OUT]


def _passed_on(lines: Iterable[tuple[str, list[Option], list[Option]]], left_out: Sequence[str]) -> Lines:
    """From each line's text, its usable options and all of them. A line that loses none stays as it is written."""
    kept = [(line, [each for each in usable if each.name not in left_out], whole) for line, usable, whole in lines]
    return [(line if options == whole else _line(*options), options) for line, options, whole in kept if options]


def _merge(lines: Lines, source: str, resources: Resources, defaults: Resources, extra: list[Option]) -> Request:
    own = [option for _, options in lines for option in options]
    _amount_to(own)  # A bad value is an error even where it is replaced.

    chosen = _without(resources, _spoken_of(extra))
    replaced = set(chosen.model_dump(exclude_none=True))
    # sbatch lets a later option beat an earlier one, but refuses such pairs as --mem and --mem-per-cpu.
    replaced |= _spoken_of(extra) & {"cpus", "gpus", "memory", "exclusive"}
    theirs = [*_remaining(own, replaced), *extra]
    wanted = chosen.over(_applicable(defaults, chosen, theirs))
    ours = _options_for(wanted, theirs, _gpus(own)[0], source)
    if any(option.name == "mincpus" for option in ours) and not wanted.ranks:
        replaced.discard("cpus")

    directives, kept = [], []
    for line, options in lines:
        remaining = _remaining(options, replaced)
        kept += remaining
        if remaining:
            directives.append(line if remaining == options else _line(*remaining))
    directives += map(_line, [*ours, *extra])
    # Slurm 22.05 and 23.02 do not hand sbatch's --cpus-per-task on to srun.
    cpus = next((option.value for option in ours if option.name == "cpus-per-task"), None)
    return Request(
        directives,
        _amount_to([*kept, *ours, *extra]).over(wanted),
        Launch(variables={"SRUN_CPUS_PER_TASK": cpus} if cpus else {}),
        overruled=[name for option in [*ours, *extra] for name in _BEATEN_BY.get(option.name, ())],
    )


def header(envelope: Envelope, directives: Sequence[str]) -> list[str]:
    ours = [
        long_option("job-name", envelope.name),
        long_option("chdir", envelope.directory),
        long_option("output", _file_pattern(f"{envelope.directory}/batch.out")),
        long_option("error", _file_pattern(f"{envelope.directory}/batch.err")),
        # An array's members, and any duplicate of the job, share these files.
        long_option("open-mode", "append"),
    ]
    if envelope.indices:
        ours.append(long_option("array", write_array(envelope.indices, envelope.throttle)))
    if envelope.rerunnable is False and "requeue" not in _in_force(directives):
        ours.append(long_option("no-requeue"))
    end = directives.index(NEXT_COMPONENT) if NEXT_COMPONENT in directives else len(directives)
    last = [_line(long_option("requeue"))] if envelope.rerunnable else []
    # Ours come first, where a user's option that lacks its value cannot swallow one.
    return [*map(_line, ours), *directives[:end], *last, *directives[end:]]


def scaled(directives: Sequence[str], memory: float, walltime: float) -> list[str]:
    def larger(option: Option) -> Option:
        if option.name in _OPTIONS_OF["memory"] and memory > 1 and (asked := size(option)):
            return _with_value(option, f"{times(asked / 2**20, memory)}M")
        if option.name == "time" and walltime > 1 and (asked := seconds(option)):
            return _with_value(option, format_clock(times(asked, walltime)))
        return option

    def rewritten(line: str) -> str:
        options = [each for _, own in read_header(line, "directives").components[0] for each in own]
        return line if (new := list(map(larger, options))) == options else _line(*new)

    return [line if line == NEXT_COMPONENT else rewritten(line) for line in directives]


def _file_pattern(path: str) -> str:
    """Slurm expands `%` in a file's name, unless the name has a backslash, which is then an escape."""
    return path.replace("\\", "\\\\") if "\\" in path else path.replace("%", "%%")


def _line(*options: Option) -> str:
    # sbatch takes a backslash for an escape even inside quotes.
    words = [word.replace("\\", "\\\\") for one in options for word in one.words]
    return directive_line(PREFIX, words, options[0].place)


def _usable(options: Iterable[Option], warnings: list[str]) -> list[Option]:
    usable = []
    for option in options:
        if option.name in _REFUSED:
            raise InputError(f"{option.place}: --{option.name} cannot be used. {_REFUSED[option.name]}.")
        if option.name not in _OVERRIDDEN:
            usable.append(_among_inputs(option) if option.name in _READ_AT_SUBMIT else option)
        elif option.value not in (".", "./"):
            warnings.append(f"{option.place}: --{option.name} is overridden: {_OVERRIDDEN[option.name]}.")
    return usable


def _among_inputs(option: Option) -> Option:
    is_file = "/" in option.value or option.name not in ("nodelist", "exclude")
    if not is_file or option.value.startswith("/"):
        return option
    return _with_value(option, f"{_INPUTS}/{option.value}")


def _with_value(option: Option, value: str) -> Option:
    return replace(long_option(option.name, value), place=option.place)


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
            remaining.append(option if value == option.value else _with_value(option, value))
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
