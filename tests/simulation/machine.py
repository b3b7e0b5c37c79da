"""An event loop on a clock of its own, whose processes can crash or freeze between any two steps."""

import asyncio
import selectors
from contextvars import ContextVar
from dataclasses import dataclass

EPOCH = 1_800_000_000
SHORTEST_SLEEP_S = 2


class Crash(BaseException):
    """Nothing that the process tries from here on has any effect, so its `finally` blocks do not help it."""


@dataclass
class Process:
    dead: bool = False
    frozen_until: float = 0


PROCESS = ContextVar("process", default=None)


class _SkippingSelector(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "Every task waits for another."
        self.now += timeout
        return []


class Machine(asyncio.SelectorEventLoop):
    """`chance(fault)` says whether a fault strikes now. A step is a thread's call, a transaction or a round trip."""

    def __init__(self, random, chance):
        self._clock, self._random, self._chance = _SkippingSelector(), random, chance
        super().__init__(self._clock)

    def time(self):
        return self._clock.now

    def call_later(self, delay, callback, *args, context=None):
        return super().call_later(max(delay, SHORTEST_SLEEP_S), callback, *args, context=context)

    def run_in_executor(self, executor, function, *args):
        async def call():
            await self.step()
            return function(*args)

        return self.create_task(call())

    def may_crash(self):
        if process := PROCESS.get():
            process.dead = process.dead or self._chance("crash")
            if process.dead:
                raise Crash

    async def step(self):
        if process := PROCESS.get():
            if self._chance("freeze"):
                process.frozen_until = self.time() + self._random.choice([3, 20, 45])
            while process.frozen_until > self.time():
                await asyncio.sleep(process.frozen_until - self.time())
            for _ in range(self._random.randrange(3)):
                await asyncio.sleep(0)
        self.may_crash()
