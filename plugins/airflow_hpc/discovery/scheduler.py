"""Which scheduler a host has, and which keys bring its commands within reach of a plain SSH session."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from shlex import quote

from airflow_hpc.backends.shell.login import Login
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.schedulers import dialect_named
from airflow_hpc.schedulers.base import Queue, Signs
from airflow_hpc.schedulers.registry import usable_dialects

_LIBRARIES = "LD_LIBRARY_PATH"


@dataclass(frozen=True)
class Sighting:
    """What one environment shows of one scheduler."""

    name: str
    version: str | None
    paths: Mapping[str, str]
    """Of its commands, the submit command first. Empty for one that is missing."""
    variables: Mapping[str, str]
    queues: Sequence[Queue]
    complaint: str | None
    """Why its server listed no queues."""

    @property
    def is_there(self) -> bool:
        """Another scheduler's `qsub`, or a wrapper of that name, fails one test or the other."""
        return bool(self.version) and all(self.paths.values())


def known_signs() -> dict[str, Signs]:
    return {name: dialect.signs for name, dialect in usable_dialects().items() if dialect.signs}


def hinted_by(script: str) -> list[str]:
    """The schedulers whose directives the script has."""
    prefixes = {name: signs.directive_prefix for name, signs in known_signs().items() if signs.directive_prefix}
    return [name for name, prefix in prefixes.items() if re.search(rf"^\s*{re.escape(prefix)}\s*-", script, re.M)]


async def look(shell: Shell, names: Sequence[str], prologue: str, in_bash: bool) -> list[Sighting]:
    """In one round trip. `in_bash` is how a cluster's `setup` runs."""
    signs = known_signs()
    questions = [_questions(name, signs[name]) for name in names]
    replies = iter(await shell.run_each([one for several in questions for one in several], prologue, in_bash))
    return [
        _sighting(name, signs[name], *(next(replies) for _ in asked))
        for name, asked in zip(names, questions, strict=True)
    ]


def _questions(name: str, signs: Signs) -> list[str]:
    dialect, commands = dialect_named(name), " ".join(map(quote, signs.commands))
    questions = [
        f"{dialect.version_command} 2>&1",
        f'for one in {commands}; do printf "%s\\n" "$(command -v "$one")"; done',
        "printf '%s\\n' " + " ".join(f'"${{{variable}-}}"' for variable in signs.variables),
        f'for one in {commands}; do command -v "$one" >/dev/null || exit; done\n{signs.queues_command}',
    ]
    return [f"{{ :\n{dialect.prologue}\n}} >&2\n{question}" for question in questions]


def _sighting(name: str, signs: Signs, *replies: Reply) -> Sighting:
    version, paths, values, queues = (reply.stdout.decode(errors="replace") for reply in replies)
    found, listing = re.search(signs.version_pattern, version, re.MULTILINE), replies[-1]
    return Sighting(
        name,
        found[0].strip() if found else None,
        dict(zip(signs.commands, paths.split("\n"), strict=False)),
        dict(zip(signs.variables, values.split("\n"), strict=False)),
        signs.read_queues(queues) if found and not listing.exit_code else [],
        listing.message if listing.exit_code else None,
    )


def choose(sightings: Sequence[Sighting], hints: Sequence[str], where: str) -> Sighting | None:
    """A site that has changed schedulers often keeps the old one's commands, so a server that answers comes first."""
    there = [one for one in sightings if one.is_there]
    there = [one for one in there if not one.complaint] or there
    there = [one for one in there if one.name in hints] or there
    if len(there) > 1:
        raise InputError(f"{where} has {' and '.join(one.name for one in there)}. Choose one with --scheduler.")
    return there[0] if there else None


def none_found(sightings: Sequence[Sighting], where: str) -> ClusterError:
    lines = [f"No scheduler was found on {where}, even after a login."]
    for one in sightings:
        submit, path = next(iter(one.paths.items()))
        missing = ", ".join(command for command, path in one.paths.items() if not path)
        if not path:
            lines.append(f"  {one.name}: there is no {submit}.")
        elif one.version:
            lines.append(f"  {one.name}: there is {path}, but no {missing}.")
        else:
            lines.append(f"  {one.name}: `{dialect_named(one.name).version_command}` does not answer as it would.")
    lines += [
        "If you type a command before you can submit, give it as in --setup 'module load slurm'.",
        "To run jobs there as plain processes, give --scheduler local.",
    ]
    return ClusterError("\n".join(lines))


async def site_options(shell: Shell, name: str, prologue: str, in_bash: bool) -> dict[str, str]:
    """The `scheduler_options` in which the site differs from the dialect's defaults."""
    dialect, signs = dialect_named(name), known_signs()[name]
    if not signs.options_command:
        return {}
    [reply] = await shell.run_each([signs.options_command], f"{prologue}\n{dialect.prologue}", in_bash)
    found = {} if reply.exit_code else signs.read_options(reply.stdout.decode(errors="replace"))
    return {option: value for option, value in found.items() if value != dialect.options[option]}


async def keys_to_reach(shell: Shell, seen: Sighting, login: Login, setup: str | None) -> dict[str, str]:
    """Polls do not log in as a person does. `seen` is what a person's login shows."""
    [plain] = await look(shell, [seen.name], setup or "", bool(setup))
    exports = [f"{name}={quote(value)}" for name, value in seen.variables.items() if value != plain.variables[name]]
    # Jobs are submitted after a login, so a wrapper that only a login finds is used in any case.
    submit = next(iter(seen.paths))
    elsewhere = [
        posixpath.dirname(path)
        for command, path in seen.paths.items()
        if path.startswith("/") and path != plain.paths[command] and not (command == submit and plain.paths[command])
    ]
    keys, on_path = {}, ""
    if elsewhere and len({posixpath.dirname(path) for path in seen.paths.values()}) == 1:
        keys["bin_dir"] = posixpath.normpath(elsewhere[0])
        on_path = f'PATH={quote(elsewhere[0])}:"$PATH"'
    elif elsewhere:
        exports.append(f'PATH="$PATH":{quote(":".join(dict.fromkeys(elsewhere)))}')

    if seen.is_there and (libraries := login.variables.get(_LIBRARIES)) and not (plain.is_there and not elsewhere):
        so_far = _setup(setup, exports)
        [again] = await look(shell, [seen.name], f"{so_far}\n{on_path}", bool(so_far))
        if not again.is_there:
            exports.append(f"{_LIBRARIES}={quote(libraries)}")
    return keys | ({"setup": text} if (text := _setup(setup, exports)) else {})


def _setup(given: str | None, exports: Sequence[str]) -> str:
    ours = f"export {' '.join(exports)}" if exports else None
    return "\n".join(filter(None, [ours, given]))
