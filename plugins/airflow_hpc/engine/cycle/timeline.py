"""Turning what the ledger and the logs say into lines for whoever waits on a set."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from airflow_hpc.backends.files import LogFile, Tail
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.aside import FINDING
from airflow_hpc.model.event import Event
from airflow_hpc.model.login_nodes import NodeHealth
from airflow_hpc.model.states import State

FOLLOWED_JOBS = 8
"""Up to this many jobs are told one by one, with their output. Of more, only counts and trouble are."""
_MOST_TROUBLE_TOLD = 50


class Topic(Enum):
    JOB = auto()
    """What has just happened to a job."""
    COUNTS = auto()
    """How many jobs are in each state. Each such line outdates the last."""
    NODES = auto()
    """A change of login node, which the process that makes it also logs."""
    OTHER = auto()


class Line(NamedTuple):
    text: str
    topic: Topic = Topic.OTHER


def tally(counts: Counter[State]) -> str:
    """Such as `2 queued, 1 running`."""
    return ", ".join(f"{counts[state]} {state}" for state in State if counts[state])


@dataclass
class Timeline:
    """Remembers what has been told about one set."""

    size: int
    clusters: Sequence[str]
    last_event: int = 0
    offsets: dict[LogFile, int] = field(default_factory=dict)
    _tally: str = ""
    _troubles: int = 0
    _asides: int = 0
    _warnings: dict[str, str | None] = field(default_factory=dict)
    _nodes: dict[str, NodeHealth] = field(default_factory=dict)

    @property
    def follows_jobs(self) -> bool:
        return self.size <= FOLLOWED_JOBS

    def tell_events(self, events: Sequence[Event]) -> Iterator[Line]:
        for event in events:
            if event.id <= self.last_event:
                continue
            self.last_event = event.id
            if event.to_state is None and event.finding in (None, FINDING):
                # It is no transition, as when it is set aside. No number of failures may crowd that out.
                self._asides += bool(event.job_id)
                if event.job_id and self._asides > _MOST_TROUBLE_TOLD:
                    continue
            elif not self.follows_jobs:
                self._troubles += (is_trouble := bool(event.finding) or event.to_state is State.FAILED)
                if not is_trouble or self._troubles > _MOST_TROUBLE_TOLD:
                    continue
            if event.to_state is State.SUBMITTING and event.from_state is State.WAITING:
                continue
            subject = f"Job {event.job_id} {event.to_state or ''}".strip() if event.job_id else f"Set {event.set_id}"
            yield Line(f"{subject}: {event.why}", Topic.JOB if event.job_id else Topic.OTHER)

    def tell_counts(self, counts: Counter[State]) -> Iterator[Line]:
        if self.size > 1 and (current := tally(counts)) != self._tally:
            self._tally = current
            yield Line(f"Jobs: {current}", Topic.COUNTS)

    def tell_clusters(self, states: Mapping[str, ClusterState], draining: set[str]) -> Iterator[Line]:
        for name in self.clusters:
            state = states.get(name) or ClusterState(name)
            warning = None
            if state.error:
                warning = f"Polling {name} is paused, and no job is failed for it: {state.error}"
            elif state.drained or name in draining:
                warning = f"{name} is draining, so it takes no new jobs."
            if warning != self._warnings.get(name):
                yield Line(warning or f"{name} is available again.")
            self._warnings[name] = warning
            yield from self._tell_nodes(name, state.node_health)

    def _tell_nodes(self, name: str, health: NodeHealth) -> Iterator[Line]:
        """Only what changes while the set is waited for."""
        before = self._nodes.setdefault(name, health)
        if health.in_use:
            for node, failure in health.failures.items():
                if node not in before.failures:
                    yield Line(f"The login node {node} of {name} is passed over: {failure.reason}", Topic.NODES)
            if health.in_use != before.in_use:
                yield Line(f"{name} is now reached through {health.in_use}.", Topic.NODES)
            self._nodes[name] = health

    def tell_output(self, log: LogFile, label: str, tail: Tail, complete: bool) -> Iterator[Line]:
        """A line that is still being written waits for its end, unless it is all there is room for."""
        skipped = tail.start - self.offsets.get(log, 0)
        # Two reads can overlap.
        content = tail.content[max(0, -skipped) :]
        content = content if complete or skipped > 0 else content[: content.rfind(b"\n") + 1]
        self.offsets[log] = tail.start + max(0, -skipped) + len(content)
        if skipped > 0:
            yield Line(f"{label} | … {skipped:,} bytes left out …")
        for line in content.decode(errors="replace").splitlines():
            yield Line(f"{label} | {line}")
