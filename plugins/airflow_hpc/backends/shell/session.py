"""Running our scripts through a transport, whatever the login shell is and whatever it prints."""

import asyncio
import math
import secrets
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from shlex import quote
from typing import TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_random_exponential

from airflow_hpc.backends.shell.transport import Process, SilenceError, Transport, TurnedAwayError
from airflow_hpc.model.errors import ClusterError
from airflow_hpc.model.evidence import Reply

MAX_REPLY_BYTES = 2**29
CHUNK_BYTES = 2**20
_SHELL = "exec /bin/sh"
_LOGIN_SHELL = "exec /bin/sh -c 'command -v bash >/dev/null && exec bash --noprofile -l -s; exec /bin/sh -l'"
T = TypeVar("T")


def _reading_profile() -> str:
    profile = files(__package__).joinpath("profile.sh").read_text()
    return f'[ -z "$BASH_VERSION" ] || eval {quote(profile)} </dev/null\n'


class Channel:
    """A script's standard input and output. Each step fails after `timeout` seconds of silence."""

    def __init__(self, process: Process, transport: Transport, timeout: float) -> None:
        self._process, self._transport, self._timeout = process, transport, timeout
        self._unread = b""
        self._stderr = b""
        self.noise = b""
        """What the login printed before our script began."""
        self.reading_stderr = asyncio.create_task(self._keep_end_of_stderr())

    async def _keep_end_of_stderr(self) -> None:
        with suppress(Exception):  # Whatever broke the connection is reported from standard output.
            while chunk := await self._process.stderr.read(CHUNK_BYTES):
                self._stderr = (self._stderr + chunk)[-1000:]

    async def stderr(self) -> str:
        await asyncio.wait([self.reading_stderr], timeout=1)
        return " ".join(self._stderr.decode(errors="replace").split())

    async def _in_time(self, step: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(self._timeout):
                return await step
        except TimeoutError:
            raise SilenceError(f"The cluster was silent for {self._timeout:g} s (command_timeout).") from None

    async def begin(self, script: str, first: str = "") -> None:
        begun = f"begin-{secrets.token_hex(8)}\n"
        # The shell reads the whole group before it runs any of it: a script that is cut short does
        # nothing, and what we send after the first line comes back is left for the script to read.
        with suppress(BrokenPipeError, ConnectionResetError):
            await self.write(f"{{ {first}echo {begun}{script}\nexit; }}\n".encode(errors="surrogateescape"))
        received = b""
        while begun.encode() not in received:
            chunk = await self.read()
            if not chunk or len(received) > 4 * CHUNK_BYTES:
                raise self._transport.explain(await self.stderr() or Reply(1, received[-600:]).message)
            received += chunk
        self.noise, _, self._unread = received.partition(begun.encode())

    async def write(self, data: bytes) -> None:
        self._process.stdin.write(data)
        await self._in_time(self._process.stdin.drain())

    def end_input(self) -> None:
        with suppress(OSError):  # It may have ended already.
            self._process.stdin.write_eof()

    async def read(self, patient: bool = False) -> bytes:
        """The next piece of output; empty at its end. A patient reader keeps its own deadline."""
        if self._unread:
            unread, self._unread = self._unread, b""
            return unread
        # All that has arrived: asyncssh reopens its window at every read, so taking less lets a backlog grow.
        reading = self._process.stdout.read(MAX_REPLY_BYTES)
        return await (reading if patient else self._in_time(reading))

    async def read_all(self) -> bytes:
        output = bytearray()
        while chunk := await self.read():
            output += chunk
            if len(output) > MAX_REPLY_BYTES:
                raise ClusterError(f"The cluster's reply is past the limit of {MAX_REPLY_BYTES // 2**20} MiB.")
        return bytes(output)


class Shell:
    def __init__(self, transport: Transport, timeout: float, wait_when_busy: float = math.inf) -> None:
        self.transport, self._timeout, self._wait_when_busy = transport, timeout, wait_when_busy
        self.node: str | None = None
        """Of several login nodes, the one that ran the last command."""

    async def stays_connected(self) -> bool:
        return await self.transport.stays_connected()

    @asynccontextmanager
    async def open(self, script: str, login: bool = False) -> AsyncIterator[Channel]:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TurnedAwayError),
            stop=stop_after_delay(min(self._timeout, self._wait_when_busy)),
            wait=wait_random_exponential(0.25, max=5),
            reraise=True,
        )
        async with AsyncExitStack() as stack:
            yield await retrying(self._enter, stack, script, login)

    async def _enter(self, stack: AsyncExitStack, script: str, login: bool) -> Channel:
        return await stack.enter_async_context(self._open_once(script, login))

    @asynccontextmanager
    async def _open_once(self, script: str, login: bool) -> AsyncIterator[Channel]:
        async with self.transport.start(_LOGIN_SHELL if login else _SHELL) as process:
            channel = Channel(process, self.transport, self._timeout)
            try:
                await channel.begin(script, _reading_profile() if login else "")
                yield channel
            finally:
                channel.reading_stderr.cancel()

    async def run_each(self, commands: Sequence[str], prologue: str = "", login: bool = False) -> list[Reply]:
        """In one round trip, in order, each in a subshell."""
        fence = f"fence-{secrets.token_hex(8)}"
        parts = [f"exec </dev/null\n{{ :\n{prologue}\n}} >&2"]
        for command in commands:
            parts.append(f"hpc_command() {{ {command}\n}}")
            parts.append("{ hpc_errors=$(exec 2>&1 >&3 3>&-; hpc_command); } 3>&1")
            parts.append(f'printf "{fence} %s %s{fence}." "$?" "$hpc_errors"')
        async with self.open("\n".join(parts), login) as channel:
            channel.end_input()
            *sections, rest = (await channel.read_all()).split(f"{fence}.".encode())
            if rest or len(sections) != len(commands):
                raise ClusterError(f"The cluster's reply was cut short. {await channel.stderr()}".strip())
        replies = []
        for section in sections:
            stdout, _, ending = section.partition(f"{fence} ".encode())
            code, _, stderr = ending.partition(b" ")
            replies.append(Reply(int(code), stdout, stderr))
        return replies

    async def run(self, command: str, doing: str) -> bytes:
        """Standard output of a command that must succeed."""
        [reply] = await self.run_each([command])
        if reply.exit_code:
            raise ClusterError(f"Cannot {doing}: {reply.message}")
        return reply.stdout
