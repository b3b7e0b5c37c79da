"""What every part of the engine works with: the settings, the ledger and a connection to each cluster."""

import asyncio
import copy
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Self

from airflow_hpc.config.clusters import find_cluster
from airflow_hpc.config.settings import Settings, load_settings
from airflow_hpc.engine.site import Site
from airflow_hpc.ledger.ledger import Ledger, open_ledger
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.remote.shell import Shell
from airflow_hpc.remote.transport import SshProgram, ThisMachine, Transport

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

Connect = Callable[[str], Awaitable["SSHClientConnection"]]
"""Logs in with the Airflow connection of that id."""


class OfflineError(ClusterError):
    """The cluster is marked offline, so it is not contacted."""


class Engine:
    """For use within one event loop. `actor` is who the event log names."""

    def __init__(
        self,
        actor: str,
        connect: Connect | None = None,
        settings: Settings | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        self.actor, self._connect = actor, connect
        self.settings = settings or load_settings()
        self.ledger = ledger or open_ledger(self.settings.ledger_url)
        self._sites: dict[str, Site] = {}
        self._transports: dict[tuple[object, ...], Transport] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(transport.close() for transport in self._transports.values()))

    def with_ledger(self, ledger: Ledger) -> Self:
        """It shares this engine's connections."""
        twin = copy.copy(self)
        twin.ledger = ledger
        return twin

    def cluster(self, name: str) -> Cluster:
        return find_cluster(self.settings, name)

    def site(self, name: str) -> Site:
        cluster = self.cluster(name)
        if cluster.status == "offline":
            raise OfflineError(f"The cluster {name} is marked offline in clusters.yaml.")
        if name not in self._sites or self._sites[name].cluster is not cluster:
            self._sites[name] = self._new_site(cluster, Shell(self._transport(cluster), cluster.command_timeout))
        return self._sites[name]

    def _new_site(self, cluster: Cluster, shell: Shell) -> Site:
        if cluster.scheduler == "saga":
            from airflow_hpc.engine.saga_site import SagaSite

            return SagaSite(cluster, shell)
        return Site(cluster, shell)

    def _transport(self, cluster: Cluster) -> Transport:
        """Clusters that are reached in the same way share a connection."""
        way = (cluster.ssh_conn_id, cluster.ssh_host, *cluster.ssh_options.items())
        if way not in self._transports:
            self._transports[way] = self._new_transport(cluster)
        return self._transports[way]

    def _new_transport(self, cluster: Cluster) -> Transport:
        conn_id, connect = cluster.ssh_conn_id, self._connect
        if conn_id is None:
            return SshProgram(cluster.ssh_host, cluster.ssh_options) if cluster.ssh_host else ThisMachine()
        if connect is None:
            raise InputError(f"The connection '{conn_id}' cannot be looked up here.")
        from airflow_hpc.remote.ssh import SshConnection  # asyncssh is slow to import.

        return SshConnection(conn_id, lambda: connect(conn_id))
