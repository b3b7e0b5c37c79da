"""The users of a test site, with start-up files such as people have."""

import os
from pathlib import Path

from tests.support.programs import program

USERS = {"bashuser": "bash", "zshuser": "zsh", "tcshuser": "tcsh", "execsh": "bash", "execzsh": "bash"}
"""With their login shells. The last two leave bash at the end of their profile."""

_SH_PROFILE = """\
echo "Welcome. Your quota is 12345 of 99999 blocks."
export FROM_PROFILE="it's a, b" OMP_STACKSIZE=8M
export PATH="$HOME/bin:$PATH"
module use "$HOME/modules"
module load tool/1
umask 027
ulimit -S -s 12345
"""
_FILES = {
    "bash": {
        ".bash_profile": _SH_PROFILE + 'greet() { echo "hello $1"; }\nexport -f greet\n. "$HOME/.bashrc"\n',
        ".bashrc": "case $- in *i*) ;; *) return ;; esac\nexport FROM_RC=interactive\n",
    },
    "zsh": {".zprofile": ". /etc/profile.d/lmod.sh\n" + _SH_PROFILE, ".zshrc": "export FROM_RC=interactive\n"},
    "tcsh": {
        ".tcshrc": "source /usr/share/lmod/lmod/init/tcsh\nsetenv FROM_RC always\nsetenv TOOL_VERSION rc\n",
        ".login": """\
echo "Welcome. Your quota is 12345 of 99999 blocks."
setenv FROM_PROFILE "it's a, b"
setenv BASH_ENV /usr/share/lmod/lmod/init/bash
setenv PATH "$HOME/bin:$PATH"
module use "$HOME/modules"
module load tool/1
umask 027
limit stacksize 12345
""",
    },
}
_LAST_LINE = {"execsh": "exec /bin/sh\n", "execzsh": "exec zsh\n"}
_FIRST_UID = 42001


def write_users(root: Path):
    """Their homes under `root`/home, and the files for an overlay of /etc under `root`/etc."""
    lines = {name: Path("/etc", name).read_text().splitlines() for name in ("passwd", "group")}
    lines["shadow"] = ["root:*:20000::::::"]
    for uid, (user, shell) in enumerate(USERS.items(), _FIRST_UID):
        home = root / "home" / user
        lines["passwd"].append(f"{user}:x:{uid}:{uid}::{home}:{program(shell)}")
        lines["group"].append(f"{user}:x:{uid}:")
        lines["shadow"].append(f"{user}:*:20000::::::")
        write_start_up_files(home, user, uid)
    for name, text in lines.items():
        (root / "etc" / name).write_text("\n".join([*text, ""]))


def write_start_up_files(home: Path, user, uid):
    """Also the modules tool/1 and tool/2, each of which brings a program `tool`."""
    files = dict(_FILES[USERS[user]])
    if user in _LAST_LINE:
        files[".bash_profile"] += _LAST_LINE[user]
        files[".zshrc"] = ""
    files["bin/mine"] = "#!/bin/sh\necho my own program\n"
    for version in "12":
        files[f"tool/{version}/tool"] = f"#!/bin/sh\necho tool {version}\n"
        files[f"modules/tool/{version}.lua"] = (
            f'prepend_path("PATH", "{home}/tool/{version}")\nsetenv("TOOL_VERSION", "{version}")\n'
        )
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
        (home / name).chmod(0o755)
    for path in [home, *home.rglob("*")]:
        os.chown(path, uid, uid)
