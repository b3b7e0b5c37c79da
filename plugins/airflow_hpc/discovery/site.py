"""From a way to log in to an entry of `clusters.yaml`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from shlex import join
from typing import Any

from pydantic import ValidationError

from airflow_hpc.backends.registry import Backends
from airflow_hpc.backends.shell.login import read_login
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.discovery import scheduler
from airflow_hpc.discovery.scratch import find_work_root
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import ClusterError, InputError, did_you_mean
from airflow_hpc.schedulers.base import Queue

_OPTIONS = {"ssh_host": "host", "ssh_options": "ssh-option"}
_MOST_QUEUES_SHOWN = 30


@dataclass
class Site:
    keys: dict[str, Any]
    """Those of its entry."""
    queues: Sequence[Queue] = ()
    findings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def cluster_from(keys: Mapping[str, Any]) -> Cluster:
    """With stand-ins for what is not known yet. An error names the option that gave the key."""
    try:
        return Cluster.model_validate({"scheduler": "slurm", "work_root": "~/unknown", **keys})
    except ValidationError as invalid:
        first = invalid.errors()[0]
        location = [str(part) for part in (*first["loc"], *first.get("ctx", {}).get("location", ()))]
        key = location[1] if location[0] == "defaults" else location[0]
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_pattern_mismatch":
            problem = f"{first['input']!r} is not a destination for ssh, such as me@login.example.org."
        raise InputError(f"--{_OPTIONS.get(key, key.replace('_', '-'))}: {problem}") from None


def hosts_of(keys: Mapping[str, Any]) -> list[str]:
    hosts = keys.get("ssh_host") or []
    return [hosts] if isinstance(hosts, str) else list(hosts)


async def discover(given: Mapping[str, Any], script: str) -> Site:
    """`given` has the keys that the user has settled. Nothing is written on the cluster."""
    known = [*scheduler.known_signs(), "local"]
    if (name := given.get("scheduler", "local")) not in known:
        hint = did_you_mean(name, known) or f" There are: {', '.join(known)}."
        raise InputError(f"--scheduler: init knows no {name!r}.{hint}")
    backends = Backends(None)
    try:
        shell = backends.get("new", cluster_from(given)).shell
        await _log_in(shell, given)
        return await _explore(shell, given, script)
    finally:
        await backends.close()


async def _log_in(shell: Shell, given: Mapping[str, Any]) -> None:
    try:
        await shell.run("true", "log in")
    except ClusterError as error:
        options = [f"-o{name}={value}" for name, value in given.get("ssh_options", {}).items()]
        checks = " or ".join(f"`{join(['ssh', *options, host, 'true'])}`" for host in hosts_of(given))
        # That is said to one whose jobs are running.
        words = str(error).replace(" Polling goes on by itself after that.", "")
        advice = (
            f"\nRun this again once {checks} ends without a question. If the site asks for a password or a code "
            "each time, set ControlMaster, ControlPath and ControlPersist in ~/.ssh/config, and log in once."
        )
        raise ClusterError(words + advice * bool(checks)) from None
    if setup := given.get("setup"):
        [reply] = await shell.run_each([setup], login=True)
        if reply.exit_code:
            raise InputError(f"--setup fails in `bash -l`: {reply.message}")


async def _explore(shell: Shell, given: Mapping[str, Any], script: str) -> Site:
    signs, hosts, setup = scheduler.known_signs(), hosts_of(given), given.get("setup")
    where = ", ".join(hosts) or "this machine"
    login = await read_login(shell, own_wins=not hosts)
    prologue = f"{login.as_commands()}\n{setup or ''}"
    site, named = Site({"scheduler": "local", **given}), given.get("scheduler")

    names = [name for name in signs if named in (None, name)]
    hints = scheduler.hinted_by(script)
    sightings: list[scheduler.Sighting] = []
    # The commands of a server that is gone take long to give up, so the likely schedulers are asked first.
    for group in ([name for name in names if name in hints], [name for name in names if name not in hints]):
        if group and not any(one.is_there and not one.complaint for one in sightings):
            sightings += await scheduler.look(shell, group, prologue, bool(setup))
    seen = scheduler.choose(sightings, hints, where)
    # The user's word counts for more than a version that we do not recognise.
    seen = seen or next((one for one in sightings if named and all(one.paths.values())), None)
    if seen:
        site.keys |= {"scheduler": seen.name, **await scheduler.keys_to_reach(shell, seen, login, setup)}
        site.queues = seen.queues
        site.findings.append(f"scheduler: {seen.name}" + (f" ({seen.version})" if seen.version else ""))
        site.findings += [f"queues: {queue_list(seen.queues)}"] if seen.queues else []
        if options := await scheduler.site_options(shell, seen.name, prologue, bool(setup)):
            site.keys["scheduler_options"] = options
            site.findings.append(f"scheduler_options: {', '.join(f'{k} {v}' for k, v in options.items())}")
        site.warnings += [f"{seen.name} did not list its queues: {seen.complaint}"] if seen.complaint else []
    elif sightings and (hosts or named):
        raise scheduler.none_found(sightings, where)
    else:
        site.findings.append(f"scheduler: none, so jobs are plain processes on {where}")

    if "work_root" not in given and (hosts or seen):
        root = await find_work_root(shell, prologue, bool(setup))
        site.keys["work_root"] = root.path
        site.findings += [*root.passed_over, f"work_root: {root.path}, {root.reason}"]
    return site


def queue_list(queues: Sequence[Queue]) -> str:
    shown = sorted(queues, key=lambda queue: not queue.is_default)[:_MOST_QUEUES_SHOWN]
    names = [queue.name + " (default)" * queue.is_default + " (closed)" * (not queue.is_open) for queue in shown]
    more = f" and {len(queues) - len(shown)} more" if len(queues) > len(shown) else ""
    return "".join(filter(str.isprintable, ", ".join(names))) + more
