"""When a pool stops replacing its workers: a run's own for good, a pilot for a while."""

from collections.abc import Sequence
from dataclasses import replace

from airflow_hpc.model.job import Worker
from airflow_hpc.model.pilot import PilotState
from airflow_hpc.model.rules.endings import Ending
from airflow_hpc.model.states import Reason, State

_FAILURES_BEFORE_PAUSE = 3
_LONGEST_PAUSE_S = 3600
_PROVEN_AFTER_S = 300


def _has_failed(worker: Worker) -> bool:
    """To use up its walltime is no fault in a worker."""
    return worker.state is State.FAILED and worker.reason is not Reason.WALLTIME


def last_failure(workers: Sequence[Worker], most_failures: int) -> Ending | None:
    """For the unclaimed jobs of a run whose own workers will not work. `workers` are oldest first."""
    failed = list(filter(_has_failed, workers))
    if not failed or (failed[-1].reason is not Reason.REJECTED and len(failed) < most_failures):
        return None
    reason = Reason.REJECTED if failed[-1].reason is Reason.REJECTED else Reason.NEVER_STARTED
    return Ending(State.FAILED, reason, f"its worker failed: {failed[-1].detail}")


def _failures_in_a_row(workers: Sequence[Worker]) -> list[Worker]:
    """The newest first. One that has yet to show whether it works neither counts nor breaks the row."""
    row = []
    for worker in reversed(workers):
        if _has_failed(worker) and (worker.attempt.walltime_s or 0) < _PROVEN_AFTER_S:
            row.append(worker)
        elif worker.attempt.heartbeat or worker.state in (State.SUCCEEDED, State.FAILED):
            break
    return row


def pause(state: PilotState, workers: Sequence[Worker], poll_interval: float, now: float) -> PilotState:
    """The pilot's state, with a pause that doubles at each further failure."""
    row = _failures_in_a_row(workers)
    if not row or (len(row) < _FAILURES_BEFORE_PAUSE and row[0].reason is not Reason.REJECTED):
        return replace(state, failing_since=None, failed_worker=None, paused_until=None, pause_reason=None)
    if state.failed_worker == row[0].id:
        return state
    return replace(
        state,
        failing_since=state.failing_since or now,
        failed_worker=row[0].id,
        paused_until=now + min(poll_interval * 2 ** min(len(row), 20), _LONGEST_PAUSE_S),
        pause_reason=f"{len(row)} worker(s) in a row failed. The last was {row[0].id}: {row[0].detail}",
    )
