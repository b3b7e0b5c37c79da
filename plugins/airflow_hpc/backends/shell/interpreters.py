"""Which program runs a script, and how the prelude gets in between that program's start-up files and the script."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from posixpath import basename
from shlex import quote

_READS_FILES_AT_LOGIN = ("sh", "dash", "ksh", "mksh", "ksh93", "bash")
# Each does nothing in a copy that the script submits of itself. The first leaves the line numbers as they are.
_RESUME = {
    "sh": '. "${hpc_resume:-/dev/null}"; ',
    "csh": "if ($?hpc_resume) then\nsource $hpc_resume:q\nendif\n",
}
_FIRST_COMMAND = re.compile(r"^(?=[ \t]*[^\s#])", re.MULTILINE)


@dataclass(frozen=True)
class Start:
    command: str
    """Shell text that becomes the script."""
    texts: dict[str, str]
    """The files that it needs, by their path in the set's directory."""


def start_of(
    script: str, path: str, shell: str | None, ignores_shebang: bool = False, signals_group: bool = False
) -> Start:
    """The shebang is followed by hand, because scratch file systems are often mounted noexec.

    One that signals its process group has to read group.sh itself.
    """
    words = [shell] if shell and ignores_shebang else _interpreter(script, path, shell)
    if not words:
        target = _in_set(path)
        command = f"command -v bash >/dev/null && hpc_start_bash bash {target}\nhpc_start_program /bin/sh {target}"
        return Start(command, {path: script})
    position = int(basename(words[0]) == "env" and len(words) > 1)
    name, flags = basename(words[position]), words[position + 1 :]
    letters = "".join(flag[1:] for flag in flags if re.fullmatch(r"-[A-Za-z]+", flag))
    is_login = "l" in letters or "--login" in flags
    if name == "bash" and not set(letters) & set("pir") and not {"--posix", "posix", "--noprofile"} & set(flags):
        words[position + 1 : position + 1] = ["--noprofile"] if is_login else []
        return Start(f"hpc_login={is_login:d}\nhpc_start_bash {shlex.join(words)} {_in_set(path)}", {path: script})
    family = "csh" if name in ("csh", "tcsh") else "sh"
    if name in ("csh", "tcsh", "zsh") or (
        name in _READS_FILES_AT_LOGIN and (is_login or "i" in letters or signals_group)
    ):
        folder, _, file = path.rpartition("/")
        copy = f"{folder}.resuming/{file}"
        found = _FIRST_COMMAND.search(script)
        head, body = (script[: found.start()], script[found.start() :]) if found else (f"{script}\n", "\n")
        texts = {path: script, copy: head + _RESUME[family] + body}
        return Start(f"hpc_start_shell {family} {shlex.join(words)} {_in_set(copy)}", texts)
    return Start(f"hpc_start_program {shlex.join(words)} {_in_set(path)}", {path: script})


def _interpreter(script: str, path: str, shell: str | None) -> list[str]:
    first_line = script.partition("\n")[0]
    # As for the kernel, all that follows the program is one argument.
    words = first_line[2:].strip().split(maxsplit=1) if first_line.startswith("#!") else []
    if len(words) == 2 and basename(words[0]) == "env" and words[1].startswith("-S"):
        with suppress(ValueError):
            split = shlex.split(words[1][2:])
            if split and not re.search(r"^-|=|[$\\]", split[0]) and "$" not in words[1]:
                return [words[0], *split]
    if not words and path.lower().endswith(".py"):
        return ["python3"]
    return words or ([shell] if shell else [])


def _in_set(path: str) -> str:
    return f'"$hpc_root"/{quote(path)}'
