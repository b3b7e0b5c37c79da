"""Programs for a cluster's PATH that stop a run at one of its stages, for as long as a test wants."""

import os
import shutil
from pathlib import Path

STAGES = ("staging", "submitting", "waiting", "collection", "cleanup")
# An experiment is caught at the stage that its name ends with. Its name is part of its directory's.
_HOLD = """\
#!/bin/sh
hold() {{
    name=$(echo "$PWD $2" | sed -n "s|.*/\\([a-z_]*$1\\)-[a-z0-9]\\{{10\\}}.*|\\1|p" | head -n 1)
    [ -n "$name" ] || return 0
    : >"{root}/caught-$name"
    while [ -e "{root}/set" ]; do sleep 0.2; done
}}
"""


class Snares:
    def __init__(self, root: Path, sbatch: Path):
        self.root, self.sbatch, self.path = root, root / "sbatch", f"{root}{os.pathsep}{os.environ['PATH']}"
        root.mkdir()
        (root / "set").touch()
        tar, rm = shutil.which("tar"), shutil.which("rm")
        programs = {
            "tar": f'case $1 in -x*) hold staging "$*";; *) hold collection "$*";; esac; exec {tar} "$@"',
            "rm": f'case $1 in -rf) hold cleanup "$*";; esac; exec {rm} "$@"',
            # The job is accepted, and the reply is held back.
            "sbatch": f'reply=$({sbatch} "$@") || exit; hold submitting "$*"; echo "$reply"',
            "snare": 'hold "$1" ""',
        }
        for name, text in programs.items():
            (root / name).write_text(f"{_HOLD.format(root=root)}{text}\n")
            (root / name).chmod(0o755)

    def experiment(self, name, cluster):
        """Its keys. It writes its job's id to `out.txt`, and adds it to the file `$RUNS`."""
        command = f'echo "$HPC_JOB_ID" | tee -a "$RUNS" >out.txt; {self.root}/snare waiting'
        env = {"RUNS": str(self.root / "runs")}
        return {"name": name, "cluster": cluster, "command": command, "env": env, "outputs": ["out.txt"]}

    def caught(self):
        return {file.name.removeprefix("caught-") for file in self.root.glob("caught-*")}

    def payload_runs(self):
        return (self.root / "runs").read_text().split()

    def release(self):
        (self.root / "set").unlink(missing_ok=True)
