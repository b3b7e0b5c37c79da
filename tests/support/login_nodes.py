"""A cluster's login nodes, each a real sshd on loopback with a host key of its own, and the ways in which they fail."""

import os
import signal
import subprocess
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import pytest

from tests.support.processes import send_signal
from tests.support.programs import program
from tests.support.sshd import Sshd

# Every command of a session comes through here.
_DOOR = """\
#!/bin/sh
if [ -e {root}/hang ]; then
    while [ -e {root}/hang ]; do sleep 0.1; done
    /bin/sh -c "$SSH_ORIGINAL_COMMAND" >/dev/null
    exec touch {root}/woke
fi
[ ! -e {root}/unmounted ] || exec unshare -rm /bin/sh -c \\
    'mount -t tmpfs none "$(cat {root}/unmounted)" && exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"'
exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"
"""


class LoginNode(Sshd):
    """Its sessions have its name in `$NODE`, and its own folder first on PATH."""

    def __init__(self, root, name):
        super().__init__(root, ForceCommand=f"{root}/door", SetEnv=f"NODE={name} PATH={root}:/usr/bin:/bin")
        self.name = name
        self.install("door", _DOOR.format(root=root))

    def install(self, name, script):
        (self.root / name).write_text(script)
        (self.root / name).chmod(0o755)

    def freeze(self):
        """The kernel still accepts connections."""
        send_signal(self._daemon.tree(), signal.SIGSTOP)

    def hang(self):
        """It lets the user in, and runs the commands only when it wakes."""
        (self.root / "hang").touch()

    def wake(self):
        (self.root / "hang").unlink(missing_ok=True)

    def lose(self, folder):
        """It sees an empty folder there."""
        if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("It needs a mount namespace.")
        (self.root / "unmounted").write_text(str(folder))

    def change_host_key(self):
        """To whoever knows the earlier one."""
        other = " ".join(self.key_file.with_suffix(".pub").read_text().split()[:2])
        self.known_hosts.write_text(f"[127.0.0.1]:{self.port} {other}\n")

    def refuse_logins(self):
        self.key_file.with_suffix(".pub").unlink()


class LoginNodes(ExitStack):
    """`way` is the key of clusters.yaml. No SSH file or agent of the user's own is read."""

    def __init__(self, lab, monkeypatch, way, names=("one", "two")):
        super().__init__()
        self.lab, home = lab, lab.root / "home"
        self.nodes = [self.enter_context(LoginNode(lab.root / name, name)) for name in names]
        home.mkdir()
        (home / "config").write_text("".join(map(_host_block, self.nodes)))
        (home / "ssh").write_text(f'#!/bin/sh\nexec {program("ssh")} -F {home}/config "$@"\n')
        (home / "ssh").chmod(0o755)
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
        monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
        monkeypatch.setattr("airflow_hpc.backends.shell.ssh._PROBE_TIMEOUT_S", 0.2)
        for node in self.nodes:
            monkeypatch.setenv(f"AIRFLOW_CONN_{node.name.upper()}", node.connection())
        lab.configure(scheduler="slurm", **{way: list(names)})

    def __iter__(self):
        return iter(self.nodes)

    def keep_logins(self):
        """With a control socket for each node, which ends with that node's sshd."""
        if "ssh_host" in self.lab.clusters["test"]:
            folder = self.enter_context(TemporaryDirectory(prefix="ssh-"))  # A socket's path must be short.
            options = {"ControlMaster": "auto", "ControlPath": f"{folder}/%C", "ControlPersist": "60"}
            self.lab.configure(ssh_options=options)

    def run(self, command="echo $NODE"):
        return self.lab.run(self.lab.engine.backend("test").shell.run(command, "try")).decode().strip()

    @property
    def health(self):
        return self.lab.ledger.leases.state("test").node_health


def _host_block(node):
    options = {
        "HostName": "127.0.0.1",
        "Port": node.port,
        "User": node.user,
        "IdentityFile": node.key_file,
        "UserKnownHostsFile": node.known_hosts,
        "GlobalKnownHostsFile": "/dev/null",
    }
    return f"Host {node.name}\n" + "".join(f"  {key} {value}\n" for key, value in options.items())
