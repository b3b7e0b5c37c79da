"""The files that get Airflow's own output during `run`. The jobs' logs are with the results."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import psutil

MOST_LOGS = 50
KEPT_FOR_S = 14 * 86400
_NAME = re.compile(r"\d{8}-\d{6}-(\d{1,9})\.log")


def new_log(folder: Path) -> Path:
    return folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"


def prune_logs(folder: Path) -> None:
    """Makes room for one more. The log of a run that is still going stays."""
    logs = []
    for path in folder.iterdir():
        with suppress(OSError):  # Another run may be pruning too.
            if found := _NAME.fullmatch(path.name):
                logs.append((path.stat().st_mtime, path, int(found[1])))
    for newer, (written, path, pid) in enumerate(sorted(logs, reverse=True), start=1):
        if (newer >= MOST_LOGS or time.time() - written > KEPT_FOR_S) and not _is_open(path, pid):
            with suppress(OSError):
                path.unlink()


def _is_open(log: Path, pid: int) -> bool:
    with suppress(psutil.Error):
        return any(file.path == str(log.resolve()) for file in psutil.Process(pid).open_files())
    return False
