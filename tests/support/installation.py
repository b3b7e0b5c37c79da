"""The package, installed as users install it, in an environment that cannot see the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.processes import STARTUP
from tests.support.programs import require

REPOSITORY = Path(__file__).parents[2]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def committed_copy(folder):
    """A repository of the working tree as it is now."""
    git = [require("git"), "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for name in output_of(*git, "ls-files", "-zco", "--exclude-standard", cwd=REPOSITORY).split("\0")[:-1]:
        if os.path.lexists(REPOSITORY / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name, follow_symlinks=False)
    for command in (["init"], ["add", "--all"], ["commit", "--message", "Copy"]):
        output_of(*git, *command, cwd=folder)
    return folder


def lend_dependencies(environment):
    """All of this environment's packages, but for the one under test and whatever changes the import path."""
    (lent := environment / "lent").mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "hpc" not in entry.name and entry.suffix != ".pth":
            (lent / entry.name).symlink_to(entry)
    [site_packages] = environment.glob("lib/*/site-packages")
    (site_packages / "lent.pth").write_text(f"{lent}\n")


class Installation:
    def __init__(self, root, way):
        self.project, self.bin = root / "project", root / "venv" / "bin"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "PYTHON"))}
        self.env |= {"AIRFLOW_HOME": str(root / "home"), "PYTHONPATH": str(STARTUP)}
        self.project.mkdir()
        venv.create(root / "venv", symlinks=True)
        lend_dependencies(root / "venv")
        found = self.run("python", "-c", "import importlib.util as u; print(u.find_spec('airflow_hpc'))")
        assert found == "None\n"

        source = committed_copy(root / "source")
        requirement = f"git+{source.as_uri()}"
        if way == "wheel":
            # By way of the source distribution, so that a file missing from that shows too.
            output_of(sys.executable, "-m", "build", "--outdir", root / "dist", source)
            [requirement] = (root / "dist").glob("*.whl")
        self.run("python", "-m", "pip", "install", "--no-deps", requirement)
        shutil.rmtree(source)
        self.run("airflow-hpc", "init", ".")

    def run(self, program, *arguments):
        return output_of(self.bin / program, *arguments, env=self.env, cwd=self.project)
