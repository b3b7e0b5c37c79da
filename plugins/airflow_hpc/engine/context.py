"""What every part of the engine works with: the settings, the ledger and a connection to each cluster."""

import copy
from typing import Self

from airflow_hpc.backends.base import Backend
from airflow_hpc.backends.registry import Backends, Connect
from airflow_hpc.config.clusters import find_cluster
from airflow_hpc.config.settings import Settings, load_settings
from airflow_hpc.engine.node_memory import LedgerNodeMemory
from airflow_hpc.ledger.ledger import Ledger, open_ledger
from airflow_hpc.model.cluster import Cluster


class Engine:
    """For use within one event loop. `actor` is who the event log names."""

    def __init__(
        self,
        actor: str,
        connect: Connect | None = None,
        settings: Settings | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        self.actor, self.backends = actor, Backends(connect, lambda name: LedgerNodeMemory(self.ledger, name))
        self.settings = settings or load_settings()
        self.ledger = ledger or open_ledger(self.settings.ledger_url)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.backends.close()

    def with_ledger(self, ledger: Ledger) -> Self:
        """It shares this engine's connections."""
        twin = copy.copy(self)
        twin.ledger = ledger
        return twin

    def cluster(self, name: str) -> Cluster:
        return find_cluster(self.settings, name)

    def backend(self, name: str) -> Backend:
        return self.backends.get(name, self.cluster(name))
