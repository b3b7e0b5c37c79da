"""Following a packed job. The scheduler's word is about its worker, so its own markers count for more."""

from dataclasses import replace

from airflow_hpc.model.evidence import Evidence, Interruption, Phase
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules import following
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.effects import Fence
from airflow_hpc.model.rules.endings import LOST, Ending, by_marker, conclude, ending_of
from airflow_hpc.model.rules.usage import take_wrappers_figures
from airflow_hpc.model.states import Action, State


def waits_its_turn(tracked: Tracked) -> bool:
    """Until a marker of it appears, no rule has anything to say about it."""
    return tracked.state is State.QUEUED and tracked.request is None and tracked.runs_in_a_worker


def follow(decision: Decision, seen: Evidence, context: RuleContext) -> None:
    if status := seen.status:
        # It has only a share of the worker's hosts, and does not finish with it.
        phase = Phase.RUNNING if status.phase is Phase.FINISHING else status.phase
        seen = replace(seen, status=replace(status, hosts=(), phase=phase))
    markers, after = seen.markers, decision.after
    if markers.restarted or (following.is_back_in_queue(decision, seen) and not markers.exit):
        _end(decision, seen, LOST, context)
        return
    alive = following.take_heartbeat(decision, seen, context)
    if not _has_left(after, seen):
        following.follow_live(decision, seen, context, shows_suspension=True)
        if after.request is Action.HOLD and after.state is State.QUEUED:
            _take_back(decision, seen)
    elif markers.claim and markers.claim.fenced and after.request is None and after.attempt.started_at is None:
        decision.back_to_waiting(following.GIVEN_UP)
    else:
        found = by_marker(markers.exit) if markers.exit else ending_of(after, seen)
        if ending := following.certain_ending(decision, seen, found, alive, context):
            _end(decision, seen, ending, context)


def _has_left(job: Tracked, seen: Evidence) -> bool:
    """Whether it is no longer in a worker's hands, nor waiting for one."""
    if seen.markers.exit:
        return True
    if job.attempt.started_at is None:
        return seen.markers.claim is not None and job.request is not Action.HOLD
    return following.has_left_queue(seen)


def _take_back(decision: Decision, seen: Evidence) -> None:
    """No scheduler can hold it, so it leaves the workers' queue."""
    if seen.markers.claim is None:
        decision.effects.append(Fence(decision.attempt.token or ""))
    else:
        decision.back_to_waiting("taken back from the workers")
        decision.after.state, decision.after.paused = State.HELD, True


def _end(decision: Decision, seen: Evidence, ending: Ending, context: RuleContext) -> None:
    attempt, marker = decision.attempt, seen.markers.exit
    take_wrappers_figures(attempt, seen.markers)
    if marker and marker.interruption is Interruption.SIGNAL:
        attempt.exit_code = None  # The signal was meant for its worker.
    conclude(decision, ending, context, worker_died=attempt.exit_code is None and bool(attempt.started_at))
