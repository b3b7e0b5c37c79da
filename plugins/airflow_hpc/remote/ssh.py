"""One reused SSH connection."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import asyncssh
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from airflow_hpc.model.errors import ClusterError, LoginError
from airflow_hpc.remote.transport import Process

CONNECT_TIMEOUT_S = 30
_CHANNELS = 8  # sshd allows ten on a connection by default.
_WINDOW_BYTES = 2**24
# How sshd turns a client away when it is past MaxStartups.
_TURNED_AWAY = (asyncssh.ConnectionLost, ConnectionResetError, BrokenPipeError)


class SshConnection:
    def __init__(self, name: str, connect: Callable[[], Awaitable[asyncssh.SSHClientConnection]]) -> None:
        self._name, self._connect = name, connect
        self._connection: asyncssh.SSHClientConnection | None = None
        self._connecting = asyncio.Lock()
        self._channels = asyncio.Semaphore(_CHANNELS)

    @asynccontextmanager
    async def start(self, command: str) -> AsyncIterator[Process]:
        async with self._channels:
            connection = await self._connected()
            try:
                async with asyncio.timeout(CONNECT_TIMEOUT_S):
                    process = await connection.create_process(
                        command, encoding=None, request_pty=False, window=_WINDOW_BYTES, max_pktsize=2**17
                    )
                try:
                    yield Process(process.stdin, process.stdout, process.stderr)
                finally:
                    process.close()
            except (asyncssh.Error, OSError) as error:
                connection.abort()
                self._connection = None
                raise ClusterError(f"The connection '{self._name}' was lost: {_words(error)}") from error

    async def _connected(self) -> asyncssh.SSHClientConnection:
        async with self._connecting:
            if self._connection is None or self._connection.is_closed():
                self._connection = await self._log_in()
            return self._connection

    async def _log_in(self) -> asyncssh.SSHClientConnection:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_TURNED_AWAY),
            stop=stop_after_attempt(8),
            wait=wait_random_exponential(0.25, max=5),
            reraise=True,
        )
        try:
            return await retrying(self._connect_in_time)
        except asyncssh.HostKeyNotVerifiable as error:
            raise LoginError(
                f"The host key of connection '{self._name}' is unknown or has changed. Check it with the "
                "site, then add it to ~/.ssh/known_hosts, or to the connection's extras as host_key."
            ) from error
        except (asyncssh.PermissionDenied, asyncssh.KeyImportError, FileNotFoundError) as error:
            raise LoginError(
                f"The login of connection '{self._name}' has expired or was refused: {_words(error)}. "
                "Renew its key, certificate or password. Polling goes on by itself after that."
            ) from error
        except (asyncssh.Error, OSError) as error:
            raise ClusterError(f"Cannot reach the host of connection '{self._name}': {_words(error)}") from error

    async def _connect_in_time(self) -> asyncssh.SSHClientConnection:
        async with asyncio.timeout(CONNECT_TIMEOUT_S):
            return await self._connect()

    def explain(self, stderr: str) -> ClusterError:
        return ClusterError(f"Connection '{self._name}' did not run our commands: {stderr or 'it was closed'}")

    async def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _words(error: Exception) -> str:
    return str(error) or "no answer in time"
