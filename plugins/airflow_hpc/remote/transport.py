"""A transport does one thing: it starts a process on the cluster."""

import asyncio
import os
import re
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from airflow_hpc.model.errors import ClusterError, LoginError

OUT_OF_TRIES = "Too many authentication failures"
_LOGIN_FAILURES = ("Permission denied", OUT_OF_TRIES)
_DROPPED_AT_ONCE = "_exchange_identification"
_SOCKET_IS_FULL = "Session open refused by peer"
_JUMP_FAILED = re.compile("connect to host|Could not resolve|forwarding failed")
MOST_SESSIONS = 8  # sshd allows ten on a connection, and ten logins at a time, by default.


class SilenceError(ClusterError):
    """A command gave no output in time. The connection under it may be dead."""


class TurnedAwayError(ClusterError):
    """sshd is past MaxStartups or MaxSessions. Nothing has run, so it is safe to try again."""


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

    async def host(self) -> str | None:
        """Where it logs in, if it does."""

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

    async def host(self) -> str | None:
        return None

    async def close(self) -> None:
        """Nothing is kept open."""


class SshProgram(ThisMachine):
    """Through OpenSSH, with all that its configuration offers: control sockets, Kerberos, jump hosts."""

    def __init__(self, host: str, options: Mapping[str, str]) -> None:
        self._host = host
        # ssh takes the first value that it is given, so the user's come before our defaults.
        defaults = {"ConnectTimeout": "30", "ServerAliveInterval": "30", "LogLevel": "ERROR"}
        self._options = [("BatchMode", "yes"), *options.items(), *defaults.items()]
        self._sessions = asyncio.Semaphore(MOST_SESSIONS)

    @asynccontextmanager
    async def start(self, command: str) -> AsyncIterator[Process]:
        async with self._sessions, super().start(command) as process:
            yield process

    def _arguments(self, command: str) -> Sequence[str]:
        return [
            "ssh",
            "-T",
            *(f"-o{name}={value}" for name, value in self._options),
            "--",
            self._host,
            command,
        ]

    async def host(self) -> str | None:
        return self._host.rpartition("@")[2]

    def explain(self, stderr: str) -> ClusterError:
        if "Host key verification failed" in stderr:
            return LoginError(
                f"The host key of {self._host}, or of its jump host, is unknown or has changed. Check it with the "
                f"site, then run `ssh {self._host}` once to record it."
            )
        # A jump host's refusal also reads as a closed connection, and a full control socket as a refusal.
        is_refused = any(words in stderr for words in _LOGIN_FAILURES)
        if _SOCKET_IS_FULL in stderr or (
            _DROPPED_AT_ONCE in stderr and not is_refused and not _JUMP_FAILED.search(stderr)
        ):
            return TurnedAwayError(f"{self._host} turns connections away: {stderr}")
        if is_refused:
            return LoginError(
                f"The login to {self._host} has expired or was refused: {stderr} "
                f"Log in again with `ssh {self._host}`. Polling goes on by itself after that."
            )
        return ClusterError(f"Cannot reach {self._host}: {stderr or 'ssh gave no reason'}")


def _without_airflow(environment: Mapping[str, str]) -> dict[str, str]:
    """Airflow's settings hold its secrets, and a job inherits the environment that submits it."""
    return {name: value for name, value in environment.items() if not name.lstrip("_").startswith("AIRFLOW")}
