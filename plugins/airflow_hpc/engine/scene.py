"""The sets that are active on a cluster, as one cycle needs them."""

from collections.abc import Iterable
from dataclasses import dataclass

from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.site import Site
from airflow_hpc.model.job import JobSet, Placement
from airflow_hpc.model.rules.decision import Policy


@dataclass
class Scene:
    engine: Engine
    name: str
    site: Site
    sets: dict[str, JobSet]
    placements: dict[str, Placement]

    @classmethod
    def load(cls, engine: Engine, name: str, site: Site) -> "Scene":
        placements = {placement.set_id: placement for placement in engine.ledger.sets.active_on(name)}
        return cls(engine, name, site, engine.ledger.sets.with_ids(list(placements)), placements)

    @property
    def directories(self) -> dict[str, str]:
        return {set_id: place.directory for set_id, place in self.placements.items() if place.directory}

    def policies(self, set_ids: Iterable[str], clock: float, deadlines_apply: bool) -> dict[str, Policy]:
        now, installation = self.engine.ledger.now(), self.engine.settings.installation
        return {
            set_id: Policy(
                self.site.cluster,
                self.sets[set_id].handling,
                now,
                clock,
                deadlines_apply and self.sets[set_id].owner.installation == installation,
            )
            for set_id in set_ids
        }
