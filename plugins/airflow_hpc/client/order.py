"""What a pipeline asks for, and the exit codes that answer it."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from airflow_hpc.embedded import signals


class Code(IntEnum):
    SUCCEEDED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNREACHABLE = 3
    DEADLINE = 4
    INTERRUPTED = signals.INTERRUPTED


@dataclass(frozen=True)
class Order:
    experiment: str
    url: str
    params: dict[str, str]
    cluster: str | None
    labels: dict[str, str]
    rerun_failed: str | None
    run_id: str | None
    wait: bool
    junit: Path | None
    download: Path | None
    as_json: bool
    timeout: float
    retry_for: float
    keep_running: bool


def say(message: str) -> None:
    """A cancelled pipeline may have closed our output, and the run must be cancelled all the same."""
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)
