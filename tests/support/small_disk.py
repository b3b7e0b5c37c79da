"""A real file system that a test can fill up."""

import errno
import os
import subprocess
from pathlib import Path

import pytest


class SmallDisk:
    """A tmpfs at `path`. `size` is in bytes, or such as `4m`.

    Without the right to mount, the test is skipped, except in CI, where it fails.
    """

    def __init__(self, path, size):
        self.path, self._size = Path(path), size
        self._ballast = self.path / ".ballast"

    def __enter__(self):
        self.path.mkdir(parents=True, exist_ok=True)
        command = ["mount", "-t", "tmpfs", "-o", f"size={self._size}", "tmpfs", self.path]
        mounted = subprocess.run(command, capture_output=True, text=True, check=False)
        if mounted.returncode:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"Cannot mount a tmpfs: {mounted.stderr.strip()}")
        return self

    def __exit__(self, *_):
        # Lazily, since a job or a connection may still have a file open.
        subprocess.run(["umount", "--lazy", self.path], check=True)

    def fill(self):
        """Takes every free page. Empty files can still be made, and a file can still grow to its page's end."""
        with self._ballast.open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(65536))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self):
        self._ballast.unlink(missing_ok=True)
