"""The `result.json` of the sets that are being looked at. A live view asks every few seconds."""

import threading

from airflow_hpc.engine.results.store import stored_result
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.job_set import JobSet
from airflow_hpc.model.result import RunResult

MOST_JOBS = 10_000
_READ: dict[tuple[str, float | None], RunResult] = {}
_READING = threading.Lock()


def read_result(job_set: JobSet) -> RunResult:
    if job_set.size > MOST_JOBS:
        raise HpcError(f"The page reads results of up to {MOST_JOBS:,} jobs. Use points.csv, or the command line.")
    key = job_set.id, job_set.collected_at
    with _READING:
        result = _READ.get(key)
    if result is None:
        try:
            result = stored_result(job_set)
        except ValueError:
            raise HpcError(f"The result.json of set {job_set.id} is damaged.") from None
        except OSError as error:
            raise HpcError(f"The result.json of set {job_set.id} cannot be read: {error.strerror}.") from None
    with _READING:
        _READ.pop(key, None)
        _READ[key] = result
        while sum(100 + len(kept.jobs) for kept in _READ.values()) > 2.5 * MOST_JOBS:
            del _READ[next(iter(_READ))]
    return result


def result_or_why(job_set: JobSet) -> tuple[RunResult | None, str | None]:
    """Neither, until it is collected."""
    try:
        return read_result(job_set) if job_set.result_url else None, None
    except HpcError as error:
        return None, str(error)
