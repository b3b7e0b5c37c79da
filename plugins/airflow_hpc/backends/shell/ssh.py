"""One reused SSH connection."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import asyncssh

from airflow_hpc.backends.shell.transport import MOST_SESSIONS, OUT_OF_TRIES, Process, SilenceError, TurnedAwayError
from airflow_hpc.model.errors import ClusterError, LoginError

CONNECT_TIMEOUT_S = 30
_PROBE_TIMEOUT_S = 3
_WINDOW_BYTES = 2**23
# How sshd turns a client away when it is past MaxStartups.
_TURNED_AWAY = (asyncssh.ConnectionLost, ConnectionResetError, BrokenPipeError)

# At INFO, asyncssh logs six lines for each command.
if logging.getLogger("asyncssh").level == logging.NOTSET:
    logging.getLogger("asyncssh").setLevel(logging.WARNING)


class SshConnection:
    """`connect` logs in, and keeps a deadline of its own. `patience` shortens the wait for a session."""

    def __init__(
        self, name: str, connect: Callable[[], Awaitable[asyncssh.SSHClientConnection]], patience: float = math.inf
    ) -> None:
        self._name, self._connect, self._patience = name, connect, patience
        self._commands, self._is_released = 0, False
        self._connection: asyncssh.SSHClientConnection | None = None
        self._connecting = asyncio.Lock()
        self._channels = asyncio.Semaphore(MOST_SESSIONS)
        self._failure: ClusterError | None = None

    @asynccontextmanager
    async def start(self, command: str) -> AsyncIterator[Process]:
        self._commands, self._is_released = self._commands + 1, False
        try:
            async with self._start(command) as process:
                yield process
        finally:
            self._commands -= 1
            if self._is_released:
                self.release()

    @asynccontextmanager
    async def _start(self, command: str) -> AsyncIterator[Process]:
        async with self._channels:
            connection = await self._connected()
            try:
                async with asyncio.timeout(min(CONNECT_TIMEOUT_S, self._patience)):
                    process = await connection.create_process(
                        command, encoding=None, request_pty=False, window=_WINDOW_BYTES, max_pktsize=2**17
                    )
                try:
                    yield Process(process.stdin, process.stdout, process.stderr)
                finally:
                    process.close()
            except asyncssh.ChannelOpenError as error:
                raise TurnedAwayError(f"The connection '{self._name}' gets no session: {_words(error)}") from error
            except SilenceError:
                await self._drop_if_frozen(connection)
                raise
            except (asyncssh.Error, OSError) as error:
                self._drop(connection)
                raise ClusterError(f"The connection '{self._name}' was lost: {_words(error)}") from error

    async def stays_connected(self) -> bool:
        return True

    async def _drop_if_frozen(self, connection: asyncssh.SSHClientConnection) -> None:
        """A slow command is no reason to cut off the others on its connection."""
        try:
            await asyncio.wait_for(connection.run("exit", request_pty=False, encoding=None), _PROBE_TIMEOUT_S)
        except asyncssh.ChannelOpenError:
            return
        except (asyncssh.Error, OSError):
            self._drop(connection)

    def _drop(self, connection: asyncssh.SSHClientConnection) -> None:
        connection.abort()
        if self._connection is connection:
            self._connection = None

    async def _connected(self) -> asyncssh.SSHClientConnection:
        """Callers that waited for a login share its failure: sites ban an address that keeps failing."""
        earlier_failure = self._failure
        async with self._connecting:
            if self._connection is None or self._connection.is_closed():
                if self._failure and self._failure is not earlier_failure:
                    raise self._failure
                try:
                    self._connection = await self._log_in()
                except ClusterError as error:
                    self._failure = error
                    raise
            return self._connection

    async def _log_in(self) -> asyncssh.SSHClientConnection:
        try:
            return await self._connect()
        except _TURNED_AWAY as error:
            raise TurnedAwayError(
                f"The host of connection '{self._name}' turns us away: {_words(error)}. "
                "It is busy, or has no host key of the known type."
            ) from error
        except asyncssh.HostKeyNotVerifiable as error:
            raise LoginError(
                f"The host key of connection '{self._name}' is unknown or has changed. Check it with the "
                "site, then add it to ~/.ssh/known_hosts, or to the connection's extras as host_key."
            ) from error
        except (asyncssh.Error, OSError) as error:
            # Past MaxAuthTries, sshd gives its refusal as a protocol error.
            if isinstance(error, asyncssh.PermissionDenied) or OUT_OF_TRIES in str(error):
                raise LoginError(
                    f"The login of connection '{self._name}' has expired or was refused: {_words(error)}. "
                    "Renew its key, certificate or password. Polling goes on by itself after that."
                ) from error
            raise ClusterError(f"Cannot reach the host of connection '{self._name}': {_words(error)}") from error

    def explain(self, stderr: str) -> ClusterError:
        return ClusterError(f"Connection '{self._name}' did not run our commands: {stderr or 'it was closed'}")

    async def host(self) -> str | None:
        return str((await self._connected()).get_extra_info("host"))

    def release(self) -> None:
        self._is_released = True
        if not self._commands:
            self._disconnect()

    async def close(self) -> None:
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _words(error: Exception) -> str:
    return str(error) or "no answer in time"
