"""Merging a script's `#PBS` lines with what the cluster and the experiment ask for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import Request
from airflow_hpc.schedulers.directives import MAX_LENGTH, directive_line, read_directives
from airflow_hpc.schedulers.pbs_options import PREFIX, Line, Option, read_options
from airflow_hpc.schedulers.pbs_resources import read_resources, read_walltime, write_walltime

_RERUNNABLE = f"{PREFIX} -r y"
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
_LOGS = "the job's output is kept in its own directory, and collected from there"

OVERRIDDEN = {
    "-N": "the job is found again by the name that it is given",
    "-o": _LOGS,
    "-e": _LOGS,
    "-j": _LOGS,
    "-k": _LOGS,
    "-z": "the job's id is needed",
    "-C": f"directives start with {PREFIX}",
}
REFUSED = {"-I": "asks for an interactive job, and nobody is at the terminal. Remove it."}
OWN_ARRAY = "makes an array, whose members could not be followed. Remove it, and give the experiment a sweep."


@dataclass(frozen=True)
class Grammar:
    """How one dialect's `qsub` differs from the other's."""

    valued: str
    switches: str
    overridden: Mapping[str, str]
    refused: Mapping[str, str]
    layout_settings: frozenset[str]
    """Whoever writes one of these has asked for nodes in their own way."""
    layout: Callable[[Resources, Mapping[str, str]], list[Option]]
    """The options that ask for these nodes, as far as they go with the settings that the user wrote."""
    first_resource_stands: bool
    """Of two directives that set one resource. Otherwise the last does, as for every other option."""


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
    rerun = [_RERUNNABLE] if written.get("-r", "").lower() == "y" else []
    return Request([*map(str, lines), *rerun], merged, _shell(written.get("-S", "")), warnings)


def header(ours: Iterable[Sequence[str]], directives: Sequence[str], rerunnable: bool) -> list[str]:
    rerun = ["-r", "y" if rerunnable or _RERUNNABLE in directives else "n"]
    lines = [directive_line(PREFIX, words) for words in [*ours, rerun]]
    return lines + [line for line in directives if line != _RERUNNABLE]


def _read_line(grammar: Grammar, words: Sequence[str], place: str, written: str | None) -> Line:
    return Line(tuple(read_options(words, place, grammar.valued, grammar.switches)), written)


def _settings(lines: Iterable[Line]) -> dict[str, str]:
    return {name: value for line in lines for each in line.options for name, value in each.settings}


def _first_resources(lines: Iterable[Line]) -> dict[str, str]:
    items = [item for line in lines for each in line.options if each.flag == "-l" for item in each.items]
    return dict(reversed(items))


def _vetted(grammar: Grammar, lines: list[Line], warnings: list[str]) -> list[Line]:
    return [line.keeping([each for each in line.options if _stays(grammar, each, warnings)]) for line in lines]


def _stays(grammar: Grammar, option: Option, warnings: list[str]) -> bool:
    _check(grammar, option)
    if why := grammar.overridden.get(option.flag):
        warnings.append(f"{option.place}: {option.flag} is overridden: {why}.")
        return False
    if option.flag == "-S":
        # A shell still sets up the login environment. Any other interpreter could not start the batch script.
        return PurePosixPath(_shell(option.value) or "").name in _SHELLS
    return option.flag != "-r"


def _check(grammar: Grammar, option: Option) -> None:
    if why := grammar.refused.get(option.flag):
        raise InputError(f"{option.place}: {option.flag} {why}")
    if option.flag == "-r" and option.value.lower() not in ("y", "n"):
        raise InputError(f"{option.place}: -r takes y or n, not '{option.value}'.")
    for name, value in option.items if option.flag == "-W" else ():
        if name in ("block", "interactive") and value.lower() not in ("false", "f", "n", "0"):
            raise InputError(f"{option.place}: -W {name} makes qsub wait for the job. Remove it.")
        if name in ("array_indices_submitted", "job_array_request"):
            raise InputError(f"{option.place}: -W {name} {OWN_ARRAY}")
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


def _shell(value: str) -> str | None:
    """From `path[@host],...`: the one for any host, or else the first."""
    paths = sorted(value.split(","), key=lambda path: "@" in path)
    return paths[0].partition("@")[0] or None
