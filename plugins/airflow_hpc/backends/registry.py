"""The backend of each cluster, and the connections that they share."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from airflow_hpc.backends.saga.dialect import Saga
from airflow_hpc.backends.shell.backend import ShellBackend
from airflow_hpc.backends.shell.login_nodes import LoginNodes, NodeMemory, OwnNodeMemory
from airflow_hpc.backends.shell.session import Shell
from airflow_hpc.backends.shell.transport import SshProgram, ThisMachine, Transport
from airflow_hpc.model.cluster import ONE_HOST_RULE, Cluster
from airflow_hpc.model.errors import ClusterError, InputError
from airflow_hpc.schedulers import dialect_named
from airflow_hpc.schedulers.dialect import Dialect

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

Connect = Callable[[str, float], Awaitable["SSHClientConnection"]]
"""Logs in with the Airflow connection of that id, and waits for its host for at most that many seconds."""
_SHORT_TIMEOUT_S = 60


class OfflineError(ClusterError):
    """The cluster is marked offline, so it is not contacted."""


def dialect_for(cluster: Cluster) -> Dialect:
    return Saga(cluster.saga_url) if cluster.saga_url else dialect_named(cluster.scheduler, cluster.scheduler_options)


class Backends:
    """For use within one event loop."""

    def __init__(
        self, connect: Connect | None, memory_of: Callable[[str], NodeMemory] = lambda _: OwnNodeMemory()
    ) -> None:
        self._connect, self._memory_of = connect, memory_of
        self._backends: dict[str, ShellBackend] = {}
        self._transports: dict[tuple[object, ...], Transport] = {}

    async def close(self) -> None:
        await asyncio.gather(*(transport.close() for transport in self._transports.values()))

    def get(self, name: str, cluster: Cluster) -> ShellBackend:
        if cluster.status == "offline":
            raise OfflineError(f"The cluster {name} is marked offline in clusters.yaml.")
        if name not in self._backends or self._backends[name].cluster is not cluster:
            self._backends[name] = _new_backend(cluster, self._shell(name, cluster))
        return self._backends[name]

    def _shell(self, name: str, cluster: Cluster) -> Shell:
        nodes, timeout = cluster.login_nodes, cluster.command_timeout
        if not cluster.fails_over:
            return Shell(self._transport(cluster, nodes[0] if nodes else None), timeout)
        if dialect_for(cluster).runs_processes:
            raise InputError(f"The cluster {name} has several login nodes, but {ONE_HOST_RULE}")
        # With another node to turn to, a short command_timeout also holds for logging in.
        patience = timeout if cluster.ssh_conn_id and timeout < _SHORT_TIMEOUT_S else math.inf
        transports = {node: self._transport(cluster, node, patience) for node in nodes}
        return LoginNodes(transports, timeout, cluster.work_root, self._memory_of(name))

    def _transport(self, cluster: Cluster, node: str | None, patience: float = math.inf) -> Transport:
        """Clusters that are reached in the same way share a connection."""
        way = (node, bool(cluster.ssh_conn_id), patience, *cluster.ssh_options.items())
        if way not in self._transports:
            self._transports[way] = self._new_transport(cluster, node, patience)
        return self._transports[way]

    def _new_transport(self, cluster: Cluster, node: str | None, patience: float) -> Transport:
        connect = self._connect
        if node is None:
            return ThisMachine()
        if cluster.ssh_host:
            return SshProgram(node, cluster.ssh_options)
        if connect is None:
            raise InputError(f"The connection '{node}' cannot be looked up here.")
        from airflow_hpc.backends.shell.ssh import SshConnection  # asyncssh is slow to import.

        return SshConnection(node, lambda: connect(node, patience), patience)


def _new_backend(cluster: Cluster, shell: Shell) -> ShellBackend:
    if cluster.scheduler == "saga":
        from airflow_hpc.backends.saga.backend import SagaBackend

        return SagaBackend(cluster, dialect_for(cluster), shell)
    return ShellBackend(cluster, dialect_for(cluster), shell)
