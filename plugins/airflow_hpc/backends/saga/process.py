"""One round of SAGA calls, in a child process with a deadline.

SAGA accepts any host key and knows few ways to log in, so it is given no ssh: each shell that it opens is a
session of the cluster's own transport. It sees no secret, and `setup` and `bin_dir` apply to it.
"""

import asyncio
import json
import math
import os
import shlex
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from airflow_hpc.backends.shell.session import Channel
from airflow_hpc.model.errors import ClusterError, HpcError

_PROGRAMS = ("ssh", "scp", "sftp", "gsissh", "gsiscp", "gsisftp", "hpc-shell")
_CHILD, _RELAY = (str(Path(__file__).with_name(name)) for name in ("child.py", "relay.py"))

Message = dict[str, Any]
OpenSession = Callable[[str], AbstractAsyncContextManager[Channel]]


@dataclass
class Calls:
    url: str
    records: str
    """The folder on the cluster where SAGA keeps track of plain processes."""
    submit: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    look: Sequence[str] = ()
    list: bool = False
    cancel: Sequence[str] = ()


async def run_calls(calls: Calls, open_session: OpenSession, timeout: float) -> list[Message]:
    """The last answer has the key `done`, or `failed` with the reason. Those before it hold either way."""
    with tempfile.TemporaryDirectory(prefix="hpc-saga-") as name:
        folder = Path(name)
        async with _serving(folder, open_session) as errors:
            answers = await _ask_child(folder, asdict(calls) | {"timeout": math.ceil(timeout) + 5}, timeout)
    if errors and "failed" in answers[-1]:
        answers[-1] = {"failed": str(errors[0])}
    return answers


async def _ask_child(folder: Path, calls: Message, timeout: float) -> list[Message]:
    log, pipe = folder / "stderr", asyncio.subprocess.PIPE
    with log.open("wb") as stderr:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", _CHILD),
            stdin=pipe,
            stdout=pipe,
            stderr=stderr,
            cwd=folder,
            env=_environment(folder),
            start_new_session=True,
        )
    assert child.stdin and child.stdout
    answers: list[Message] = []
    try:
        child.stdin.write(json.dumps(calls).encode())
        child.stdin.close()
        while (line := await asyncio.wait_for(child.stdout.readline(), timeout)).endswith(b"\n"):
            answers.append(json.loads(line))
            if answers[-1].keys() & {"done", "failed"}:
                return answers
        return [*answers, {"failed": f"its process ended: {' '.join(log.read_text(errors='replace').split())[-400:]}"}]
    except TimeoutError:
        return [*answers, {"failed": f"it was silent for {timeout:g} s (command_timeout)."}]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, 9)
        await child.wait()


def _environment(folder: Path) -> dict[str, str]:
    for program in _PROGRAMS:
        command = shlex.join([sys.executable, "-I", "-S", _RELAY, str(folder / "socket"), program])
        (folder / program).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / program).chmod(0o700)
    inherited = ("PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "HOME", "USER", "LOGNAME")
    return {name: os.environ[name] for name in inherited if name in os.environ} | {
        "PATH": f"{folder}:{os.environ.get('PATH', os.defpath)}",
        "SHELL": str(folder / "hpc-shell"),
        "TMPDIR": str(folder),
        "RADICAL_BASE": str(folder),
        "RADICAL_LOG_TGT": "null",
        "RADICAL_SAGA_PTY_SSH_COPYMODE": "scp",
    }


@asynccontextmanager
async def _serving(folder: Path, open_session: OpenSession) -> AsyncIterator[list[Exception]]:
    """Gives each relay a session. Yields the list that their failures go to."""
    errors: list[Exception] = []
    sessions: list[asyncio.Task[None]] = []

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            if command := await reader.readline():
                async with open_session(json.loads(command)) as channel:
                    await _relay(reader, writer, channel)
        except (HpcError, OSError) as error:
            errors.append(error)
        finally:
            writer.close()

    server = await asyncio.start_unix_server(
        lambda *ends: sessions.append(asyncio.create_task(serve(*ends))), folder / "socket"
    )
    try:
        yield errors
    finally:
        server.close()
        # The relays go with the child, and then each session hangs up by itself.
        for session in (await asyncio.wait(sessions, timeout=3))[1] if sessions else ():
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)


async def _relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, channel: Channel) -> None:
    async def forward() -> None:
        with suppress(ClusterError, OSError):
            while data := await reader.read(2**16):
                await channel.write(data)
        channel.end_input()

    forwarding = asyncio.create_task(forward())
    try:
        while data := await channel.read(patient=True):
            if not writer.is_closing():
                writer.write(data)
    finally:
        forwarding.cancel()
        await asyncio.gather(forwarding, return_exceptions=True)
