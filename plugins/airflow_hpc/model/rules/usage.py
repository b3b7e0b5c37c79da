"""What an attempt has used: the scheduler's figures where it has them, else the wrapper's."""

from collections.abc import Sequence
from typing import Any

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.evidence import Markers, Status
from airflow_hpc.model.units import format_duration, format_size


def take_wrappers_figures(attempt: Attempt, markers: Markers) -> None:
    claim, marker, heartbeat = markers.claim, markers.exit, markers.heartbeat
    if not claim or claim.fenced:
        return
    attempt.walltime_s = heartbeat.elapsed_s if heartbeat else attempt.walltime_s
    if marker:
        attempt.ended_at, attempt.cpu_s, attempt.exit_code = marker.at, marker.cpu_s, marker.code
        if marker.at and claim.at:
            attempt.walltime_s = max(0, round(marker.at - claim.at))


def take_schedulers_figures(attempt: Attempt, ended: Status) -> None:
    attempt.exit_code = (ended.script_exit or None) if attempt.exit_code is None else attempt.exit_code
    attempt.ended_at = attempt.ended_at or ended.ended_at
    for figure in ("walltime_s", "cpu_s", "memory_bytes", "virtual_memory_bytes"):
        # Schedulers sample, so a short job reads as 0: that means unknown.
        setattr(attempt, figure, getattr(ended, figure) or getattr(attempt, figure))


def over_segments(last: Attempt, earlier: Sequence[Any]) -> Attempt:
    """The last attempt of a job with a checkpoint, with the times and figures of them all."""
    whole, every = last.copy(), [*earlier, last]
    ways = {"walltime_s": sum, "cpu_s": sum, "memory_bytes": max, "virtual_memory_bytes": max}
    for name, join in (ways | {"submitted_at": min, "started_at": min}).items():
        known = [figure for one in every if (figure := getattr(one, name)) is not None]
        setattr(whole, name, join(known) if known else None)  # type: ignore[operator]
    return whole


def amounts(walltime_s: int | None, memory_bytes: int | None) -> str:
    known = [format_duration(walltime_s)] if walltime_s is not None else []
    return " and ".join(known + [format_size(memory_bytes or 0)] * bool(memory_bytes))


def asked_and_used(attempt: Attempt) -> str:
    asked = amounts(attempt.walltime_limit_s, attempt.memory_limit_bytes) or "the site's default"
    return f"it asked for {asked}, and used {amounts(attempt.walltime_s, attempt.memory_bytes) or 'an unknown amount'}"
