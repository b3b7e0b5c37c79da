"""What in a PBS script does not do here what it does under `qsub`."""

import re
from collections.abc import Iterable, Iterator, Mapping

from airflow_hpc.schedulers.pbs.launch import THROTTLE
from airflow_hpc.schedulers.pbs.options import Line, Option, is_false

_IN_ITS_OWN_DIRECTORY = "the script starts in the job's own directory, beside its inputs"
_NOT_WHERE_IT_STARTS = f"PBS takes its relative paths from another folder: {_IN_ITS_OWN_DIRECTORY}"
_CHANGES_DIRECTORY = re.compile(r"\b(?:cd|pushd|chdir)\b")
_STARTS_TASKS = re.compile(r"^[^#\n]*\b(pbsdsh|pbs_tmrsh)\b", re.MULTILINE)
_ANOTHER_INTERPRETER = re.compile(r"#!(?!.*\bbash\b)")
_SET_BY_EVERY_LOGIN = ("PATH", "HOME", "USER", "LOGNAME", "SHELL")

DOUBTFUL = {
    "-u": "a job that runs as another user cannot write to its directory",
    "-D": "the job's directory must have the same path under the new root",
    "sandbox": _IN_ITS_OWN_DIRECTORY,
    "stagein": _NOT_WHERE_IT_STARTS,
    "stageout": _NOT_WHERE_IT_STARTS,
}


def about_lines(lines: Iterable[Line]) -> Iterator[str]:
    for line in lines:
        # After an option that we do not know, a word may be its value.
        stray = next((option for option in line.options if not option.flag), None)
        # Torque passes over such words, and so over an option whose dash a word processor has changed.
        if stray and not stray.value.startswith("-"):
            yield f"{stray.place}: '{stray.value}' is not an option of qsub. An option starts with a plain -."
        for option in line.options:
            yield from _about_variables(option) if option.flag == "-v" else ()


def _about_variables(option: Option) -> Iterator[str]:
    if dict(option.items).get("pbs_o_workdir"):
        yield f"{option.place}: PBS_O_WORKDIR is overridden: {_IN_ITS_OWN_DIRECTORY}."
    if names := [entry for entry in option.entries if "=" not in entry and entry not in _SET_BY_EVERY_LOGIN]:
        yield (
            f"{option.place}: -v takes {', '.join(names)} from your login, and qsub may refuse the job without. "
            "Params and env reach the script without -v."
        )


def about_options(last: Mapping[str, Option], doubtful: Mapping[str, str], array_flag: str) -> Iterator[str]:
    """`last` is by flag, and by the name of each attribute and resource."""
    yield from (f"{last[key].place}: {key}: {why}." for key, why in doubtful.items() if key in last)
    for name in ("prologue", "epilogue"):
        if name in last and not dict(last[name].items)[name].startswith("/"):
            yield f"{last[name].place}: the {name} is not found among the inputs. Give its whole path on the cluster."
    if THROTTLE in last and array_flag not in last:
        yield f"{last[THROTTLE].place}: {THROTTLE} has no effect, since the script asks for no array."
    if array_flag == "-J" and "-J" in last and "-r" in last and is_false(last["-r"].value):
        yield f"{last['-r'].place}: -r is overridden: PBS makes every array rerunnable."


def about_start(script: str, source: str, last: Mapping[str, Option]) -> Iterator[str]:
    """For a file that was written for `qsub`."""
    if not _CHANGES_DIRECTORY.search(script) and not last.keys() & {"-d", "-w", "sandbox"}:
        yield f"{source}: it changes to no directory. PBS would start it at home, but {_IN_ITS_OWN_DIRECTORY}."
    if not script.startswith("#!") and "-S" not in last and not source.lower().endswith(".py"):
        yield f"{source}: it has no #! line, so it runs under bash, whatever your login shell is."


def about_tasks(script: str, source: str, shell: str | None) -> Iterator[str]:
    """PBS starts them itself, out of the wrapper's reach. Only in bash does the prelude get in between."""
    commands = set(_STARTS_TASKS.findall(script))
    if "pbsdsh" in commands:
        yield f"{source}: what pbsdsh's tasks print is collected as batch.out and batch.err, and not as stdout."
    first_line = script if script.startswith("#!") else f"#!{shell or 'bash'}"
    for command in sorted(commands if _ANOTHER_INTERPRETER.match(first_line) else commands - {"pbsdsh"}):
        yield (
            f"{source}: {command}'s tasks get no params or env, and another PBS_O_WORKDIR. "
            "Pass them on as arguments, or call pbsdsh from a bash script."
        )
