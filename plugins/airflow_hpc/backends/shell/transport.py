"""A transport does one thing: it starts a process on the cluster."""

import asyncio
import os
import re
import signal
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from typing import IO, Protocol, Self
from urllib.parse import urlsplit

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

    async def stays_connected(self) -> bool:
        """Whether a command costs no login."""

    def release(self) -> None:
        """Closes what it keeps open, once no command uses that."""

    async def close(self) -> None: ...


class _Input:
    """Once the other end has closed, asyncio drops what is written and fails the drain, but uvloop raises."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self.drain = writer.drain
        self.close = self.write_eof = writer.close

    @classmethod
    async def to(cls, pipe: IO[bytes] | None) -> Self:
        loop, protocol = asyncio.get_running_loop(), asyncio.StreamReaderProtocol(asyncio.StreamReader())
        transport, _ = await loop.connect_write_pipe(lambda: protocol, pipe)
        return cls(asyncio.StreamWriter(transport, protocol, None, loop))

    def write(self, data: bytes, /) -> None:
        if not self._writer.is_closing():
            self._writer.write(data)


async def _reader(pipe: IO[bytes] | None, closing_with: ExitStack) -> asyncio.StreamReader:
    reader = asyncio.StreamReader(limit=2**20)
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), pipe
    )
    closing_with.callback(transport.close)
    return reader


class ThisMachine:
    def _arguments(self, command: str) -> Sequence[str]:
        return ["/bin/sh", "-c", command]

    @asynccontextmanager
    async def start(self, command: str) -> AsyncIterator[Process]:
        arguments, pipe = self._arguments(command), subprocess.PIPE
        try:
            # Not the event loop's own way. uvloop's, in the API server, gives a child sockets for pipes, so that
            # /dev/stdout cannot be opened, and lets it inherit the server's port.
            child = subprocess.Popen(
                arguments,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
                env=_without_airflow(os.environ),
            )
        except OSError as error:
            raise ClusterError(f"Cannot start {arguments[0]}: {error.strerror}.") from error
        stdout = None
        with ExitStack() as pipes:
            try:
                stdout, stderr = await _reader(child.stdout, pipes), await _reader(child.stderr, pipes)
                with closing(await _Input.to(child.stdin)) as stdin:
                    yield Process(stdin, stdout, stderr)
            except OSError as error:
                raise ClusterError(f"The connection was lost: {error}") from error
            finally:
                if child.poll() is None and not (stdout and stdout.at_eof()):
                    with suppress(ProcessLookupError):
                        os.killpg(child.pid, signal.SIGKILL)
                with suppress(subprocess.TimeoutExpired):
                    await asyncio.to_thread(child.wait, 2)

    def explain(self, stderr: str) -> ClusterError:
        return ClusterError(f"The shell did not run our commands: {stderr or 'it gave no reason'}")

    async def host(self) -> str | None:
        return None

    async def stays_connected(self) -> bool:
        return True

    def release(self) -> None:
        """Nothing is kept open."""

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
        return urlsplit(self._host).hostname if self._host.startswith("ssh://") else self._host.rpartition("@")[2]

    async def stays_connected(self) -> bool:
        """Only through a control socket that is open."""
        check = ["ssh", "-O", "check", *self._arguments("")[2:-1]]
        with suppress(OSError, subprocess.TimeoutExpired):
            done = await asyncio.to_thread(subprocess.run, check, input=b"", capture_output=True, timeout=10)
            return done.returncode == 0
        return False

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
