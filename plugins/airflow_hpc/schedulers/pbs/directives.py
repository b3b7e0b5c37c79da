"""Merging a script's `#PBS` lines with what the cluster and the experiment ask for."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from shlex import quote

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import COMMAND, Request, Share
from airflow_hpc.schedulers.directives import MAX_LENGTH, directive_line, read_directives
from airflow_hpc.schedulers.pbs import launch as pbs_launch
from airflow_hpc.schedulers.pbs import warnings as pbs_warnings
from airflow_hpc.schedulers.pbs.options import PREFIX, Line, Option, is_false, read_options, spelt_out
from airflow_hpc.schedulers.pbs.resources import (
    in_a_worker,
    largest_memory,
    read_resources,
    read_walltime,
    scale_resources,
    write_walltime,
)

_RERUNNABLE, _NOT_RERUNNABLE = f"{PREFIX} -r y", f"{PREFIX} -r n"
_SHELLS = frozenset({"sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh"})
_LAYOUT_FIELDS = ("nodes", "cpus", "ranks", "gpus", "memory", "exclusive")
_FIELD_SET_BY = {
    "walltime": "walltime",
    "mem": "memory",
    "pmem": "memory",
    "place": "exclusive",
    "-q": "queue",
    "-A": "account",
}
_CARRIED_OUT = ("-N", "-o", "-e", "-j", "-r")
_PORTABLE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.+-]{0,14}")
_NEEDS_A_TERMINAL = "asks for an interactive job, and nobody is at the terminal. Remove it."
_REFUSED_ATTRIBUTES = {
    **dict.fromkeys(("block", "interactive"), "makes qsub wait for the job. Remove it."),
    **dict.fromkeys(("executable", "argument_list"), "cannot be used. Use the experiment's `command`."),
    "pwd": "asks for a password, and nobody is at the terminal. Remove it.",
}

OVERRIDDEN = {
    "-k": "logs are written where -o and -e say while the job runs, and never to your home folder",
    "-R": "the logs are always kept",
    "-z": "the job's id is needed",
    "-C": f"directives start with {PREFIX}",
    "-X": "nobody is at a display",
}
REFUSED = dict.fromkeys(("-I", "-G", "-x"), _NEEDS_A_TERMINAL)


@dataclass(frozen=True)
class Grammar:
    """How one dialect's `qsub` differs from the other's."""

    valued: str
    switches: str
    overridden: Mapping[str, str]
    refused: Mapping[str, str]
    doubtful: Mapping[str, str]
    """These are passed on, with a warning. By flag, or by the name of an attribute."""
    layout_settings: frozenset[str]
    """Whoever writes one of these has asked for nodes in their own way."""
    layout: Callable[[Resources, Mapping[str, str]], list[Option]]
    """The options that ask for these nodes, as far as they go with the settings that the user wrote."""
    first_resource_stands: bool
    """Of two directives that set one resource. Otherwise the last does, as for every other option."""
    conventions: pbs_launch.Conventions


def merge(
    grammar: Grammar,
    script: str,
    source: str,
    resources: Resources,
    defaults: Resources,
    arguments: Sequence[str],
) -> Request:
    directives, warnings = read_directives(script, source, PREFIX)
    # OpenPBS rejects a comment after a directive, so such a line is written anew.
    own = [
        _read_line(grammar, each.words, each.place, None if "#" in each.line[1:] else each.line) for each in directives
    ]
    extra = [_read_line(grammar, arguments, "scheduler_args", None)]
    written = _settings(own + extra)
    last = _last_options(own + extra)
    own, extra = (_vetted(grammar, lines, warnings) for lines in (own, extra))

    has_layout = not grammar.layout_settings.isdisjoint(written)
    said = [field for name, field in _FIELD_SET_BY.items() if name in written]
    unsaid = dict.fromkeys([*said, *(_LAYOUT_FIELDS if has_layout else ())])
    wanted = resources.over(defaults.model_copy(update=unsaid))
    ours = [Line((option,)) for option in grammar.layout(wanted, written) + _plain_options(wanted)]

    own = _without(own, ours + extra)
    lines = [each for line in own + _without(ours, extra) + extra if line.options for each in line.fitting()]
    merged = read_resources(_settings(lines) | (_first_resources(lines) if grammar.first_resource_stands else {}))
    if has_layout or "place" in written:
        warnings += _unmet(resources, merged, source)
    warnings += pbs_warnings.about_lines(own)
    warnings += pbs_warnings.about_options(last, grammar.doubtful, grammar.conventions.array_flag)
    warnings += pbs_launch.log_warnings(last)
    if directives and source != COMMAND:
        warnings += pbs_warnings.about_start(script, source, last)
    name, launch = last["-N"].value if "-N" in last else None, pbs_launch.launch_of(last, grammar.conventions)
    warnings += (about_tasks := list(pbs_warnings.about_tasks(script, source, launch.shell)))
    if name is None and source != COMMAND:
        name = PurePosixPath(source).name.removesuffix(".j2")
        if not _PORTABLE_NAME.fullmatch(name):
            launch, name = replace(launch, variables={"PBS_JOBNAME": quote(name)}), None
    rerun = [f"{PREFIX} -r {last['-r'].value.lower()}"] if "-r" in last else []
    array = pbs_launch.array_of(last, grammar.conventions)
    share = Share(in_a_worker(merged, _settings(lines)), moot_warnings=about_tasks)
    texts, memory = [*map(str, lines), *rerun], largest_memory(_settings(lines))
    return Request(texts, merged, launch, warnings, name, array, share=share, largest_memory=memory)


def header(ours: Iterable[Sequence[str]], directives: Sequence[str], rerunnable: bool | None) -> list[str]:
    if rerunnable or _RERUNNABLE in directives:
        ours = [*ours, ["-r", "y"]]
    elif rerunnable is False or _NOT_RERUNNABLE in directives:
        ours = [*ours, ["-r", "n"]]
    lines = [directive_line(PREFIX, words) for words in ours]
    return lines + [line for line in directives if line not in (_RERUNNABLE, _NOT_RERUNNABLE)]


def scaled(grammar: Grammar, directives: Sequence[str], memory: float, walltime: float) -> list[str]:
    def larger(option: Option) -> Option:
        value = scale_resources(option.value, memory, walltime) if option.flag == "-l" else option.value
        return option if value == option.value else Option.of("-l", value)

    read, _ = read_directives("\n".join(directives), "directives", PREFIX)
    lines = [_read_line(grammar, each.words, each.place, each.line) for each in read]
    return [str(line.keeping(list(map(larger, line.options)))) for line in lines]


def _last_options(lines: Iterable[Line]) -> dict[str, Option]:
    """By flag. A `-W` or `-l` stands under the name of each of its items."""
    last: dict[str, Option] = {}
    for option in (option for line in lines for option in line.options):
        names = [name for name, _ in option.items if name[:1].isalpha()]
        last |= dict.fromkeys(names if option.flag in ("-W", "-l") else [option.flag], option)
    return last


def _read_line(grammar: Grammar, words: Sequence[str], place: str, written: str | None) -> Line:
    line = Line(tuple(read_options(words, place, grammar.valued, grammar.switches)), written)
    return line.keeping([each for option in line.options for each in spelt_out(option)])


def _settings(lines: Iterable[Line]) -> dict[str, str]:
    return {name: value for line in lines for each in line.options for name, value in each.settings}


def _first_resources(lines: Iterable[Line]) -> dict[str, str]:
    items = [item for line in lines for each in line.options if each.flag == "-l" for item in each.items]
    return dict(reversed(items))


def _vetted(grammar: Grammar, lines: list[Line], warnings: list[str]) -> list[Line]:
    return [
        line.keeping([_unthrottled(each) for each in line.options if _stays(grammar, each, warnings)]) for line in lines
    ]


def _unthrottled(option: Option) -> Option | None:
    """The throttle goes with the array's own directive, and a job that is no array may not have one."""
    return option.without_items({pbs_launch.THROTTLE}) if option.flag == "-W" else option


