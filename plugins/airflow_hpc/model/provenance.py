"""What jobs ran with, as flat facts, and what differs between two sets of those."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from airflow_hpc.model.result import Change, JobResult

Facts = Mapping[str, Any]
"""By the path in a job's `provenance`, such as `source.commit`."""

_LIKELY_CAUSES_FIRST = (
    *("source", "labels", "params", "script", "inputs", "container", "modules", "resources"),
    *("cluster", "cpu", "gpu", "gpu_driver", "kernel", "scheduler", "hosts"),
)
_ALWAYS_KNOWN = ("labels", "params", "cluster", "hosts")
"""Also of a result that has no provenance."""
_OF_THE_NODE = ("cpu", "kernel", "scheduler")
_KINDS = {
    "commit": ("source.commit", "labels.commit"),
    "software": ("modules", "container.digest", "kernel", "gpu_driver"),
    "hardware": ("cpu", "gpu"),
}


def _flat(job: JobResult) -> Iterator[tuple[str, Any]]:
    for name, value in {**job.provenance, "cluster": job.cluster, "hosts": job.hosts, "params": job.params}.items():
        if name == "history":
            continue
        if isinstance(value, Mapping):
            yield from ((f"{name}.{key}", item) for key, item in value.items() if (name, key) != ("source", "params"))
        else:
            yield name, value


def facts_of(jobs: Iterable[JobResult]) -> dict[str, Any]:
    """Where the jobs differ, a fact is the list of their values."""
    seen: dict[str, dict[object, Any]] = defaultdict(dict)
    lists = set()
    for name, value in (fact for job in jobs for fact in _flat(job)):
        if isinstance(value, list):
            lists.add(name)
            seen[name].update((item, item) for item in value)
        elif value is not None:
            seen[name][type(value), value] = value
    facts = {name: list(values.values()) for name, values in seen.items()}
    return {name: values if name in lists or values[1:] else values[0] for name, values in facts.items()}


def with_labels(facts: Facts, labels: Mapping[str, str]) -> Facts:
    return {**facts, **{f"labels.{name}": value for name, value in labels.items()}}


def has_provenance(facts: Facts) -> bool:
    return "script" in facts


def _comparable(name: str, value: Any) -> object:
    """Only the order of modules means something."""
    return sorted(map(json.dumps, value)) if isinstance(value, list) and name != "modules" else value


def changes(a: Facts, b: Facts) -> list[Change]:
    """What one of them has not recorded is no change."""
    names = [name for name in {**a, **b} if _comparable(name, a.get(name)) != _comparable(name, b.get(name))]
    if not (has_provenance(a) and has_provenance(b)):
        names = [name for name in names if name.partition(".")[0] in _ALWAYS_KNOWN]
    elif "kernel" not in a or "kernel" not in b:
        names = [name for name in names if name not in ("gpu", "gpu_driver", "modules")]
    names = [name for name in names if name not in _OF_THE_NODE or (name in a and name in b)]
    order = {name: position for position, name in enumerate(_LIKELY_CAUSES_FIRST)}
    names.sort(key=lambda name: (order.get(name.partition(".")[0], len(order)), name))
    return [Change(what=name, a=a.get(name), b=b.get(name)) for name in names]


def kind_of(change: Change) -> str | None:
    """For the changes that a history's plot marks."""
    return next((kind for kind, names in _KINDS.items() if change.what in names), None)
