"""Keeps what is known of a cluster's login nodes in the ledger, so that no other process has to find it out."""

from collections.abc import Callable

from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.login_nodes import NodeHealth

_DIRECTORIES = 20


class LedgerNodeMemory:
    def __init__(self, ledger: Ledger, cluster: str) -> None:
        self._ledger, self._cluster = ledger, cluster

    def now(self) -> float:
        return self._ledger.now()

    def recall(self) -> NodeHealth:
        return self._ledger.leases.state(self._cluster).node_health

    def change(self, how: Callable[[NodeHealth], NodeHealth]) -> None:
        self._ledger.leases.change_node_health(self._cluster, how)

    def directories(self) -> list[str]:
        return self._ledger.sets.uncollected_directories(self._cluster, _DIRECTORIES)
