"""One row for each cluster: its lease, its clock and its health."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from airflow_hpc.ledger.database import Database
from airflow_hpc.ledger.tables import clusters
from airflow_hpc.model.errors import HpcError
from airflow_hpc.model.login_nodes import NodeHealth
from airflow_hpc.model.rules.admission import Pace

LEASE_S = 15
LONGEST_COUNTED_GAP_S = 15 * 60
"""Past this, nobody was polling, and the cluster may have been down unseen."""


class LeaseLostError(HpcError):
    """Another process polls this cluster now."""


@dataclass
class ClusterState:
    name: str
    epoch: int = 0
    lease_until: float = 0
    next_poll_at: float = 0
    clock: float = 0
    nudged: bool = False
    """There is something to submit or send, which need not wait for the next poll."""
    sweep_wanted: bool = False
    drained: bool = False
    reaped_event: int = 0
    observed_at: float | None = None
    reachable_since: float | None = None
    failing_since: float | None = None
    error: str | None = None
    reaped_at: float | None = None
    reap_summary: str | None = None
    next_glance_at: float | None = None
    """Set while workers have jobs, whose markers are read between the polls."""
    shared_used_at: float | None = None
    """Set while the cluster may hold shared inputs."""
    login_nodes: Any = None
    """`node_health`, as it is stored."""

    @property
    def node_health(self) -> NodeHealth:
        return _health_from(self.login_nodes)

    def clock_at(self, now: float, poll_interval: float) -> float:
        """After a clean observation at `now`. It advances only from one clean observation to the next."""
        if self.observed_at is None or self.error:
            return self.clock
        return self.clock + min(max(now - self.observed_at, 0), max(LONGEST_COUNTED_GAP_S, 2 * poll_interval))

    def is_due(self, now: float) -> bool:
        return now >= self.lease_until and (self.nudged or now >= self.next_due_at)

    @property
    def next_due_at(self) -> float:
        return min(self.next_poll_at, self.next_glance_at or self.next_poll_at)


@dataclass
class Lease:
    state: ClusterState
    pace: Pace
    regular: bool
    """Whether it is time to poll, not only to submit and send."""
    next_glance_at: float | None = None
    """The cycle sets it, and it is stored as the lease is released."""

    @property
    def glances(self) -> bool:
        return not self.regular and self.state.next_glance_at is not None


_STATE_COLUMNS = [column for column in clusters.c if column.name != "pace"]


def _pace_from(stored: Any) -> Pace:
    try:
        return Pace(dict(stored["submits"]), dict(stored["submitted_at"]))
    except (TypeError, ValueError, KeyError):
        return Pace({}, {})  # At worst, one submit comes early.


def _health_from(stored: Any) -> NodeHealth:
    try:
        return NodeHealth.model_validate(stored or {})
    except ValidationError:
        return NodeHealth()  # At worst, a node that is down is tried once more.


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def states(self) -> dict[str, ClusterState]:
        with self._database.reading() as connection:
            return {row.name: ClusterState(**row._mapping) for row in connection.execute(select(*_STATE_COLUMNS))}

    def state(self, name: str) -> ClusterState:
        if state := self.states().get(name):
            return state
        try:
            with self._database.writing() as connection:
                connection.execute(insert(clusters).values(**vars(ClusterState(name)), pace=vars(Pace({}, {}))))
        except IntegrityError:
            return self.states()[name]
        return ClusterState(name)

    def set(self, name: str, **values: Any) -> None:
        """For what needs no lease: `nudged`, `sweep_wanted`, `drained` and the reaper's own notes."""
        self.state(name)
        with self._database.writing() as connection:
            connection.execute(update(clusters).where(clusters.c.name == name).values(values))

    def change_node_health(self, name: str, how: Callable[[NodeHealth], NodeHealth]) -> None:
        """It needs no lease: whoever meets a failure tells the others."""
        self.state(name)
        with self._database.writing() as connection:
            stored = connection.scalar(select(clusters.c.login_nodes).filter_by(name=name).with_for_update())
            health = how(_health_from(stored))
            connection.execute(update(clusters).filter_by(name=name).values(login_nodes=health.model_dump()))

    def acquire(self, name: str, poll_interval: float) -> Lease | None:
        if not self.state(name).is_due(self._database.now()):
            return None
        with self._database.writing() as connection:
            row = dict(connection.execute(select(clusters).filter_by(name=name).with_for_update()).one()._mapping)
            pace, state, now = _pace_from(row.pop("pace")), ClusterState(**row), self._database.now()
            if not state.is_due(now):
                return None
            regular = now >= state.next_poll_at
            state.epoch += 1
            values: dict[str, Any] = {"epoch": state.epoch, "lease_until": now + LEASE_S, "nudged": False}
            if regular:
                pace.submits = {}
                values |= {"next_poll_at": now + poll_interval, "pace": vars(pace)}
            connection.execute(update(clusters).filter_by(name=name).values(values))
        return Lease(state, pace, regular)

    def renew(self, lease: Lease, **values: Any) -> None:
        with self._database.writing() as connection:
            write_fenced(connection, lease, **{"lease_until": self._database.now() + LEASE_S, **values})

    def release(self, lease: Lease) -> None:
        self.renew(lease, lease_until=0, next_glance_at=lease.next_glance_at)

    def record_observation(self, lease: Lease, poll_interval: float, contacted: bool = True) -> None:
        """A poll that had nothing to ask does not know whether the cluster is reachable."""
        state, now = lease.state, self._database.now()
        state.clock, state.error = state.clock_at(now, poll_interval), None
        health = {"error": None, "failing_since": None, "reachable_since": state.reachable_since or now}
        self.renew(
            lease, clock=state.clock, observed_at=now, next_poll_at=now + poll_interval, **(health if contacted else {})
        )

    def note_failure(self, name: str, error: str) -> None:
        """One that was met outside a cycle. The next poll checks it."""
        failing_since = func.coalesce(clusters.c.failing_since, self._database.now())
        self.set(name, error=error, reachable_since=None, failing_since=failing_since)

    def record_failure(self, lease: Lease, error: str, pause: float) -> None:
        now = self._database.now()
        self.renew(
            lease,
            error=error,
            reachable_since=None,
            failing_since=lease.state.failing_since or now,
            next_poll_at=now + pause,
        )


def write_fenced(connection: Connection, lease: Lease, **values: Any) -> None:
    """Locks the cluster's row for the rest of the transaction, and fails if the lease has passed on."""
    ours = update(clusters).filter_by(name=lease.state.name, epoch=lease.state.epoch)
    if connection.execute(ours.values(pace=vars(lease.pace), **values)).rowcount != 1:
        raise LeaseLostError(f"Another process has taken over polling {lease.state.name}.")
