"""The options of qsub that the wrapper carries out: the script's shell, name, logs, input and array."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from shlex import quote

from airflow_hpc.schedulers import InputError, Launch, ScriptArray, read_array
from airflow_hpc.schedulers.gridengine.options import Option

INDEX_VARIABLE = "SGE_TASK_ID"
_PLACEHOLDER = re.compile(r"^~[\w.-]*(?=/|$)|\$(HOME|USER|JOB_ID|JOB_NAME|HOSTNAME|TASK_ID)", re.ASCII)
_SHELLS = frozenset({"sh", "bash", "dash", "ksh", "zsh", "csh", "tcsh"})


def for_any_host(value: str) -> str | None:
    """From `[[host]:]path,...`."""
    paths = (path.removeprefix(":") for path in value.split(",") if ":" not in path or path.startswith(":"))
    return next(paths, None) or None


def is_a_shell(option: Option) -> bool:
    return PurePosixPath(for_any_host(option.value) or "").name in _SHELLS


def array_of(last: Mapping[str, Option]) -> ScriptArray | None:
    if not (option := last.get("-t")):
        if "-tc" in last:
            raise InputError(f"{last['-tc'].place}: -tc limits an array, and there is no -t.")
        return None
    throttle = last["-tc"].value if "-tc" in last else "0"
    if not re.fullmatch(r"[0-9]{1,9}", throttle):
        raise InputError(f"{last['-tc'].place}: -tc takes a number, not '{throttle}'.")
    if not (span := re.fullmatch(r"0*([1-9][0-9]*)(?:-([0-9]+)(?::([0-9]+))?)?", option.value)):
        raise InputError(f"{option.place}: '{option.value}' is not an array. It is one range from 1 up, such as 1-9:2.")
    array = read_array(option.value, INDEX_VARIABLE, option.place)
    companions = {"SGE_TASK_FIRST": span[1], "SGE_TASK_LAST": span[2] or span[1], "SGE_TASK_STEPSIZE": span[3] or "1"}
    return replace(array, throttle=int(throttle) or None, companions=companions)


def shells_of(script: str, last: Mapping[str, Option]) -> tuple[list[str], str | None]:
    """The words of the shebang, without `env`, and the path that -S gives."""
    words = script.partition("\n")[0][2:].split() if script.startswith("#!") else []
    if words and PurePosixPath(words[0]).name == "env":
        words = [word.removeprefix("-S") for word in words[1:2] if word != "-S"] + words[2:]
    return words, for_any_host(last["-S"].value) if "-S" in last else None


def is_same_program(shebang: Sequence[str], shell: str) -> bool:
    return PurePosixPath(shebang[0]).name == PurePosixPath(shell).name


def launch_of(script: str, last: Mapping[str, Option], name: str | None, start_mode: str) -> Launch:
    """`name` is the one that the script or its file gives the job. Such a job also gets logs that it has not named."""
    paths = {flag: for_any_host(last[flag].value) for flag in ("-o", "-e", "-i", "-N") if flag in last}
    shebang, shell = shells_of(script, last)
    # Where the site's way is unknown, a flag such as -e is kept: without it, a failure could pass for a success.
    is_another = bool(shebang and shell and not is_same_program(shebang, shell))
    is_joined = "-j" in last and last["-j"].value == "y"
    logs = {flag: _log(paths.get(flag), flag, "-t" in last, name is not None) for flag in ("-o", "-e")}
    stdin = _filled(path, "-t" in last) if (path := paths.get("-i")) else None
    files = {"OUT": logs["-o"], "ERR": logs["-o" if is_joined else "-e"], "IN": stdin}
    variables = dict.fromkeys(("JOB_NAME", "REQNAME", "REQUEST"), quote(name)) if name else {}
    variables |= dict.fromkeys(("SGE_O_WORKDIR", "SGE_CWD_PATH"), '"$PWD"')
    variables |= {f"SGE_STD{stream}_PATH": _absolute(word) for stream, word in files.items() if word}
    out, err = (paths.get(flag) or "/" for flag in ("-o", "-e"))
    discarded = {"OUT": out, "ERR": out if is_joined else err}
    variables |= {f"SGE_STD{stream}_PATH": path for stream, path in discarded.items() if path == "/dev/null"}
    return Launch(
        shell=None if start_mode == "unix_behavior" else shell,
        ignores_shebang=start_mode == "posix_compliant" or is_another,
        stdin=stdin,
        stdout=logs["-o"],
        stderr=None if is_joined else logs["-e"],
        joined=is_joined and logs["-o"] is not None,
        # Unless it is a folder, which only the node can tell.
        may_be_joined=PurePosixPath(out) == PurePosixPath(err) and not out.endswith(("/", "/dev/null")),
        append=True,
        default_log=re.sub(r"[][*?]", "?", name) + ".[oe][0-9]*" if name else None,
        log_paths=[last[flag].value for flag in paths],
        logs_take_hosts=True,
        variables=variables,
        script_variable="JOB_SCRIPT",
        warning_signal="USR1" if "s_rt" in last else None,
        asks_for_requeue="-r" in last and last["-r"].value == "y",
    )


def warnings_about_paths(last: Mapping[str, Option]) -> Iterator[str]:
    for option in filter(None, map(last.get, ("-o", "-e", "-i", "-S"))):
        if re.search(r"(^|,)[^,:]+:", option.value):
            yield f"{option.place}: {option.flag}: a path for one host is not used. Give one for all of them."


def _filled(path: str, is_member: bool) -> str:
    """As a shell word."""
    words, position = [], 0
    for found in _PLACEHOLDER.finditer(path):
        if found[1] == "TASK_ID":
            word = f'"${INDEX_VARIABLE}"' if is_member else "0"
        else:
            word = f'"${found[1]}"' if found[1] else f'"$(echo {found[0]})"'
        words += [quote(path[position : found.start()]), word]
        position = found.end()
    return "".join([*words, quote(path[position:])])


def _log(path: str | None, flag: str, is_member: bool, has_default: bool) -> str | None:
    if path == "/dev/null" or not (path or has_default):
        return None
    default = _filled(f"$JOB_NAME.{flag[1]}$JOB_ID" + ".$TASK_ID" * is_member, is_member)
    if not path:
        return default
    word = _filled(path, is_member)
    return word + default if path.endswith("/") else f'{word}"$([ ! -d {word} ] || printf /%s {default})"'


def _absolute(word: str) -> str:
    return f'"$(set -- {word}; [ -z "${{1##/*}}" ] || printf %s/ "$PWD"; printf %s "$1")"'
