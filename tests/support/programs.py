"""Finding the programs that tests need."""

import os
import shutil
from pathlib import Path


def find_program(name):
    """Also looks where Debian keeps servers, which is not on an ordinary user's PATH."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("PATH", os.defpath), "/usr/sbin", *map(str, postgres)]
    return shutil.which(name, path=os.pathsep.join(folders))


def program(name):
    if not (path := find_program(name)):
        raise FileNotFoundError(f"{name} is not installed.")
    return path


def require(name):
    """The program's path. Without it a test is skipped, except in CI, where it fails."""
    return find_program(name) or give_up(f"{name} is not installed.")


def require_root():
    if os.geteuid():
        give_up("It needs root, to have users of its own.")


def give_up(why):
    import pytest  # Benchmarks use this module without pytest.

    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
