"""A real Redis server on loopback."""

import secrets
from pathlib import Path

from tests.support.processes import Daemon, Server
from tests.support.programs import program
from tests.support.waiting import free_port, is_listening


class Redis(Server):
    def __init__(self, root: Path):
        self.root, self.port, self._password = root, free_port(), secrets.token_hex(16)
        self.url = f"redis://:{self._password}@127.0.0.1:{self.port}/0"
        self._daemon = None

    def start(self):
        self.root.mkdir(parents=True, exist_ok=True)
        flags = ["--bind", "127.0.0.1", "--port", self.port, "--requirepass", self._password, "--save", ""]
        self._daemon = Daemon([program("redis-server"), *flags], self.root / "redis.log", cwd=self.root)
        self._daemon.wait_until(lambda: is_listening(self.port))

    def stop(self):
        if self._daemon:
            self._daemon.stop()
            self._daemon = None
