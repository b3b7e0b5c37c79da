"""Each cluster as the last poll saw it, the switch to drain it, and the form to resize its pilots."""

import asyncio
import logging
from asyncio import to_thread
from collections import Counter
from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, StrictBool, StrictInt

from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.engine.describe import describe_login_nodes, describe_pilots, iso
from airflow_hpc.engine.pools import pilots
from airflow_hpc.ledger.browse import Browse
from airflow_hpc.ledger.leases import ClusterState
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.states import STARTED_STATES, State
from airflow_hpc.web.access import VisitorDep
from airflow_hpc.web.actions import PATIENCE_S
from airflow_hpc.web.backend import BackendDep

_PERIOD_S = 86400

router = APIRouter(prefix="/api")

log = logging.getLogger(__name__)


class Drain(BaseModel):
    drained: StrictBool


class Size(BaseModel):
    model_config = ConfigDict(extra="forbid")

    min: StrictInt | None = None
    max: StrictInt | None = None
    reset: StrictBool = False


@router.get("/clusters")
def list_clusters(visitor: VisitorDep) -> dict[str, Any]:
    """Lists the clusters: `{"clusters": […], "may_drain"}`.

    Each cluster has its `pilots`, as `airflow-hpc pilots --json` prints them. Its `login_nodes` are empty unless it
    has several. Each has `name` and `in_use`, and if it was passed over, `error`, `refused` and `failed_at`.
    """
    if not visitor.may_use_pools("GET"):
        raise HTTPException(403, "To see the clusters, you need permission to read pools.")
    ledger, rows = visitor.ledger, []
    states, waiting = ledger.leases.states(), Browse(ledger.database).waiting_by_cluster()
    for name, cluster in load_clusters(visitor.engine.settings).items():
        state, taken = states.get(name) or ClusterState(name), Counter[State]()
        for *_, job_state, count in ledger.tracked.slots_taken(name):
            taken[job_state] += count
        rows.append(
            {
                "name": name,
                "scheduler": cluster.scheduler,
                "status": cluster.status,
                "drained": state.drained,
                "reachable": False if state.error else True if state.reachable_since else None,
                "error": state.error,
                "login_nodes": describe_login_nodes(cluster, state),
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
                "pilots": describe_pilots(ledger, name, cluster, _PERIOD_S),
            }
        )
    return {"clusters": rows, "may_drain": visitor.may_use_pools("PUT")}


@router.post("/clusters/{name}/drain")
def drain(name: str, wanted: Drain, visitor: VisitorDep) -> dict[str, Any]:
    """Starts draining a cluster with `{"drained": true}`, and stops with `false`.

    The status is 409 if `clusters.yaml` keeps the cluster from taking jobs.
    """
    if not visitor.may_use_pools("PUT"):
        raise HTTPException(403, "To drain a cluster, you need permission to edit pools.")
    if not (cluster := load_clusters(visitor.engine.settings).get(name)):
        raise HTTPException(404, f"There is no cluster {name!r}.")
    visitor.ledger.leases.set(name, drained=wanted.drained, nudged=True)
    if not wanted.drained and cluster.status != "online":
        raise HTTPException(409, f"{name} is still {cluster.status}: its `status` in clusters.yaml decides that.")
    log.info("%s has %s draining the cluster %s.", visitor.name, "begun" if wanted.drained else "stopped", name)
    return {"name": name, "drained": wanted.drained}


@router.post("/clusters/{name}/pilots/{pilot}/resize")
async def resize(name: str, pilot: str, wanted: Size, visitor: VisitorDep, backend: BackendDep) -> dict[str, Any]:
    """Resizes a pilot. The body is `{"min": 1, "max": 4}`, one of those two keys, or `{"reset": true}`.

    The answer is `{"cluster", "name", "min", "max", "delay"}`. `delay` is `null`, or says why the workers may not
    follow at once.
    """
    if not await to_thread(visitor.may_use_pools, "PUT"):
        raise HTTPException(403, "To resize a pilot, you need permission to edit pools.")
    cluster = load_clusters(visitor.engine.settings).get(name)
    if not cluster or pilot not in cluster.pilots:
        raise HTTPException(404, f"There is no pilot {pilot!r} on a cluster {name!r}.")
    engine, actor = visitor.engine, f"{visitor.name} (HPC page)"
    try:
        change = await to_thread(pilots.store_size, engine, name, pilot, pilots.Resize(**wanted.model_dump()), actor)
    except InputError as error:
        raise HTTPException(422, str(error)) from None
    log.info("%s has resized the pilot %s on %s: min %d, max %d.", visitor.name, pilot, name, change.min, change.max)
    acting = backend.start(pilots.act_on(engine, change))
    await asyncio.wait([acting], timeout=PATIENCE_S)
    delay = acting.result() if acting.done() else f"{name} has not answered yet. The new size stands."
    return {"cluster": name, "name": pilot, "min": change.min, "max": change.max, "delay": delay}
