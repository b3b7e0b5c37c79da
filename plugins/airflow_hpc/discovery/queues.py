"""Whether a site has the queue that a job asks for."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from airflow_hpc.discovery.site import queue_list
from airflow_hpc.model.errors import did_you_mean
from airflow_hpc.schedulers.base import Queue


def _named(request: str | None, queues: Sequence[Queue]) -> dict[str, list[Queue]]:
    """A request may list several. One with an `@` may be another server's, of which we know nothing."""
    names = [name for name in (request or "").split(",") if name and "@" not in name]
    return {name: [queue for queue in queues if fnmatchcase(queue.name, name)] for name in names if queues}


def missing_queue(request: str | None, queues: Sequence[Queue]) -> str | None:
    for name in (name for name, found in _named(request, queues).items() if not found):
        hint = did_you_mean(name, [queue.name for queue in queues])
        return f"the cluster lists no queue {name!r}.{hint} It has: {queue_list(queues)}."
    return None


def closed_queue(request: str | None, queues: Sequence[Queue]) -> str | None:
    asked = [queue for found in _named(request, queues).values() for queue in found]
    asked = asked if request else [queue for queue in queues if queue.is_default]
    if asked and not any(queue.is_open for queue in asked):
        return f"The queue {asked[0].name} is closed, so a job will not start until the site opens it."
    return None