def _stays(grammar: Grammar, option: Option, warnings: list[str]) -> bool:
    _check(grammar, option)
    if why := grammar.overridden.get(option.flag):
        if not _changes_nothing(option):
            warnings.append(f"{option.place}: {option.flag} is overridden: {why}.")
        return False
    if option.flag == "-S":
        # A shell still sets up the login environment. Any other interpreter could not start the batch script.
        return PurePosixPath(pbs_launch.shell_in(option.value) or "").name in _SHELLS
    return option.flag not in (*_CARRIED_OUT, grammar.conventions.array_flag)


def _changes_nothing(option: Option) -> bool:
    if option.flag == "-k":
        return option.value == "n" or "d" in option.value
    return option.flag in ("-d", "-w") and option.value in (".", "./")


def _check(grammar: Grammar, option: Option) -> None:
    if why := grammar.refused.get(option.flag):
        raise InputError(f"{option.place}: {option.flag} {why}")
    if option.flag == "-r" and option.value.lower() not in ("y", "n"):
        raise InputError(f"{option.place}: -r takes y or n, not '{option.value}'.")
    for name, value in option.items if option.flag == "-W" else ():
        if name in _REFUSED_ATTRIBUTES and not is_false(value):
            raise InputError(f"{option.place}: -W {name} {_REFUSED_ATTRIBUTES[name]}")
        if name in ("array_indices_submitted", "job_array_request"):
            raise InputError(f"{option.place}: -W {name} cannot be used. Ask with {grammar.conventions.array_flag}.")
    if len(option.value) > MAX_LENGTH:
        raise InputError(f"{option.place}: {option.flag} is longer than the limit of {MAX_LENGTH:,} characters.")
    try:
        directive_line(PREFIX, option.words)
        for name, value in option.settings:
            if name == "walltime":
                read_walltime(value)
    except ValueError as error:
        raise InputError(f"{option.place}: {error}") from error


def _plain_options(resources: Resources) -> list[Option]:
    walltime = resources.walltime and f"walltime={write_walltime(resources.walltime)}"
    values = {"-l": walltime, "-q": resources.queue, "-A": resources.account}
    return [Option.of(flag, value) for flag, value in values.items() if value]


def _without(lines: list[Line], stronger: list[Line]) -> list[Line]:
    """Drop what is set again, since the qsubs differ on whether the first or the last one stands."""
    names = {name for name in _settings(stronger) if name in ("-q", "-A") or name[:1].isalpha()}
    if not names.isdisjoint({"select", "nodes"}):
        names |= {"select", "nodes"}
    return [line.keeping([option.without(names) for option in line.options]) for line in lines]


def _unmet(asked: Resources, merged: Resources, source: str) -> list[str]:
    unmet = [
        name
        for name in _LAYOUT_FIELDS
        if getattr(asked, name) is not None and (getattr(asked, name) or None) != (getattr(merged, name) or None)
    ]
    if not unmet:
        return []
    return [
        f"{source}: the script or scheduler_args asks for nodes itself, and that request stands. "
        f"These resources of the experiment are not applied: {', '.join(unmet)}. Ask in one place only."
    ]
