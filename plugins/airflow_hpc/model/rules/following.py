"""Following an attempt, whether the scheduler starts it or a worker does."""

from dataclasses import replace

from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.evidence import Claim, Evidence, Phase, Status
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.deadlines import apply_deadlines, silence
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.effects import CancelStray, Fence
from airflow_hpc.model.rules.endings import LOST, Ending
from airflow_hpc.model.states import STARTED_STATES, Action, Reason, State

LOST_AFTER_POLLS = 3
GIVEN_UP = "its claim was given up before it started"
_NOT_STARTED = (Phase.QUEUED, Phase.HELD)


def follow_claim(decision: Decision, claim: Claim, seen: Evidence, context: RuleContext) -> Evidence:
    """The claim says which batch job is the attempt. Returns the evidence that still applies."""
    attempt, status, key = decision.attempt, seen.status, context.scheduler.id_key
    if attempt.batch_id is None and status:
        attempt.batch_id = status.batch_id
    if claim.batch_id and key(claim.batch_id) != key(attempt.batch_id or ""):
        if status and status.phase is not Phase.ENDED:
            decision.effects.append(CancelStray(status.batch_id))
            decision.note(f"cancelling its duplicate, {status.batch_id}", "stray")
        attempt.batch_id, attempt.allocation = claim.batch_id, claim.allocation
        seen = replace(seen, status=None, asked=False, forgotten=False, of_another_launch=False)
    elif attempt.batch_id is None and seen.receipt:
        attempt.batch_id = seen.receipt.batch_id
    if attempt.started_at is None:
        attempt.started_at, attempt.hosts = claim.at, attempt.hosts or (claim.host.split(",") if claim.host else None)
        attempt.life_clock = attempt.output_clock = decision.clock
    if decision.after.state not in STARTED_STATES:
        decision.after.paused = False
        decision.move(State.RUNNING, f"started on {claim.host or 'a node'} as {attempt.batch_id or 'a job'}")
    return seen


def is_back_in_queue(decision: Decision, seen: Evidence) -> bool:
    # The status is read before the markers, so only a start that an earlier poll saw can count.
    has_started = decision.before.attempt.started_at is not None
    return has_started and seen.status is not None and seen.status.phase in _NOT_STARTED


def has_left_queue(seen: Evidence) -> bool:
    return seen.status.phase is Phase.ENDED if seen.status else seen.asked


def take_heartbeat(decision: Decision, seen: Evidence, context: RuleContext) -> bool:
    """Whether there is a new one."""
    attempt, beat = decision.attempt, seen.markers.heartbeat
    # A stopped job may have beaten once more between our last look and the signal.
    if beat is None or beat.count <= attempt.heartbeat + (decision.after.state is State.SUSPENDED):
        return False
    attempt.heartbeat, attempt.heartbeat_at, attempt.walltime_s = beat.count, context.now, beat.elapsed_s
    attempt.life_clock = context.clock
    if beat.output_bytes != attempt.output_bytes:
        attempt.output_bytes, attempt.output_clock = beat.output_bytes, context.clock
    return True


def take_placement(attempt: Attempt, status: Status | None) -> None:
    if status:
        attempt.queue, attempt.account = status.queue or attempt.queue, status.account or attempt.account
        if status.hosts:
            attempt.hosts, attempt.nodes = list(status.hosts), len(set(status.hosts))
            attempt.cpus = status.cpus or attempt.cpus


def certain_ending(
    decision: Decision, seen: Evidence, found: Ending | None, alive: bool, context: RuleContext
) -> Ending | None:
    """For an attempt that is no longer in anyone's hands. `None` while it may yet turn up, or start."""
    claim = seen.markers.claim
    if found is None and claim and claim.fenced:
        found = LOST
    if found is None and not _stayed_missing(decision.after, alive, context) and not (seen.status and claim is None):
        apply_deadlines(decision, seen, context)
    elif claim is None:
        decision.effects.append(Fence(decision.attempt.token or ""))
    else:
        take_placement(decision.attempt, seen.status)
        return found or LOST
    return None


