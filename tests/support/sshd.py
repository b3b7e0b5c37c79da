"""A real OpenSSH server on loopback, which lets the current user in with a key of its own."""

import contextlib
import getpass
import json
import os
import subprocess
from pathlib import Path

import psutil

from tests.support.processes import Daemon, Server, kill
from tests.support.programs import program
from tests.support.waiting import free_port


class Sshd(Server):
    """`options` are lines of sshd_config, such as `MaxSessions=2`.

    With `inside`, a command that enters a test site, it serves that site's users, in their own homes.
    """

    def __init__(self, root: Path, inside=(), **options):
        self.root, self.inside, self.options = root, inside, options
        self.port, self.user = free_port(), getpass.getuser()
        self.home = root / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        self.key_file, self.known_hosts = root / "user_key", root / "known_hosts"
        _make_key(self.key_file)
        self.host_key = _make_key(root / "host_key")
        self.known_hosts.write_text(f"[127.0.0.1]:{self.port} {self.host_key}\n")
        self._log = root / "sshd.log"
        self._log.touch()
        self._daemon = None

    def start(self):
        if self._daemon:
            return
        if os.geteuid() == 0:
            # Compiled into sshd, and otherwise made by its service.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        config = self.root / "sshd_config"
        config.write_text("".join(f"{key} {value}\n" for key, value in self._settings().items()))
        starts = self._count("Server listening")
        self._daemon = Daemon([*self.inside, program("sshd"), "-D", "-e", "-f", config], self._log)
        self._daemon.wait_until(lambda: self._count("Server listening") > starts)

    def stop(self):
        """Also ends open sessions and their commands, but not what has detached itself from them."""
        if self._daemon:
            self._daemon.process.suspend()
            kill([process for process in self._daemon.tree() if not _is_detached(process)])
            self._daemon.process.wait()
            self._daemon = None

    def connection(self, user=None, **extra):
        """The value of an `AIRFLOW_CONN_…` variable. An extra that is `None` is left out."""
        extra = {
            "key_file": str(self.key_file),
            "known_hosts": str(self.known_hosts),
            "no_host_key_check": False,
            **extra,
        }
        return json.dumps(
            {
                "conn_type": "ssh",
                "host": "127.0.0.1",
                "port": self.port,
                "login": user or self.user,
                "extra": {key: value for key, value in extra.items() if value is not None},
            }
        )

    def sessions(self):
        """The processes that serve open connections."""
        return [process for process in self._daemon.tree()[1:] if process.is_running()]

    def refusals(self):
        """Connections that ended without a login."""
        return self._count("Connection closed by authenticating") + self._count("Connection reset by authenticating")

    def log(self):
        return self._log.read_text(errors="replace")

    def logins(self):
        return self._count("Accepted ")

    def _count(self, start):
        return sum(line.startswith(start) for line in self.log().splitlines())

    def _settings(self):
        return {
            "ListenAddress": f"127.0.0.1:{self.port}",
            "HostKey": self.root / "host_key",
            "AuthorizedKeysFile": f"{self.key_file}.pub",
            "PidFile": "none",
            "StrictModes": "no",
            "UsePAM": "no",
            "PasswordAuthentication": "no",
            "KbdInteractiveAuthentication": "no",
            "PermitUserRC": "no",
            "Subsystem": "sftp internal-sftp",
            **self.options,
            # An empty home keeps the user's start-up files out of sessions.
            **({} if self.inside else {"SetEnv": f"{self.options.get('SetEnv', '')} HOME={self.home}"}),
        }


def _make_key(path):
    if not path.exists():
        subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return " ".join(path.with_suffix(".pub").read_text().split()[:2])


def _is_detached(process):
    """Whether it is in a session that neither sshd nor a command started by sshd leads."""
    with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
        leader = psutil.Process(os.getsid(process.pid))
        return not any(one.name().startswith("sshd") for one in [leader, *leader.parents()[:1]])
    return True
