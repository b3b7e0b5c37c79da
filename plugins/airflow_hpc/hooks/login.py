"""Logging in with the SSH provider's hook, around the places where it and asyncssh disagree."""

import asyncio
from typing import Any

from airflow.providers.common.compat.connection import get_async_connection, get_async_extra_dejson
from asyncssh import SSHClientConnection

from airflow_hpc.compat.ssh_hook import SshHook

LOGIN_TIMEOUT_S = 60
# To asyncssh, this is `User` in ~/.ssh/config, or else our own name. It refuses the None that the hook would pass.
_DEFAULT_USER: Any = ()


async def log_in(conn_id: str, patience: float) -> SSHClientConnection:
    settings = await get_async_connection(conn_id)
    if not settings.host:
        raise ValueError("it has no host.")
    hook = SshHook(conn_id, username=settings.login or _DEFAULT_USER)
    hook.extras = await get_async_extra_dejson(settings)
    async with asyncio.timeout(min(LOGIN_TIMEOUT_S, patience)):
        connection: SSHClientConnection = await hook.get_conn()  # type: ignore[no-untyped-call]
    return connection