def _stayed_missing(tracked: Tracked, alive: bool, context: RuleContext) -> bool:
    attempt = tracked.attempt
    if alive or attempt.missing_clock is None:
        attempt.missing_clock, attempt.missing_polls = context.clock, 0
    attempt.missing_polls += 1
    waited = context.clock - attempt.missing_clock
    # Such a scheduler may have nothing more to say of a job that it has killed for us.
    is_expected = context.scheduler.forgets_at_once and tracked.request is Action.CANCEL and tracked.request_sent > 0
    return attempt.missing_polls >= LOST_AFTER_POLLS and (is_expected or waited >= context.cluster.reaper.lost_after)


def follow_live(decision: Decision, seen: Evidence, context: RuleContext, shows_suspension: bool) -> None:
    """For an attempt that the scheduler, or its worker, still has."""
    decision.attempt.missing_clock, decision.attempt.missing_polls = None, 0
    _follow_status(decision, seen, context, shows_suspension)
    apply_deadlines(decision, seen, context)
    claim, status = seen.markers.claim, seen.status
    is_idle = decision.attempt.started_at is None and decision.after.request is None
    if is_idle and claim and claim.fenced and status and status.phase is Phase.QUEUED:
        # A cycle fenced it, and then crashed or lost its lease. It would wait for its turn, only to run nothing.
        decision.effects.append(CancelStray(status.batch_id))
        decision.back_to_waiting(GIVEN_UP)


def _follow_status(decision: Decision, seen: Evidence, context: RuleContext, shows_suspension: bool) -> None:
    after, attempt, status = decision.after, decision.attempt, seen.status
    if status is None or status.phase is Phase.UNKNOWN:
        if after.state in STARTED_STATES and seen.markers.exit:
            decision.move(State.FINISHING, "its script has ended")
        return
    take_placement(attempt, status)
    if status.phase in _NOT_STARTED:
        if attempt.started_at is None:
            _follow_queue(decision, status)
            if seen.throttled and context.clock - after.state_clock > context.cluster.reaper.queued_after / 2:
                after.state_clock = context.clock
    elif after.state is State.STALLED and status.phase is Phase.FINISHING and not (seen.markers.exit or after.request):
        pass  # It has shown no life, so it ends as a stalled job, whether or not a poll falls into this moment.
    elif seen.markers.exit or status.phase is Phase.FINISHING:
        decision.move(State.FINISHING, "its script has ended")
    elif _is_suspended(decision, seen, shows_suspension):
        after.paused = after.paused or after.request is Action.SUSPEND
        decision.move(State.SUSPENDED, "suspended by the user" if after.paused else "suspended by the scheduler")
    elif after.state is State.STALLED:
        if silence(after, context) is None and after.request is None:
            decision.move(State.RUNNING, "it shows life again", Reason.STALLED)
    elif after.state is not State.RUNNING:
        after.paused, attempt.life_clock, attempt.output_clock = False, context.clock, context.clock
        decision.move(State.RUNNING, "resumed" if attempt.started_at else "the scheduler started it")


def _follow_queue(decision: Decision, status: Status) -> None:
    after, held = decision.after, status.phase is Phase.HELD
    after.paused = held and status.held_by_user
    who = "the user" if after.paused else "the system"
    decision.move(State.HELD if held else State.QUEUED, f"held by {who}" if held else "back in the queue")
    if status.comment and status.comment != after.detail and after.request_reason is None:
        after.detail = status.comment
        decision.note(status.comment)
    if status.cannot_start and after.request is not Action.CANCEL:
        after.paused = False
        decision.ask(Action.CANCEL, Reason.NEVER_STARTED)
        decision.note("removing its batch job, which the scheduler has put in an error state")


def _is_suspended(decision: Decision, seen: Evidence, shows_suspension: bool) -> bool:
    after, beat = decision.after, seen.markers.heartbeat
    if (seen.status and seen.status.phase is Phase.SUSPENDED) or (beat and beat.paused):
        return True
    if beat is None and after.attempt.heartbeat and after.state is State.SUSPENDED:
        # The heartbeat was caught half written, which says nothing about a resume.
        return True
    if shows_suspension:
        return False
    # An accepted signal is believed until a heartbeat belies it.
    if after.request in (Action.SUSPEND, Action.RESUME) and after.request_sent:
        return after.request is Action.SUSPEND
    is_still = after.attempt.heartbeat == decision.before.attempt.heartbeat
    return after.paused and after.state is State.SUSPENDED and is_still
