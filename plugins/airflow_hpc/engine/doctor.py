"""Checking that a cluster can run our jobs. Whatever is wrong comes with its fix."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal

from airflow_hpc.config.topology import topology_warnings
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.saga_site import SagaSite, explain
from airflow_hpc.engine.site import Question, Site
from airflow_hpc.model.errors import HpcError, LoginError
from airflow_hpc.model.evidence import Reply
from airflow_hpc.remote.directories import resolve_work_root
from airflow_hpc.schedulers import dialect_named

TOOLS = "awk cat cp date find grep ln mkdir ps rm sed sleep tar tr uname wc xargs"
LIST_MISSING_TOOLS = f'for tool in {TOOLS}; do command -v "$tool" >/dev/null || echo "$tool"; done'
_VERSIONS = {"pbspro": r"^pbs_version = .*", "torque": r"^[Vv]ersion: \d.*", "slurm": r"^slurm\S* \d.*"}
_COMMANDS = {
    "pbspro": "qsub qstat qselect qdel qhold qrls qsig",
    "torque": "qsub qstat qselect qdel qhold qrls qsig",
    "slurm": "sbatch squeue scancel scontrol",
}
_PUT_ON_PATH = (
    "In clusters.yaml, set bin_dir to the folder of the scheduler's commands (`which {command}` after you log in "
    "shows it), or setup to a command that puts them on PATH, such as `module load {scheduler}`."
)


@dataclass(frozen=True)
class Finding:
    topic: str
    level: Literal["ok", "warning", "failed"]
    text: str
    fix: str = ""


async def examine(engine: Engine, name: str) -> AsyncIterator[Finding]:
    """All that can be learnt without a job. It stops where the rest would only repeat a failure."""
    for warning in topology_warnings(engine.settings, {name: engine.cluster(name)}):
        problem, _, fix = warning.rpartition(". ")
        yield Finding("Airflow", "warning", f"{problem}.", fix)
    topic = "login"
    try:
        site = engine.site(name)
        for topic, check in _CHECKS.items():
            if finding := await check(site, topic):
                yield finding
                if finding.level == "failed" and topic in ("setup", "scheduler", "work_root"):
                    return
    except HpcError as error:
        yield Finding(topic, "failed", str(error), _fix_for(error, topic))


def _fix_for(error: HpcError, topic: str) -> str:
    if topic == "work_root":
        return "Set work_root to a folder that you can write to, on a file system that the compute nodes mount."
    if topic == "status":
        return "See whether the scheduler answers when you log in yourself. If it does not, ask the site."
    if topic != "login" or isinstance(error, LoginError) or "clusters.yaml" in str(error) or "pip" in str(error):
        return ""  # These say it themselves.
    return (
        "Check the host and port, and whether the site needs a VPN or a jump host. `ssh HOST true` from this "
        "machine must end without a question."
    )


async def _login(site: Site, topic: str) -> Finding:
    who = await site.shell.run('echo "$(id -un) on $(uname -n)"', "run a command")
    return Finding(topic, "ok", _line(who))


async def _noise(site: Site, topic: str) -> Finding:
    async with site.shell.open("true", login=bool(site.cluster.setup)) as channel:
        channel.end_input()
        await channel.read_all()
        noise = _line(channel.noise + b" " + (await channel.stderr()).encode())
    return Finding(topic, "ok", f"the login prints text, which is ignored: {noise[:80]}" if noise else "none")


async def _tools(site: Site, topic: str) -> Finding:
    missing = _line(await site.shell.run(LIST_MISSING_TOOLS, "look for tools"))
    if missing:
        return Finding(topic, "failed", f"not on PATH: {missing}.", "Have them installed, or put them on your PATH.")
    return Finding(topic, "ok", "all that the job wrapper needs")


async def _setup(site: Site, topic: str) -> Finding | None:
    if not site.cluster.setup:
        return None
    [reply] = await site.shell.run_each([site.cluster.setup], login=True)
    if reply.exit_code:
        return Finding(topic, "failed", reply.message, "Correct setup in clusters.yaml. It runs in `bash -l`.")
    return Finding(topic, "ok", _line(site.cluster.setup.encode()))


async def _work_root(site: Site, topic: str) -> Finding:
    return Finding(topic, "ok", await resolve_work_root(site.shell, site.cluster.work_root, []))


def scheduler_behind(site: Site) -> str:
    return site.dialect.adaptor if isinstance(site, SagaSite) else site.cluster.scheduler


async def _scheduler(site: Site, topic: str) -> Finding:
    expected, found = scheduler_behind(site), await _versions(site)
    as_key = "begin saga_url with {}" if site.cluster.saga_url else "set `scheduler: {}`"
    other = next((name for name in found if name != expected), None)
    instead = f"In clusters.yaml, {as_key.format(other)}."
    if expected not in _COMMANDS:
        if other and expected in ("local", "ssh") and not site.cluster.is_this_machine:
            return Finding(topic, "warning", f"jobs would run on the login node, although it has {other}.", instead)
        return Finding(topic, "ok", "none: jobs are plain processes" if expected == "local" else f"{expected}, by SAGA")
    commands = _COMMANDS[expected].split()
    commands[0] = site.cluster.submit_command or commands[0]
    replies = await site.run([f'set -- {command}; command -v "$1"' for command in commands])
    missing = [command for command, reply in zip(commands, replies, strict=True) if reply.exit_code]
    on_path = _PUT_ON_PATH.format(command=(missing or commands)[0], scheduler=expected.replace("pro", ""))
    if expected not in found and other:
        fix = f"{instead} Or, if {expected} is there too: {on_path}" if missing else instead
        return Finding(topic, "failed", f"it is set to {expected}, but the cluster has {other} ({found[other]}).", fix)
    if missing:
        return Finding(topic, "failed", f"not found: {', '.join(missing)}.", on_path)
    if expected not in found:
        text = f"`{site.dialect.version_command}` does not answer as {expected} does."
        return Finding(topic, "warning", text, "Ask the site which scheduler it runs. Others are reached by SAGA.")
    return Finding(topic, "ok", f"{expected} ({found[expected]})")


async def _versions(site: Site) -> dict[str, str]:
    dialects = {name: dialect_named(name) for name in _VERSIONS}
    replies = await site.run([f"{d.prologue}\n{d.version_command} 2>&1" for d in dialects.values()])
    texts = {name: reply.stdout.decode(errors="replace") for name, reply in zip(dialects, replies, strict=True)}
    return {name: found[0].strip() for name, text in texts.items() if (found := re.search(_VERSIONS[name], text, re.M))}


async def _saga(site: Site, topic: str) -> Finding | None:
    if not isinstance(site, SagaSite):
        return None
    if failure := (await site.ask_saga())[-1].get("failed"):
        return Finding(topic, "failed", explain(failure), "Check the adaptor's name at the start of saga_url.")
    return Finding(topic, "ok", str(site.cluster.saga_url))


async def _status(site: Site, topic: str) -> Finding:
    await site.observe(Question(names=["hpc-doctor"]))
    return Finding(topic, "ok", "a status query is answered")


def _line(text: bytes) -> str:
    return "".join(filter(str.isprintable, Reply(0, text).message)) if text.strip() else ""


_CHECKS = {
    "login": _login,
    "shell noise": _noise,
    "tools": _tools,
    "setup": _setup,
    "work_root": _work_root,
    "scheduler": _scheduler,
    "SAGA": _saga,
    "status": _status,
}
