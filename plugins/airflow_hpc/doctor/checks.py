"""Checking that a cluster can run our jobs. Whatever is wrong comes with its fix."""

import re
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial

from airflow_hpc.backends.base import Question
from airflow_hpc.backends.saga.backend import SagaBackend, explain
from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.backends.shell.containers import FIND_RUNTIME
from airflow_hpc.backends.shell.directories import resolve_work_root
from airflow_hpc.backends.shell.login_nodes import LoginNodes
from airflow_hpc.config.topology import topology_risks
from airflow_hpc.doctor.diagnosis import Diagnosis, fix_for, one_line
from airflow_hpc.doctor.login_nodes import examine_nodes
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.planning.variants import pilot_variant
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.model.units import format_duration
from airflow_hpc.schedulers.base import Signs
from airflow_hpc.schedulers.registry import usable_dialects

TOOLS = "awk cat cp date env find grep ln mkdir mkfifo ps rm sed sleep tar tee tr uname wc xargs"
LIST_MISSING_TOOLS = f'for tool in {TOOLS}; do command -v "$tool" >/dev/null || echo "$tool"; done'
_PUT_ON_PATH = (
    "In clusters.yaml, set bin_dir to the folder of the scheduler's commands (`which {command}` after you log in "
    "shows it), or setup to a command that puts them on PATH, such as `module load {scheduler}`."
)
_ASK_FOR_NAMES = "Compare scheduler_options in clusters.yaml with the site's own guide."


async def examine(engine: Engine, name: str) -> AsyncIterator[Diagnosis]:
    """All that can be learnt without a job. It stops where the rest would only repeat a failure."""
    for risk in topology_risks(engine.settings, {name: engine.cluster(name)}):
        yield Diagnosis("Airflow", "warning", risk.problem, risk.fix)
    for of_a_pilot in _pilots(engine.cluster(name)):
        yield of_a_pilot
    try:
        backend = engine.backends.get(name, engine.cluster(name))
        if isinstance(backend.shell, LoginNodes):
            async for diagnosis in examine_nodes(backend, backend.shell, partial(_run_checks, topics=_OF_EACH_NODE)):
                yield diagnosis
            if backend.shell.node is None:
                return
    except HpcError as error:
        yield Diagnosis("login", "failed", str(error), fix_for(error, "login"))
        return
    async for diagnosis in _run_checks(backend, _CHECKS):
        yield diagnosis


async def _run_checks(backend: ShellBackend, topics: Iterable[str]) -> AsyncIterator[Diagnosis]:
    try:
        for topic in topics:
            if diagnosis := await _CHECKS[topic](backend, topic):
                yield diagnosis
                if diagnosis.level == "failed" and topic in ("setup", "scheduler", "work_root"):
                    return
    except HpcError as error:
        yield Diagnosis(topic, "failed", str(error), fix_for(error, topic))


def _pilots(cluster: Cluster) -> Iterator[Diagnosis]:
    """Whether each request can be put into the scheduler's words. Only a submit shows whether the site grants it."""
    for name, pilot in cluster.pilots.items():
        topic = f"pilot {name}"
        try:
            worker = pilot_variant(cluster, pilot)
        except InputError as error:
            yield Diagnosis(topic, "failed", str(error), f"Correct pilots.{name} in clusters.yaml.")
            continue
        shape = worker.shape
        lasts = f"for {format_duration(shape.walltime_s)}" if shape.walltime_s else "with no walltime"
        queue = f" in the queue {worker.queue}" if worker.queue else ""
        yield Diagnosis(topic, "ok", f"a worker asks for {shape.nodes} node(s) of {shape.cpus} cpu(s){queue}, {lasts}")


async def _stays_connected(backend: ShellBackend, topic: str) -> Diagnosis | None:
    cluster = backend.cluster
    if not (cluster.pilots and cluster.ssh_host):
        return None
    if await backend.stays_connected():
        return Diagnosis(topic, "ok", "it is open, so jobs in pilots are seen between the polls")
    host = backend.shell.node or cluster.login_nodes[0]
    return Diagnosis(
        topic,
        "warning",
        f"none is open to {host}, so jobs in pilots are seen to start and end "
        f"only at the polls, every {format_duration(cluster.poll_interval)}.",
        "Set ControlMaster auto, ControlPath and ControlPersist for that host in ~/.ssh/config, or in ssh_options.",
    )


async def _login(backend: ShellBackend, topic: str) -> Diagnosis:
    who = await backend.shell.run('echo "$(id -un) on $(uname -n)"', "run a command")
    through = f", through {backend.shell.node}, which is in use" if backend.shell.node else ""
    return Diagnosis(topic, "ok", one_line(who) + through)


async def _noise(backend: ShellBackend, topic: str) -> Diagnosis:
    async with backend.shell.open("true", login=bool(backend.cluster.setup)) as channel:
        channel.end_input()
        await channel.read_all()
        noise = one_line(channel.noise + b" " + (await channel.stderr()).encode())
    return Diagnosis(topic, "ok", f"the login prints text, which is ignored: {noise[:80]}" if noise else "none")


async def _tools(backend: ShellBackend, topic: str) -> Diagnosis:
    missing = one_line(await backend.shell.run(LIST_MISSING_TOOLS, "look for tools"))
    if missing:
        return Diagnosis(topic, "failed", f"not on PATH: {missing}.", "Have them installed, or put them on your PATH.")
    return Diagnosis(topic, "ok", "all that the job wrapper needs")


