"""Metrics, sent where Airflow sends its own. Its public interface names no way to do that."""

from airflow.sdk.observability import stats


def count(name: str, number: int, tags: dict[str, str]) -> None:
    stats.incr(name, number, tags=tags)
