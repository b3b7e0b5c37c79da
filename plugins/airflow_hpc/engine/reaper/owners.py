"""Whether whoever submitted a set is still there."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import psutil

from airflow_hpc.model.errors import reason_of
from airflow_hpc.model.job_set import JobSet, Owner, Placement
from airflow_hpc.model.rules.ownership import OwnerState, is_orphaned

OWNER_PROCESS_VARIABLE = "_AIRFLOW_HPC_OWNER_PROCESS"
"""Set while `airflow-hpc run` runs a DAG, which no scheduler knows of."""

ENDED_TASK_STATES = ("failed", "success", "skipped", "upstream_failed", "removed")


class RunKey(NamedTuple):
    """A run, or one of its tasks."""

    dag_id: str
    run_id: str
    task_id: str | None = None
    map_index: int = -1


RunStates = Callable[[Sequence[RunKey]], Mapping[RunKey, str | None]]
"""Airflow's state of each: `None` for what was deleted or cleared, and left out if Airflow gave no answer."""

_BY_RUN_STATE = {None: OwnerState.GONE, "failed": OwnerState.GONE, "success": OwnerState.SUCCEEDED}

log = logging.getLogger(__name__)


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}:{_started(os.getpid())}"


def _started(pid: int) -> int:
    """Since boot, so that setting the clock does not make a process look like another."""
    return round(psutil.Process(pid).create_time() - psutil.boot_time())


def _process_state(process: str) -> OwnerState:
    try:
        host, pid, started = process.rsplit(":", 2)
        if host != socket.gethostname():
            return OwnerState.UNKNOWN
        alive = abs(_started(int(pid)) - int(started)) <= 2 and psutil.Process(int(pid)).status() != "zombie"
    except psutil.NoSuchProcess:
        return OwnerState.GONE
    except (psutil.AccessDenied, ValueError):
        return OwnerState.UNKNOWN
    return OwnerState.ACTIVE if alive else OwnerState.GONE


def _task_of(owner: Owner) -> RunKey:
    return RunKey(owner.dag_id, owner.run_id, owner.task_id, owner.map_index)


def owner_states(owners: Sequence[Owner], run_states: RunStates) -> dict[Owner, OwnerState]:
    runs = list({RunKey(owner.dag_id, owner.run_id) for owner in owners if not owner.process})
    runs += {_task_of(owner) for owner in owners if owner.waits and not owner.process}
    try:
        answers = run_states(runs) if runs else {}
    except Exception as error:  # The rest of the pass needs no answer.
        log.warning("Airflow gave no answer about its runs, so no job is judged an orphan: %s", reason_of(error))
        answers = {}

    def state(owner: Owner) -> OwnerState:
        if owner.process:
            return _process_state(owner.process)
        if owner.waits and answers.get(_task_of(owner), "unknown") in (*ENDED_TASK_STATES, None):
            return OwnerState.GONE
        if (run := RunKey(owner.dag_id, owner.run_id)) not in answers:
            return OwnerState.UNKNOWN
        return _BY_RUN_STATE.get(answers[run], OwnerState.ACTIVE)

    return {owner: state(owner) for owner in owners}


class Survey:
    """Our sets and their owners, as the clusters of one pass share them."""

    def __init__(self, run_states: RunStates, sets: Mapping[str, JobSet]) -> None:
        self._run_states, self._sets, self._asking = run_states, sets, asyncio.Lock()
        self.owners = dict.fromkeys(sets, OwnerState.UNKNOWN)
        self.collecting: set[str] = set()
        """So that a set on several clusters is collected once."""

    async def take(self, set_ids: Sequence[str] | None = None) -> None:
        sets = [self._sets[set_id] for set_id in (self._sets if set_ids is None else set_ids)]
        # A step's directory is kept for its readers while its run lasts.
        sets = [
            one for one in sets if not one.is_of_a_pilot and (not one.collected_at or (one.step and one.step.readers))
        ]
        async with self._asking:
            states = await asyncio.to_thread(owner_states, [job_set.owner for job_set in sets], self._run_states)
        self.owners |= {job_set.id: states[job_set.owner] for job_set in sets}

    def orphans(self, placements: Sequence[Placement]) -> list[str]:
        return [p.set_id for p in placements if is_orphaned(self._sets[p.set_id], self.owners[p.set_id])]
