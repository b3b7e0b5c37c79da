"""The environment in which the user would type `sbatch` or `qsub`, and which a job inherits."""

import asyncio
import logging
import re
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from shlex import quote

from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.backends.shell.transport import SilenceError

PATIENCE_S = 30
_MOST_BYTES = 2**24
_LIMITS = "cdlmnstv"
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_FUNCTION = re.compile(r"BASH_FUNC_([\w:.-]+)(?:%%|\(\))", re.ASCII)
_SHELLS_OWN = re.compile(r"_|SHLVL|(?:OLD)?PWD|SHELLOPTS|BASHOPTS|hpc_\w*")
# The line is the same in sh, csh and fish. It also goes to standard input, for a shell that the profile starts.
# csh is a login shell only when -l is its one argument.
_ASK = """\
export hpc_report={program}
awk "$hpc_report" </dev/null
line='exec awk "$hpc_report"'
SHELL=${{SHELL:-$(command -v bash || echo /bin/sh)}}
case $SHELL in *csh) set -- -l ;; *) set -- {flags} -c "$line" ;; esac
echo "$line" | $(command -v timeout >/dev/null && echo timeout -s KILL {patience}) "$SHELL" "$@" 2>/dev/null
echo {fence}over"""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Login:
    """What the login shell's start-up files add to a plain session. It may hold secrets."""

    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    functions: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Those that bash exports."""
    settings: tuple[str, ...] = ()
    """Commands that set its umask and limits, which Slurm hands on to a job."""
    session: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The variables that a plain session has already."""

    def without(self, names: Collection[str]) -> "Login":
        variables, session = (
            {name: value for name, value in some.items() if name not in names}
            for some in (self.variables, self.session)
        )
        return replace(self, variables=variables, session=session)

    def as_commands(self) -> str:
        # `command` keeps a variable that is read-only from ending the shell.
        exports = (f"command export {name}={quote(value)}" for name, value in self.variables.items())
        return "\n".join(["{ :", *exports, *self.settings, "} 2>/dev/null"])

    def as_functions(self) -> str:
        return "".join(f"{name} {body}\nexport -f {name}\n" for name, body in self.functions.items())


async def read_login(shell: Shell, own_wins: bool, own_path_first: bool = False) -> Login:
    """With `own_wins`, what the session already has stays, as on this machine, where it is the user's own choice."""
    if not (reports := await _reports(shell)):
        log.warning(
            "The login shell ended, or took over %d s, before it ran a command. So jobs do not get what its start-up "
            "files set.",
            PATIENCE_S,
        )
        return Login()
    (plain, plain_settings), (variables, settings) = reports
    added = {name: value for name, value in variables.items() if plain.get(name) != value}
    if own_wins:
        merged = {name: _merged(plain[name], added[name], own_path_first) for name in added.keys() & plain}
        added = {name: value for name, value in added.items() if name not in plain}
        added |= {name: value for name, value in merged.items() if name.endswith("PATH")}
    return Login(
        _to_hand_on(added),
        {found[1]: body for name, body in variables.items() if (found := _FUNCTION.fullmatch(name))},
        tuple(setting for setting in settings if setting not in plain_settings),
        _to_hand_on(plain),
    )


def _to_hand_on(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value for name, value in variables.items() if _NAME.fullmatch(name) and not _SHELLS_OWN.fullmatch(name)
    }


async def _reports(shell: Shell) -> list[tuple[dict[str, str], list[str]]]:
    """An interactive shell also reads .bashrc or .zshrc, but may insist on a terminal."""
    if reports := await _ask(shell, "-l -i"):
        return reports
    asked_on, reports = shell.node, await _ask(shell, "-l")
    if shell.node != asked_on:  # The login node was at fault, and not the shell.
        return await _ask(shell, "-l -i") or reports
    return reports


def _merged(own: str, login: str, own_first: bool) -> str:
    known = own.split(":")
    new = [folder for folder in login.split(":") if folder not in known]
    return ":".join([*known, *new] if own_first else [*new, *known])


async def _ask(shell: Shell, flags: str) -> list[tuple[dict[str, str], list[str]]]:
    """The plain session's variables and settings, then the login's. Nothing if the login gave none."""
    fence = f"fence-{secrets.token_hex(8)}-"
    settings = f"echo umask `umask`; for l in {' '.join(_LIMITS)}; do echo ulimit -S -$l `ulimit -S -$l`; done"
    program = (
        f'BEGIN {{ f = "{fence}"; printf "%s", f "begin"; for (n in ENVIRON) printf "%s", n "=" ENVIRON[n] f "next"; '
        f'system("{settings}"); printf "%s", f "end" }}'
    )
    script = _ASK.format(program=quote(program), flags=flags, patience=PATIENCE_S, fence=fence)
    received = b""
    async with shell.open(script) as channel:
        channel.end_input()
        # Not until the output ends: an agent that the profile starts may hold it open.
        with suppress(TimeoutError, SilenceError):
            async with asyncio.timeout(PATIENCE_S + 5):
                while f"{fence}over".encode() not in received and len(received) < _MOST_BYTES:
                    if not (chunk := await channel.read()):
                        break
                    received += chunk
    reports = re.findall(f"{fence}begin(.*?){fence}end", received.decode(errors="surrogateescape"), re.DOTALL)
    return [_read_report(report.split(f"{fence}next")) for report in reports] if len(reports) == 2 else []


def _read_report(parts: list[str]) -> tuple[dict[str, str], list[str]]:
    settings = re.findall(r"^(?:umask|ulimit -S -\w) (?:\d+|unlimited)$", parts[-1], re.MULTILINE)
    return dict(part.partition("=")[::2] for part in parts[:-1]), settings
