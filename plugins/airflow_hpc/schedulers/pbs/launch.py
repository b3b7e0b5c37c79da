"""The options of qsub that we carry out ourselves: the script's name, its logs and its array."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from shlex import quote

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.launch import Launch
from airflow_hpc.schedulers.arrays import ScriptArray, read_array
from airflow_hpc.schedulers.pbs.options import Option

THROTTLE = "max_run_subjobs"
_HOST = re.compile(r"^[\w.-]*:", re.ASCII)
_FOLDERS = {"HOME": '"$HOME"', "PBS_O_HOME": '"$HOME"', "PBS_O_WORKDIR": ".", "PBS_O_INITDIR": "."}
_ABSOLUTE = re.compile(rf"/|\$\{{?(?:{'|'.join(_FOLDERS)})\b")
# A param is a variable too, and must not choose the file that the log overwrites.
_AS_PART_OF_A_NAME = """"$(printf %s "${}" | sed 's,/,_,g; s/^[.]/_/')\""""
# PBS runs a job whose log it cannot deliver.
_IF_WRITABLE = """"$(set -- {}; mkdir -p "${{1%/*}}/" && true >>"$1" && printf %s "$1" || echo /dev/null)\""""


@dataclass(frozen=True)
class Conventions:
    """How one PBS names a job's logs, and its array."""

    array_flag: str
    index_variable: str
    array_companions: Mapping[str, str]
    placeholders: re.Pattern[str]
    """What it fills in within a log's path. Each group that matches is the name of a variable."""
    log_in_folder: Mapping[str, str]
    """By flag: the shell word for a log whose path is a folder."""
    member_suffix: str
    """What it adds to the log of an array's member."""


def array_of(options: Mapping[str, Option], conventions: Conventions) -> ScriptArray | None:
    if not (option := options.get(conventions.array_flag)):
        return None
    array = read_array(option.value, conventions.index_variable, option.place)
    if limit := options.get(THROTTLE):
        if not re.fullmatch(r"[0-9]{1,9}", value := dict(limit.items)[THROTTLE]):
            raise InputError(f"{limit.place}: {THROTTLE} takes a number, not '{value}'.")
        array = replace(array, throttle=int(value) or None)
    return replace(array, companions=conventions.array_companions)


def launch_of(options: Mapping[str, Option], conventions: Conventions) -> Launch:
    """`options` are by flag."""
    values = {flag: option.value for flag, option in options.items()}
    is_member = conventions.array_flag in values
    logs = {flag: _log(values.get(flag), flag, is_member, conventions) for flag in ("-o", "-e")}
    both = {"oe": logs["-o"], "eo": logs["-e"]}.get(values.get("-j", ""), logs["-o"])
    joined = values.get("-j") in ("oe", "eo") or logs["-o"] == logs["-e"]
    paths = [values[flag] for flag in logs if flag in values]
    return Launch(
        shell=shell_in(values.get("-S", "")),
        stdout=both,
        stderr=None if joined else logs["-e"],
        joined=joined and both is not None,
        # The job's name can be part of a log's.
        log_paths=[*paths, values.get("-N", "")] if paths else [],
        logs_take_hosts=True,
        variables={"PBS_O_INITDIR": '"$PWD"'} if "-d" in values else {},
        asks_for_requeue=values.get("-r", "").lower() == "y",
    )


def log_warnings(options: Mapping[str, Option]) -> Iterator[str]:
    for option in filter(None, map(options.get, ("-o", "-e"))):
        host, path = _HOST.match(option.value), _HOST.sub("", option.value)
        if host and path != "/dev/null" and not (host[0] == "localhost:" and _ABSOLUTE.match(path)):
            where = "at that path" if _ABSOLUTE.match(path) else "in the job's directory"
            yield f"{option.place}: {option.flag}: the job writes its log {where}, and it is copied to no other host."
    if (join := options.get("-j")) and join.value not in ("oe", "eo", "n"):
        yield f"{join.place}: -j takes oe, eo or n, so '{join.value}' has no effect."


def shell_in(value: str) -> str | None:
    """From `path[@host],...`: the one for any host, or else the first."""
    paths = sorted(value.split(","), key=lambda path: "@" in path)
    return paths[0].partition("@")[0] or None


def _log(path: str | None, flag: str, is_member: bool, conventions: Conventions) -> str | None:
    if not path or (path := _HOST.sub("", path) or "./") == "/dev/null":
        return None
    words, position = [], 0
    for found in conventions.placeholders.finditer(path):
        if name := next(filter(None, found.groups()), conventions.index_variable if is_member else None):
            words += [quote(path[position : found.start()]), _FOLDERS.get(name) or _AS_PART_OF_A_NAME.format(name)]
            position = found.end()
    word = "".join([*words, quote(path[position:])])
    in_folder = f'"/"{conventions.log_in_folder[flag]}'
    ending = in_folder if path.endswith("/") else f'"$([ ! -d {word} ] || printf %s {in_folder})"'
    whole = word + ending + (conventions.member_suffix if is_member else "")
    return _IF_WRITABLE.format(whole) if word.startswith(("/", "'/", "../", "'../", "''\"$HOME\"")) else whole
