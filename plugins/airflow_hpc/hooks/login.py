"""Logging in with the SSH provider's hook, around the places where it and asyncssh disagree."""

import asyncio
from types import SimpleNamespace
from typing import Any

from airflow.providers.common.compat.connection import get_async_connection, get_async_extra_dejson
from airflow.providers.ssh.hooks.ssh import SSHHookAsync
from asyncssh import SSHClientConnection

LOGIN_TIMEOUT_S = 60
# To asyncssh, this is `User` in ~/.ssh/config, or else our own name. It refuses the None that the hook would pass.
_DEFAULT_USER: Any = ()


class _Hook(SSHHookAsync):
    extras: dict[str, Any]

    def _parse_extras(self, conn: Any) -> None:
        """`conn.extra_dejson` makes a blocking call to Airflow, which crashes a task that awaits another reply."""
        super()._parse_extras(SimpleNamespace(host=conn.host, extra_dejson=self.extras))


async def log_in(conn_id: str) -> SSHClientConnection:
    settings = await get_async_connection(conn_id)
    if not settings.host:
        raise ValueError("it has no host.")
    hook = _Hook(conn_id, username=settings.login or _DEFAULT_USER)
    hook.extras = await get_async_extra_dejson(settings)
    async with asyncio.timeout(LOGIN_TIMEOUT_S):
        connection: SSHClientConnection = await hook.get_conn()  # type: ignore[no-untyped-call]
    return connection
