"""Pilots, from outside a cycle."""

import asyncio
from asyncio import to_thread
from contextlib import suppress
from dataclasses import dataclass, replace

from airflow_hpc.config.clusters import load_clusters
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.cycle.run import run_cycle
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.pilot import MAX_WORKERS, Pilot, PilotState

_WAIT_FOR_TURN_S = 8
_LOOK_EVERY_S = 0.25


@dataclass(frozen=True)
class Resize:
    """What is `None` stays as it is."""

    min: int | None = None
    max: int | None = None
    reset: bool = False
    """Back to the values of clusters.yaml."""

    def applied_to(self, state: PilotState, pilot: Pilot) -> PilotState:
        given = {name: value for name, value in (("min", self.min), ("max", self.max)) if value is not None}
        if self.reset == bool(given):
            raise InputError("Give a min, a max or both. Or else reset, to go back to the values of clusters.yaml.")
        for name, value in given.items():
            if not 0 <= value <= MAX_WORKERS:
                raise InputError(f"{name} must be from 0 to {MAX_WORKERS:,}, and not {value}.")
        kept = replace(state, min=None, max=None) if self.reset else state
        after = replace(kept, min=given.get("min", kept.min), max=given.get("max", kept.max))
        if (self.min or 0) > (most := after.resized(pilot).max):
            raise InputError(f"min cannot be more than max, which is {most}. Raise max with it.")
        return after


def clusters_kept_warm(engine: Engine) -> list[str]:
    """They need polls although no run uses them."""
    names = []
    with suppress(InputError):  # The pass over each cluster that is in use reports it.
        for name, cluster in load_clusters(engine.settings).items():
            states = engine.ledger.pilots.on(name) if cluster.pilots else {}
            if any(states.get(key, PilotState(name, key)).resized(pilot).min for key, pilot in cluster.pilots.items()):
                names.append(name)
    return names


def _find_pilot(engine: Engine, cluster: str, name: str) -> Pilot:
    pilots = engine.cluster(cluster).pilots
    if name not in pilots:
        hint = did_you_mean(name, pilots) or f" Its pilots are: {', '.join(pilots) or 'none'}."
        raise InputError(f"The cluster {cluster} has no pilot {name!r}.{hint}")
    return pilots[name]


def _state_of(engine: Engine, cluster: str, name: str) -> PilotState:
    return engine.ledger.pilots.on(cluster).get(name) or PilotState(cluster, name)


def why_no_workers(engine: Engine, cluster: str, name: str, pilot: Pilot | None) -> str | None:
    """What keeps a pilot from adding any."""
    state = _state_of(engine, cluster, name)
    if not pilot:
        return f"the pilot {name} is no longer in clusters.yaml"
    if not state.resized(pilot).max:
        return f"the pilot {name} has max 0 {'in clusters.yaml' if state.max is None else 'since it was resized'}"
    if state.failing_since:
        return f"the pilot {name} is paused: {state.pause_reason}"
    marks = engine.ledger.marks.of_sets([state.set_id] if state.set_id else [])
    return next((f"the pilot {name} is set aside, as {m.why}" for m in marks if m.subject == state.set_id), None)


@dataclass(frozen=True)
class Resized:
    state: PilotState
    min: int
    max: int
    """These two now hold."""
    trace: str
    actor: str


def store_size(engine: Engine, cluster: str, name: str, wanted: Resize, actor: str) -> Resized:
    """For the next cycle to act on. A paused pilot then tries again."""
    ledger, pilot = engine.ledger, _find_pilot(engine, cluster, name)
    state = wanted.applied_to(_state_of(engine, cluster, name), pilot)
    values = {key: getattr(state, key) for key in ("min", "max") if wanted.reset or getattr(wanted, key) is not None}
    values |= {"paused_until": 0} if state.failing_since else {}
    ledger.leases.state(cluster)  # Adds the cluster's row.
    ledger.pilots.set(cluster, name, **values)
    ledger.leases.set(cluster, nudged=True)
    size = state.resized(pilot)
    trace = f"the pilot was {'reset' if wanted.reset else 'resized'} to min {size.min}, max {size.max}"
    if state.set_id:
        ledger.events.add(state.set_id, cluster, trace, actor)
    return Resized(state, size.min, size.max, trace, actor)


async def act_on(engine: Engine, change: Resized) -> str | None:
    """Returns why the workers may not follow at once."""
    before = change.state
    delay = await _see_to_a_cycle(engine, before.cluster)
    # The cycle may have begun a new set, for the workers that the resize calls for.
    set_id = (await to_thread(_state_of, engine, before.cluster, before.name)).set_id
    if set_id and set_id != before.set_id:
        await to_thread(engine.ledger.events.add, set_id, before.cluster, change.trace, change.actor)
    return delay


async def _see_to_a_cycle(engine: Engine, name: str) -> str | None:
    """Waits until a cycle, of whichever process, has taken up the nudge. Returns what is in the way."""
    ledger, status = engine.ledger, engine.cluster(name).status
    if status == "offline":
        return f"{name} is offline, so nothing changes until it is back."
    deadline = ledger.now() + _WAIT_FOR_TURN_S
    while not await run_cycle(engine, name) and (await to_thread(ledger.leases.state, name)).nudged:
        if ledger.now() > deadline:
            return f"Another process is busy with {name}. The next cycle acts on the new size."
        await asyncio.sleep(_LOOK_EVERY_S)
    state = await to_thread(ledger.leases.state, name)
    if state.error:
        return f"{name} is unreachable, so nothing changes until it answers: {state.error}"
    return f"{name} is draining, so the pilot gets no new workers." if state.drained or status != "online" else None
