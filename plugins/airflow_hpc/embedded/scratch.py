"""A temporary folder that goes with this process, however that ends."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A shell waits for the end of its input, which also comes with `kill -9`."""
    with tempfile.TemporaryDirectory(prefix="airflow-hpc-") as name:
        command, nowhere = ["/bin/sh", "-c", 'read -r _ || rm -rf -- "$0"', name], subprocess.DEVNULL
        janitor = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        try:
            yield Path(name)
        finally:
            janitor.communicate(b"dismissed\n")
