"""A transport does one thing: it starts a process on the cluster."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from airflow_hpc.model.errors import ClusterError, LoginError

_LOGIN_FAILURES = ("Permission denied", "Host key verification failed", "Too many authentication failures")


class Reader(Protocol):
    async def read(self, n: int, /) -> bytes: ...


class Writer(Protocol):
    def write(self, data: bytes, /) -> None: ...

    async def drain(self) -> None: ...

    def write_eof(self) -> None: ...


@dataclass(frozen=True)
class Process:
    stdin: Writer
    stdout: Reader
    stderr: Reader


class Transport(Protocol):
    def start(self, command: str) -> AbstractAsyncContextManager[Process]:
        """`command` is for the login shell. Every failure is a `ClusterError`."""

    def explain(self, stderr: str) -> ClusterError:
        """Why our script did not start, from what was printed in its place."""

    async def close(self) -> None: ...


class ThisMachine:
    def _arguments(self, command: str) -> Sequence[str]:
        return ["/bin/sh", "-c", command]

    @asynccontextmanager
    async def start(self, command: str) -> AsyncIterator[Process]:
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *self._arguments(command),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                limit=2**20,
                start_new_session=True,
                env=_without_airflow(os.environ),
            )
        except OSError as error:
            raise ClusterError(f"Cannot start {self._arguments(command)[0]}: {error.strerror}.") from error
        assert process.stdin and process.stdout and process.stderr
        try:
            yield Process(process.stdin, process.stdout, process.stderr)
        except OSError as error:
            raise ClusterError(f"The connection was lost: {error}") from error
        finally:
            process.stdin.close()
            if process.returncode is None and not process.stdout.at_eof():
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            with suppress(TimeoutError):
                async with asyncio.timeout(2):
                    await process.stdout.read()
                    await process.wait()

    def explain(self, stderr: str) -> ClusterError:
        return ClusterError(f"The shell did not run our commands: {stderr or 'it gave no reason'}")

    async def close(self) -> None:
        """Nothing is kept open."""


class SshProgram(ThisMachine):
    """Through OpenSSH, with all that its configuration offers: control sockets, Kerberos, jump hosts."""

    def __init__(self, host: str, options: Mapping[str, str]) -> None:
        self._host = host
        # ssh takes the first value that it is given, so the user's come before our defaults.
        defaults = {"ConnectTimeout": "30", "ServerAliveInterval": "30", "LogLevel": "ERROR"}
        self._options = [("BatchMode", "yes"), *options.items(), *defaults.items()]

    def _arguments(self, command: str) -> Sequence[str]:
        return [
            "ssh",
            "-T",
            *(f"-o{name}={value}" for name, value in self._options),
            "--",
            self._host,
            command,
        ]

    def explain(self, stderr: str) -> ClusterError:
        if any(words in stderr for words in _LOGIN_FAILURES):
            return LoginError(
                f"The login to {self._host} has expired or was refused: {stderr} "
                f"Log in again with `ssh {self._host}`. Polling goes on by itself after that."
            )
        return ClusterError(f"Cannot reach {self._host}: {stderr or 'ssh gave no reason'}")


def _without_airflow(environment: Mapping[str, str]) -> dict[str, str]:
    """Airflow's settings hold its secrets, and a job inherits the environment that submits it."""
    return {name: value for name, value in environment.items() if not name.lstrip("_").startswith("AIRFLOW")}
