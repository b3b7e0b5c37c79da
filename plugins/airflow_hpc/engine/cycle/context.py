"""What one cycle on one cluster works with."""

from asyncio import to_thread
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from airflow_hpc.backends.base import Backend
from airflow_hpc.engine.aside import Aside
from airflow_hpc.engine.context import Engine
from airflow_hpc.ledger.leases import Lease
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.allocation import Allocation
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.job_set import JobSet, Placement
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.decision import Decision


@dataclass
class CycleContext:
    engine: Engine
    name: str
    lease: Lease
    backend: Backend
    sets: dict[str, JobSet]
    """Those that are active on the cluster."""
    placements: dict[str, Placement]
    aside: Aside

    @classmethod
    def load(cls, engine: Engine, lease: Lease, backend: Backend) -> "CycleContext":
        name, sets = lease.state.name, engine.ledger.sets
        placements = {placement.set_id: placement for placement in sets.active_on(name)}
        return cls(engine, name, lease, backend, sets.with_ids(list(placements)), placements, Aside(engine, name))

    def add(self, set_id: str) -> None:
        """A set in which nothing lives, if it is still there."""
        for placement in self.ledger.sets.placements([set_id]):
            if not placement.removed_at:
                self.placements[set_id], self.sets[set_id] = placement, self.ledger.sets.get(set_id)

    @property
    def ledger(self) -> Ledger:
        return self.engine.ledger

    @property
    def clock(self) -> float:
        return self.lease.state.clock

    @property
    def directories(self) -> dict[str, str]:
        return {set_id: place.directory for set_id, place in self.placements.items() if place.directory}

    def to_follow(self, jobs: Iterable[Tracked]) -> list[Tracked]:
        return self.aside.to_follow([j for j in jobs if j.set_id in self.sets], self.sets.values(), self.placements)

    def for_rules(self, set_ids: Iterable[str], deadlines_apply: bool) -> dict[str, RuleContext]:
        backend, now, installation = self.backend, self.ledger.now(), self.engine.settings.installation
        contexts = {}
        for set_id in set_ids:
            job_set = self.sets[set_id]
            is_due = deadlines_apply and job_set.owner.installation == installation
            contexts[set_id] = RuleContext(
                backend.cluster,
                backend.dialect,
                job_set.policy,
                now,
                self.clock,
                is_due,
                self.placements[set_id].variants,
            )
        return contexts

    def record(self, decisions: Sequence[Decision], new: Sequence[Allocation] = ()) -> list[Decision]:
        return self.ledger.record(decisions, self.engine.actor, self.lease, new)

    async def check_lease(self) -> None:
        """Before acting on the cluster. Whoever has lost it has been away for long, and knows nothing current."""
        await to_thread(self.ledger.leases.renew, self.lease)
