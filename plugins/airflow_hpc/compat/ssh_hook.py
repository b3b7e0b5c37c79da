"""The SSH provider's hook, with one private method replaced."""

from types import SimpleNamespace
from typing import Any

from airflow.providers.ssh.hooks.ssh import SSHHookAsync


class SshHook(SSHHookAsync):
    extras: dict[str, Any]
    """The connection's. Set them before `get_conn`."""

    def _parse_extras(self, conn: Any) -> None:
        """`conn.extra_dejson` makes a blocking call to Airflow, which crashes a task that awaits another reply."""
        super()._parse_extras(SimpleNamespace(host=conn.host, extra_dejson=self.extras))
