"""What a check has found, and the fix that goes with an error."""

from dataclasses import dataclass
from typing import Literal

from airflow_hpc.backends.base import StillPreparingError, WorkRootError
from airflow_hpc.backends.registry import OfflineError
from airflow_hpc.backends.shell.transport import SilenceError, TurnedAwayError
from airflow_hpc.model.errors import ClusterError, HpcError, LoginError
from airflow_hpc.model.evidence import Reply

_CHECK_THE_CONNECTION = (
    "Check the host and port, and whether the site needs a VPN or a jump host. `ssh HOST true` from this "
    "machine must end without a question."
)
_FIXES = {
    "status": "See whether the scheduler answers when you log in yourself. If it does not, ask the site.",
    "staging": "Check the quota of work_root, and run this again.",
}


@dataclass(frozen=True)
class Diagnosis:
    topic: str
    level: Literal["ok", "warning", "failed"]
    text: str
    fix: str = ""


def fix_for(error: HpcError, topic: str) -> str:
    """By the error's type and the step that raised it. Its words come from the site, and may be anything."""
    if isinstance(error, LoginError | OfflineError):
        return ""  # These say it themselves.
    if isinstance(error, StillPreparingError):
        return "It goes on by itself. Run this again later, or wait longer with --timeout."
    if isinstance(error, SilenceError):
        return (
            "See whether a command, or a file system, hangs when you log in. If it is only slow, raise command_timeout."
        )
    if isinstance(error, TurnedAwayError):
        return "Close other sessions with that host, and run this again. If it stays so, ask the site."
    if isinstance(error, WorkRootError):
        return "Set work_root to a folder that you can write to, on a file system that the compute nodes mount."
    return _FIXES.get(topic, _CHECK_THE_CONNECTION) if isinstance(error, ClusterError) else ""


def one_line(text: bytes) -> str:
    return "".join(filter(str.isprintable, Reply(0, text).message)) if text.strip() else ""
