"""A real PostgreSQL server on loopback."""

import os
import shutil
import signal
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.processes import Daemon, Server
from tests.support.programs import program
from tests.support.waiting import free_port

_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": 300,
    "fsync": "off",
    "synchronous_commit": "off",
    "full_page_writes": "off",
}


class Postgres(Server):
    """Started by root, it runs as `postgres`, who must be able to enter every folder above `root`."""

    def __init__(self, root: Path):
        self.root, self.port = root, free_port()
        self._password = uuid.uuid4().hex
        self._daemon = None

    def start(self):
        self.root.mkdir(parents=True, exist_ok=True)
        data, password_file = self.root / "data", self.root / "password"
        password_file.touch(0o600)
        password_file.write_text(self._password)
        options = {"cwd": self.root, **self._account(password_file)}
        if not data.exists():
            flags = ["--no-sync", "--no-locale", "--encoding=UTF8", "--username=postgres", "--auth=password"]
            initdb = [program("initdb"), *flags, f"--pwfile={password_file}", data]
            subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        settings = [f"--{key}={value}" for key, value in _SETTINGS.items()]
        command = [program("postgres"), "-D", data, "-p", self.port, *settings]
        self._daemon = Daemon(command, self.root / "postgres.log", **options)
        self._daemon.wait_until(self._is_ready)

    def stop(self):
        if self._daemon:
            self._daemon.stop(signal.SIGINT)
            self._daemon = None

    def new_database(self):
        """The SQLAlchemy URL of an empty database."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        with psycopg.connect(f"postgresql://{self._address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql+psycopg://{self._address}/{name}"

    @contextmanager
    def refusing(self, url):
        """One database drops its clients and takes no new ones, while the others go on."""
        name = url.rpartition("/")[2]
        with psycopg.connect(f"postgresql://{self._address}/postgres", autocommit=True) as connection:
            connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            connection.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
            try:
                yield
            finally:
                connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    @property
    def _address(self):
        return f"postgres:{self._password}@127.0.0.1:{self.port}"

    def _is_ready(self):
        try:
            psycopg.connect(f"postgresql://{self._address}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    def _account(self, password_file):
        if os.geteuid() != 0:
            return {}
        for path in (self.root, password_file):
            shutil.chown(path, "postgres", "postgres")
        return {"user": "postgres", "group": "postgres", "extra_groups": []}
