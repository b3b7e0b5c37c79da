"""A shell on whichever of a cluster's login nodes answers.

A node that has fallen silent may still run what it was sent. So a script waits for our word, which it gets only once
its node has answered. Until then we may turn to another node. After that, the script is never sent again.
"""

import logging
import re
import time
from asyncio import to_thread
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from shlex import quote
from typing import Protocol

from airflow_hpc.backends.base import NodeLostError
from airflow_hpc.backends.shell.layout import shell_path
from airflow_hpc.backends.shell.session import Channel, Shell
from airflow_hpc.backends.shell.transport import SilenceError, Transport, TurnedAwayError
from airflow_hpc.model.errors import ClusterError, LoginError
from airflow_hpc.model.login_nodes import NodeHealth

_WAIT_WHEN_BUSY_S = 5
_GREETING = '{test}; echo "hpc-tested $?"; read -r hpc_word && [ "$hpc_word" = go ] || exit\n'
_TESTED = re.compile(rb"hpc-tested (\d+)\n")

log = logging.getLogger(__name__)


class NodeMemory(Protocol):
    """What all processes know of one cluster's nodes. It blocks."""

    def now(self) -> float: ...

    def recall(self) -> NodeHealth: ...

    def change(self, how: Callable[[NodeHealth], NodeHealth]) -> None: ...

    def directories(self) -> list[str]:
        """Some of those whose runs are not over."""


class OwnNodeMemory:
    """Where there is no ledger, as before a project exists."""

    def __init__(self) -> None:
        self._health = NodeHealth()

    def now(self) -> float:
        return time.time()

    def recall(self) -> NodeHealth:
        return self._health

    def change(self, how: Callable[[NodeHealth], NodeHealth]) -> None:
        self._health = how(self._health)

    def directories(self) -> list[str]:
        return []


class _BlindError(ClusterError):
    """From this node, every job would look as if it had left no trace."""


class LoginNodes(Shell):
    def __init__(self, transports: Mapping[str, Transport], timeout: float, work_root: str, memory: NodeMemory) -> None:
        super().__init__(next(iter(transports.values())), timeout)
        self.each = {node: Shell(transport, timeout) for node, transport in transports.items()}
        self._sees_work_root, self._memory = f"[ -d {shell_path(work_root)} ]", memory

    async def stays_connected(self) -> bool:
        node = (await self._recall()).in_use
        return node is not None and await self.each[node].stays_connected()

    @asynccontextmanager
    async def open(self, script: str, login: bool = False) -> AsyncIterator[Channel]:
        node = None
        try:
            async with AsyncExitStack() as stack:
                node, channel = await self._reach(stack, script, login)
                await channel.write(b"go\n")
                yield channel
        except ClusterError as error:
            if node is None or (not isinstance(error, SilenceError) and await self._answers(node)):
                raise
            await self.note_failure(node, error)
            raise NodeLostError(f"The login node {node} was lost in the middle of a command: {error}") from error

    async def _reach(self, stack: AsyncExitStack, script: str, login: bool) -> tuple[str, Channel]:
        health = await self._recall()
        errors: dict[str, ClusterError] = {
            node: (LoginError if failure.refused else ClusterError)(failure.reason)
            for node, failure in health.failures.items()
        }
        # A node is waited for, or taken without the runs' directories, only when there is no other.
        turns = [(node, False) for node in health.to_try(list(self.each), self._memory.now())]
        while turns:
            node, is_last_resort = turns.pop(0)
            shell, is_known = self.each[node], health.last_used in (node, None)
            try:
                if is_last_resort and is_known:
                    channel = await stack.enter_async_context(_greeted(shell, "true", script, login))
                else:
                    shell = shell if is_last_resort else self._impatient(node)
                    channel = await self._enter_if_it_sees(stack, shell, script, login)
            except ClusterError as error:
                errors[node] = error
                await self.note_failure(node, error)
                may_do = isinstance(error, TurnedAwayError) or (is_known and isinstance(error, _BlindError))
                turns += [(node, True)] if may_do and not is_last_resort else []
            else:
                await self._use(node, await self._recall() if is_last_resort else health)
                return node, channel
        kind = LoginError if all(isinstance(error, LoginError) for error in errors.values()) else ClusterError
        reasons = (f"{node}: {str(errors[node]).removesuffix('.')}." for node in self.each)
        raise kind(" ".join(["No login node can be used.", *reasons]))

    async def _enter_if_it_sees(self, stack: AsyncExitStack, shell: Shell, script: str, login: bool) -> Channel:
        """Looking at the work root also shows a file system that hangs."""
        directories = await to_thread(self._memory.directories)
        sees_one = " || ".join(f"[ -d {quote(directory)} ]" for directory in directories) or "true"
        return await stack.enter_async_context(_greeted(shell, f"{self._sees_work_root}; {sees_one}", script, login))

    def _impatient(self, node: str) -> Shell:
        return Shell(self.each[node].transport, self._timeout, wait_when_busy=_WAIT_WHEN_BUSY_S)

    async def _answers(self, node: str) -> bool:
        try:
            await self._impatient(node).run("true", "run a command")
        except ClusterError as error:
            return isinstance(error, TurnedAwayError)
        return True

    async def _recall(self) -> NodeHealth:
        return (await to_thread(self._memory.recall)).of(list(self.each))

    async def _change(self, how: Callable[[NodeHealth], NodeHealth]) -> None:
        await to_thread(self._memory.change, lambda health: how(health.of(list(self.each))))

    async def _use(self, node: str, health: NodeHealth) -> None:
        if node != health.in_use:
            await self._change(lambda now: now.after_use(node))
        if node != (self.node or health.in_use):
            log.info("The login node in use is %s.", node)
        if node != self.node:
            self.node, self.transport = node, self.each[node].transport
            for other in self.each.keys() - {node}:
                self.each[other].transport.release()

    async def note_failure(self, node: str, error: ClusterError, quietly: bool = False) -> None:
        self.each[node].transport.release()
        earlier = (await self._recall()).failures.get(node)
        await self._change(lambda health: health.after_failure(node, error, self._memory.now()))
        if not (quietly or (earlier and earlier.reason == str(error))):
            log.warning("The login node %s is passed over: %s", node, error)

    async def note_answer(self, node: str) -> None:
        await self._change(lambda health: health.after_answer(node))


@asynccontextmanager
async def _greeted(shell: Shell, test: str, script: str, login: bool) -> AsyncIterator[Channel]:
    """The node has passed the test, and the script waits for our word."""
    async with shell.open(_GREETING.format(test=test) + script, login) as channel:
        received = b""
        while not (tested := _TESTED.search(received)):
            if not (chunk := await channel.read()):
                raise ClusterError(f"Its reply was cut short. {await channel.stderr()}".strip())
            received = received[-100:] + chunk
        if int(tested[1]):
            channel.end_input()
            raise _BlindError("It sees none of the runs' directories in work_root. Is their file system mounted there?")
        yield channel
