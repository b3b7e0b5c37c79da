"""What the routes share: one engine, and so one connection to each cluster."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.bundle import copy_clusters

T = TypeVar("T")

log = logging.getLogger(__name__)


class Backend:
    def __init__(self, open_engine: Callable[[], Engine]) -> None:
        self._open_engine = open_engine
        self._engine: Engine | None = None
        self._opening = threading.Lock()
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def engine(self) -> Engine:
        """Opened on first use, so that the API server starts while the ledger is down."""
        with self._opening:
            self._engine = self._engine or self._open_engine()
            return self._engine

    def fresh_engine(self) -> Engine:
        """With the clusters that a DAG bundle has now. It blocks."""
        copy_clusters(self.engine.settings)
        return self.engine

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """For work on a cluster, which goes on when its request has been answered or dropped."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.warning("Work for the HPC page failed.", exc_info=error)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._engine:
            await self._engine.__aexit__()


def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend)]
