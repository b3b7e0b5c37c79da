"""A run may have 100,000 results, so they share the values that are equal. Nobody may change a shared one."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from sys import intern

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.job import Job
from airflow_hpc.model.result import Usage

EMPTY_DICT: dict[str, str] = {}
EMPTY_LIST: list[str] = []
_MOST_REMEMBERED = 1024


def share_within(jobs: Iterable[Job]) -> None:
    for job in jobs:
        attempt = job.attempt
        job.cluster, job.params = intern(job.cluster), {intern(name): value for name, value in job.params.items()}
        attempt.hosts = attempt.hosts and _hosts(*attempt.hosts)
        attempt.batch_id, attempt.queue, attempt.account = (
            text and intern(text) for text in (attempt.batch_id, attempt.queue, attempt.account)
        )


def checksums(by_name: Mapping[str, str]) -> dict[str, str]:
    return _checksums(*((intern(name), intern(checksum)) for name, checksum in by_name.items()))


def usage(attempt: Attempt) -> Usage:
    return _usage(attempt.walltime_s, attempt.cpu_s, attempt.memory_bytes, attempt.virtual_memory_bytes)


@lru_cache(_MOST_REMEMBERED)
def moment(epoch: float | None) -> datetime | None:
    # Whole seconds, as the cluster has them, so that a job does not seem to start before it was submitted.
    return None if epoch is None else datetime.fromtimestamp(int(epoch), UTC)


@lru_cache(_MOST_REMEMBERED)
def _hosts(*names: str) -> list[str]:
    return list(names)


@lru_cache(_MOST_REMEMBERED)
def _checksums(*pairs: tuple[str, str]) -> dict[str, str]:
    return dict(pairs)


@lru_cache(_MOST_REMEMBERED)
def _usage(*figures: int | None) -> Usage:
    return Usage(**dict(zip(Usage.model_fields, figures, strict=True)))
