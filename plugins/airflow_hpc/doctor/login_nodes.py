"""Trying each of a cluster's login nodes, and seeing whether one can stand in for another."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from shlex import quote

from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.backends.shell.directories import resolve_work_root
from airflow_hpc.backends.shell.layout import shell_path
from airflow_hpc.backends.shell.login_nodes import LoginNodes
from airflow_hpc.doctor.diagnosis import Diagnosis, fix_for, one_line
from airflow_hpc.model.errors import ClusterError, HpcError, LoginError

SHOWS_WITHIN_S = 10
_SHARED = "shared work_root"
_WHO = 'id -un; uname -n; set -- $SSH_CONNECTION; echo "$3 $4"'
_SHARE_IT = "Move work_root to a file system that all login nodes mount at one path, or take that node off the list."

Examine = Callable[[ShellBackend], AsyncIterator[Diagnosis]]


@dataclass(frozen=True)
class _Answer:
    user: str
    host: str
    address: str


async def examine_nodes(backend: ShellBackend, nodes: LoginNodes, examine: Examine) -> AsyncIterator[Diagnosis]:
    """`examine` makes the checks whose result may differ from node to node."""
    outcomes = dict(zip(nodes.each, await asyncio.gather(*(_log_in(nodes, node) for node in nodes.each)), strict=True))
    answers = {node: outcome for node, outcome in outcomes.items() if isinstance(outcome, _Answer)}
    for node, outcome in outcomes.items():
        topic = f"login node {node}"
        if isinstance(outcome, _Answer):
            yield _compared(topic, node, answers)
        elif isinstance(outcome, LoginError) or not answers:
            yield Diagnosis(topic, "failed", str(outcome), fix_for(outcome, "login"))
        else:
            yield Diagnosis(topic, "warning", f"it is passed over. {outcome}", fix_for(outcome, "login"))
    if not answers:
        return
    await nodes.run("true", "run a command")
    first = nodes.node if nodes.node in answers else next(iter(answers))
    others = [node for node in answers if node != first]
    for node in others:
        async for diagnosis in examine(type(backend)(backend.cluster, backend.dialect, nodes.each[node])):
            if diagnosis.level != "ok":
                yield replace(diagnosis, topic=f"{diagnosis.topic} on {node}")
    for diagnosis in await _sharing(nodes, backend.cluster.work_root, first, others):
        yield diagnosis


async def _log_in(nodes: LoginNodes, node: str) -> _Answer | ClusterError:
    """What it finds is remembered, so that a node that has been mended no longer shows as passed over."""
    try:
        lines = (await nodes.each[node].run(_WHO, "run a command")).splitlines()
    except ClusterError as error:
        await nodes.note_failure(node, error, quietly=True)
        return error
    await nodes.note_answer(node)
    return _Answer(*map(one_line, [*lines, b"", b""][:3]))


def _compared(topic: str, node: str, answers: dict[str, _Answer]) -> Diagnosis:
    own, (first, of_first) = answers[node], next(iter(answers.items()))
    if own.user != of_first.user:
        text = f"it logs in as {own.user}, and {first} as {of_first.user}. One cannot follow the other's jobs."
        return Diagnosis(topic, "failed", text, "Log in to all nodes as the same user.")
    if (twin := next(other for other, answer in answers.items() if answer == own)) != node:
        text = f"it leads to {own.host}, as {twin} does."
        fix = "Name each node by its own address. With a ControlPath, put %C into it, so that each has its own socket."
        return Diagnosis(topic, "warning", text, fix)
    return Diagnosis(topic, "ok", f"{own.user} on {own.host}")


async def _sharing(nodes: LoginNodes, work_root: str, first: str, others: list[str]) -> list[Diagnosis]:
    """One node writes a file, which the others must find, and at the same path: the ledger keeps absolute ones."""
    if not others:
        return [Diagnosis(_SHARED, "warning", f"not checked: only {first} answers.", "Run this again when more do.")]
    shell, name = nodes.each[first], f".airflow-hpc-doctor-{secrets.token_hex(8)}"
    try:
        root = await resolve_work_root(shell, work_root, [])
        await shell.run(f"true >{quote(root)}/{name}", f"write to {root}")
    except HpcError as error:
        return [Diagnosis(_SHARED, "failed", f"not checked. {first}: {error}", fix_for(error, "work_root"))]

    # A network file system may take a while to show it.
    script = f"""waited=0
        until [ -e {quote(root)}/{name} ]; do
            [ $((waited += 1)) -le {SHOWS_WITHIN_S} ] || exit 0
            sleep 1; echo
        done
        cd {shell_path(work_root)} && pwd || true"""

    async def look(node: str) -> Diagnosis | None:
        try:
            found = await nodes.each[node].run(script, "look at work_root")
        except ClusterError as error:
            return Diagnosis(_SHARED, "failed", f"{node}: {error}", fix_for(error, "work_root"))
        if found.strip(b"\n").decode(errors="replace") == root:
            return None
        return Diagnosis(_SHARED, "failed", f"work_root on {node} is not the {root} of {first}.", _SHARE_IT)

    try:
        faults = [fault for fault in await asyncio.gather(*map(look, others)) if fault]
    finally:
        with suppress(ClusterError):
            await shell.run(f"rm -f {quote(root)}/{name}", "remove a file")
    return faults or [Diagnosis(_SHARED, "ok", f"a file written on {first} is seen on {', '.join(others)}")]