async def _setup(backend: ShellBackend, topic: str) -> Diagnosis | None:
    if not backend.cluster.setup:
        return None
    [reply] = await backend.shell.run_each([backend.cluster.setup], login=True)
    if reply.exit_code:
        return Diagnosis(topic, "failed", reply.message, "Correct setup in clusters.yaml. It runs in `bash -l`.")
    return Diagnosis(topic, "ok", one_line(backend.cluster.setup.encode()))


async def _work_root(backend: ShellBackend, topic: str) -> Diagnosis:
    return Diagnosis(topic, "ok", await resolve_work_root(backend.shell, backend.cluster.work_root, []))


def scheduler_behind(backend: ShellBackend) -> str:
    return backend.dialect.adaptor if isinstance(backend, SagaBackend) else backend.cluster.scheduler


def signs_of(scheduler: str) -> Signs | None:
    dialect = usable_dialects().get(scheduler)
    return dialect.signs if dialect else None


async def _scheduler(backend: ShellBackend, topic: str) -> Diagnosis:
    expected, found = scheduler_behind(backend), await _versions(backend)
    as_key = "begin saga_url with {}" if backend.cluster.saga_url else "set `scheduler: {}`"
    other = next((name for name in found if name != expected), None)
    instead = f"In clusters.yaml, {as_key.format(other)}."
    if not (signs := signs_of(expected)):
        if other and expected in ("local", "ssh") and not backend.cluster.is_this_machine:
            return Diagnosis(topic, "warning", f"jobs would run on the login node, although it has {other}.", instead)
        return Diagnosis(
            topic, "ok", "none: jobs are plain processes" if expected == "local" else f"{expected}, by SAGA"
        )
    commands = list(signs.commands)
    commands[0] = backend.cluster.submit_command or commands[0]
    replies = await backend.run([f'set -- {command}; command -v "$1"' for command in commands])
    missing = [command for command, reply in zip(commands, replies, strict=True) if reply.exit_code]
    on_path = _PUT_ON_PATH.format(command=(missing or commands)[0], scheduler=expected.replace("pro", ""))
    if expected not in found and other:
        fix = f"{instead} Or, if {expected} is there too: {on_path}" if missing else instead
        return Diagnosis(
            topic, "failed", f"it is set to {expected}, but the cluster has {other} ({found[other]}).", fix
        )
    if missing:
        return Diagnosis(topic, "failed", f"not found: {', '.join(missing)}.", on_path)
    if expected not in found:
        text = f"`{backend.dialect.version_command}` does not answer as {expected} does."
        return Diagnosis(topic, "warning", text, "Ask the site which scheduler it runs. Others are reached by SAGA.")
    return Diagnosis(topic, "ok", f"{expected} ({found[expected]})")


async def _versions(backend: ShellBackend) -> dict[str, str]:
    dialects = {name: dialect for name, dialect in usable_dialects().items() if dialect.signs}
    replies = await backend.run([f"{d.prologue}\n{d.version_command} 2>&1" for d in dialects.values()])
    texts = {name: reply.stdout.decode(errors="replace") for name, reply in zip(dialects, replies, strict=True)}
    found = {name: d.signs and re.search(d.signs.version_pattern, texts[name], re.M) for name, d in dialects.items()}
    return {name: version[0].strip() for name, version in found.items() if version}


async def _options(backend: ShellBackend, topic: str) -> Diagnosis | None:
    """An option that the user has set stands. A default that does not fit the site would ask for the wrong thing."""
    signs, given = backend.dialect.signs, backend.cluster.scheduler_options
    if not (signs and signs.options_command):
        return None
    [reply] = await backend.run([signs.options_command])
    if reply.exit_code:
        return Diagnosis(topic, "warning", f"the site's configuration cannot be read: {reply.message}", _ASK_FOR_NAMES)
    found = signs.read_options(reply.stdout.decode(errors="replace"))
    unfit = {
        name: value for name, value in found.items() if name not in given and value != backend.dialect.options[name]
    }
    if not unfit:
        return Diagnosis(topic, "ok", "the defaults that are in use fit the site")
    keys = ", ".join(f"{name}: {value}" for name, value in unfit.items())
    text = f"the site differs from the default in {', '.join(unfit)}."
    return Diagnosis(topic, "warning", text, f"In clusters.yaml, add `{keys}` to scheduler_options.")


async def _container_runtime(backend: ShellBackend, topic: str) -> Diagnosis:
    [reply] = await backend.run_logged_in([f'runtime=$({FIND_RUNTIME}) && "$runtime" --version'])
    none = "the login node has neither apptainer nor singularity on PATH. A module may bring one."
    return Diagnosis(topic, "ok", none if reply.exit_code else one_line(reply.stdout))


async def _saga(backend: ShellBackend, topic: str) -> Diagnosis | None:
    if not isinstance(backend, SagaBackend):
        return None
    if failure := (await backend.ask_saga())[-1].get("failed"):
        return Diagnosis(topic, "failed", explain(failure), "Check the adaptor's name at the start of saga_url.")
    return Diagnosis(topic, "ok", str(backend.cluster.saga_url))


async def _status(backend: ShellBackend, topic: str) -> Diagnosis:
    await backend.observe(Question(names=["hpc-doctor"]))
    return Diagnosis(topic, "ok", "a status query is answered")


_CHECKS = {
    "login": _login,
    "shell noise": _noise,
    "tools": _tools,
    "setup": _setup,
    "work_root": _work_root,
    "scheduler": _scheduler,
    "scheduler_options": _options,
    "SAGA": _saga,
    "status": _status,
    "containers": _container_runtime,
    "control socket": _stays_connected,
}
_OF_EACH_NODE = ("tools", "setup", "scheduler", "status")
