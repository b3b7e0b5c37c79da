"""A login node on loopback that has no scheduler but those which a test gives it."""

import re
import shlex
from pathlib import Path

from tests.support.sshd import Sshd

_OF_A_SCHEDULER = re.compile(r"q[a-z]+|pbs.*|s(batch|queue|cancel|control|info|acct|run)")


class LoginNode(Sshd):
    """A plain session has `bin_dir` on its PATH, and then the tools of this machine."""

    def __init__(self, root: Path):
        self.bin_dir, tools = root / "bin", root / "tools"
        self._path = f"{self.bin_dir}:{tools}"
        super().__init__(root, SetEnv=f"PATH={self._path}")
        self.bin_dir.mkdir()
        tools.mkdir()
        for tool in Path("/usr/bin").iterdir():
            if not _OF_A_SCHEDULER.fullmatch(tool.name):
                (tools / tool.name).symlink_to(tool)
        self.reset()

    def reset(self):
        for program in self.bin_dir.iterdir():
            program.unlink()
        self.on_login()

    def on_login(self, *folders, **variables):
        """What only a person's login has: more folders on PATH, and variables. It also prints a banner."""
        variables["PATH"] = ":".join([*map(str, folders), self._path])
        exports = "".join(f"export {name}={shlex.quote(str(value))}\n" for name, value in variables.items())
        always = f"echo 'Version: 3 of the rules applies'\nPATH={self._path}\ncase $- in *i*) ;; *) return ;; esac\n"
        (self.home / ".bash_profile").write_text(always + exports)

    def install(self, folder):
        for program in folder.iterdir():
            (self.bin_dir / program.name).symlink_to(program)

    def ssh_options(self):
        options = {"Port": self.port, "IdentityFile": self.key_file, "UserKnownHostsFile": self.known_hosts}
        options |= {"ControlMaster": "auto", "ControlPath": self.root / "socket", "ControlPersist": 60}
        return {name: str(value) for name, value in options.items()}
