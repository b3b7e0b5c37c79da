"""Each cluster as the last poll saw it, and the switch to drain it."""

import logging
from collections import Counter
from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, StrictBool

from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.engine.describe import iso
from airflow_hpc.ledger.browse import Browse
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.states import STARTED_STATES, State
from airflow_hpc.web.access import VisitorDep

router = APIRouter(prefix="/api")

log = logging.getLogger(__name__)


class Drain(BaseModel):
    drained: StrictBool


@router.get("/clusters")
def list_clusters(visitor: VisitorDep) -> dict[str, Any]:
    if not visitor.may_use_pools("GET"):
        raise HTTPException(403, "To see the clusters, you need permission to read pools.")
    ledger, rows = visitor.ledger, []
    states, waiting = ledger.leases.states(), Browse(ledger.database).waiting_by_cluster()
    for name, cluster in load_clusters(visitor.engine.settings).items():
        state, taken = states.get(name) or ClusterState(name), Counter[State]()
        for *_, job_state, count in ledger.jobs.slots_taken(name):
            taken[job_state] += count
        rows.append(
            {
                "name": name,
                "scheduler": cluster.scheduler,
                "status": cluster.status,
                "drained": state.drained,
                "reachable": False if state.error else True if state.observed_at else None,
                "error": state.error,
                "reachable_since": iso(state.reachable_since),
                "failing_since": iso(state.failing_since),
                "observed_at": iso(state.observed_at),
                "poll_interval_s": cluster.poll_interval,
                "active": taken.total(),
                "max_active": cluster.limits.max_active,
                "queued": sum(count for job_state, count in taken.items() if job_state not in STARTED_STATES),
                "max_queued": cluster.limits.max_queued,
                "waiting": waiting.get(name, 0),
                "reaped_at": iso(state.reaped_at),
                "reap_summary": state.reap_summary,
            }
        )
    return {"clusters": rows, "may_drain": visitor.may_use_pools("PUT")}


@router.post("/clusters/{name}/drain")
def drain(name: str, wanted: Drain, visitor: VisitorDep) -> dict[str, Any]:
    if not visitor.may_use_pools("PUT"):
        raise HTTPException(403, "To drain a cluster, you need permission to edit pools.")
    if name not in load_clusters(visitor.engine.settings):
        raise HTTPException(404, f"There is no cluster {name!r}.")
    visitor.ledger.leases.set(name, drained=wanted.drained, nudged=True)
    log.info("%s has %s draining the cluster %s.", visitor.name, "begun" if wanted.drained else "stopped", name)
    return {"name": name, "drained": wanted.drained}
