"""Turning what the ledger and the logs say into lines for whoever waits on a set."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.job import Event, Kind
from airflow_hpc.model.states import State
from airflow_hpc.remote.tails import Tail

FOLLOWED_JOBS = 8
"""Up to this many jobs are told one by one, with their output. Of more, only counts and trouble are."""
_MOST_TROUBLE_TOLD = 50


def tally(counts: Counter[tuple[Kind, State]]) -> str:
    """Such as `2 queued, 1 running`."""
    totals = {state: counts[Kind.BATCH, state] + counts[Kind.PACKED, state] for state in State}
    return ", ".join(f"{count} {state}" for state, count in totals.items() if count)


@dataclass
class Story:
    """Remembers what has been told about one set."""

    size: int
    clusters: Sequence[str]
    last_event: int = 0
    offsets: dict[str, int] = field(default_factory=dict)
    _tally: str = ""
    _troubles: int = 0
    _warnings: dict[str, str | None] = field(default_factory=dict)

    @property
    def follows_jobs(self) -> bool:
        return self.size <= FOLLOWED_JOBS

    def tell_events(self, events: Sequence[Event]) -> Iterator[str]:
        for event in events:
            if event.id <= self.last_event:
                continue
            self.last_event = event.id
            if not self.follows_jobs:
                self._troubles += (is_trouble := bool(event.finding) or event.to_state is State.FAILED)
                if not is_trouble or self._troubles > _MOST_TROUBLE_TOLD:
                    continue
            if event.to_state is State.SUBMITTING and event.from_state is State.WAITING:
                continue
            subject = f"Job {event.job_id} {event.to_state}" if event.job_id else f"Set {event.set_id}"
            yield f"{subject}: {event.why}"

    def tell_counts(self, counts: Counter[tuple[Kind, State]]) -> Iterator[str]:
        if self.size > 1 and (current := tally(counts)) != self._tally:
            self._tally = current
            yield f"Jobs: {current}"

    def tell_clusters(self, states: Mapping[str, ClusterState], draining: set[str]) -> Iterator[str]:
        for name in self.clusters:
            state = states.get(name) or ClusterState(name)
            warning = None
            if state.error:
                warning = f"Polling {name} is paused, and no job is failed for it: {state.error}"
            elif state.drained or name in draining:
                warning = f"{name} is draining, so it takes no new jobs."
            if warning != self._warnings.get(name):
                yield warning or f"{name} is available again."
            self._warnings[name] = warning

    def tell_output(self, path: str, label: str, tail: Tail, complete: bool) -> Iterator[str]:
        """A line that is still being written waits for its end, unless it is all there is room for."""
        skipped = tail.start - self.offsets.get(path, 0)
        # Two reads can overlap.
        content = tail.content[max(0, -skipped) :]
        content = content if complete or skipped > 0 else content[: content.rfind(b"\n") + 1]
        self.offsets[path] = tail.start + max(0, -skipped) + len(content)
        if skipped > 0:
            yield f"{label} | … {skipped:,} bytes left out …"
        for line in content.decode(errors="replace").splitlines():
            yield f"{label} | {line}"
