"""The one function that moves a job forward, given one clean observation."""

from dataclasses import replace

from airflow_hpc.model.evidence import Claim, Evidence, Phase, Status, id_key
from airflow_hpc.model.job import Job, Kind, restart_token
from airflow_hpc.model.rules.deadlines import apply_deadlines, silence
from airflow_hpc.model.rules.decision import Decision, Policy
from airflow_hpc.model.rules.requests import pursue_request
from airflow_hpc.model.rules.submission import settle_submission
from airflow_hpc.model.rules.verdict import LOST, conclude, record_usage, verdict
from airflow_hpc.model.states import STARTED_STATES, Action, Reason, State

LOST_AFTER_POLLS = 3
_NOT_STARTED = (Phase.QUEUED, Phase.HELD)
_HIDES_SUSPENSION = ("pbspro", "torque")


def decide(job: Job, seen: Evidence, policy: Policy) -> Decision:
    decision = Decision(job, policy.clock)
    claim = seen.markers.claim
    if job.token is None:
        apply_deadlines(decision, seen, policy)
        return decision
    if claim and not claim.void:
        seen = _follow_claim(decision, claim, seen)
    if decision.job.state is State.SUBMITTING:
        settle_submission(decision, seen, policy)
        return decision

    if _was_requeued(job, seen):
        _restart(decision, seen, policy)
        return decision
    alive = _take_heartbeat(decision.job, seen, policy)
    if _has_left(decision.job, seen):
        _after_leaving(decision, seen, alive, policy)
    else:
        decision.job.missing_clock, decision.job.missing_polls = None, 0
        _follow_status(decision, seen, policy)
        apply_deadlines(decision, seen, policy)
        if _was_given_up(decision.job, seen):
            decision.stray = seen.status.batch_id if seen.status else None
            decision.back_to_waiting("its claim was given up before it started")
    if decision.ended is None:
        pursue_request(decision, seen, policy)
    return decision


def _follow_claim(decision: Decision, claim: Claim, seen: Evidence) -> Evidence:
    """The claim says which batch job is the attempt."""
    job, status = decision.job, seen.status
    if job.batch_id is None and status:
        job.batch_id = status.batch_id
    if claim.batch_id and id_key(claim.batch_id) != id_key(job.batch_id or ""):
        if status and status.phase is not Phase.ENDED:
            decision.stray = status.batch_id
            decision.note(f"cancelling its duplicate, {status.batch_id}", "stray")
        job.batch_id, job.carrier = claim.batch_id, claim.carrier
        seen = replace(seen, status=None, asked=False)
    elif job.batch_id is None and seen.receipt:
        job.batch_id = seen.receipt.batch_id
    if job.started_at is None:
        job.started_at, job.hosts = claim.at, job.hosts or ([claim.host] if claim.host else None)
        job.life_clock = job.output_clock = decision.clock
    if job.state not in STARTED_STATES:
        job.paused = False
        decision.move(State.RUNNING, f"started on {claim.host or 'a node'} as {job.batch_id or 'a job'}")
    return seen


def _was_given_up(job: Job, seen: Evidence) -> bool:
    """By a cycle that then crashed or lost its lease. It would wait for its turn, only to run nothing."""
    is_void = seen.markers.claim is not None and seen.markers.claim.void
    is_queued = seen.status is not None and seen.status.phase is Phase.QUEUED
    return is_void and is_queued and job.started_at is None and job.request is None


def _was_requeued(job: Job, seen: Evidence) -> bool:
    # The status is read before the markers, so only a start that an earlier poll saw can count.
    back_in_queue = job.started_at is not None and seen.status and seen.status.phase in _NOT_STARTED
    finished_packed = job.kind is Kind.PACKED and seen.markers.exit is not None
    return seen.markers.restarted or bool(back_in_queue and not finished_packed)


def _restart(decision: Decision, seen: Evidence, policy: Policy) -> None:
    record_usage(decision.job, replace(seen, status=None))
    if decision.job.kind is Kind.PACKED:
        conclude(decision, LOST, policy)
        return
    old = decision.job.copy()
    decision.end(State.FAILED, Reason.NODE_FAILURE, "the scheduler requeued it", policy.now)
    decision.next_attempt("waiting for its restart")
    kept = ("carrier", "slot", "batch_id", "queue", "account", "nodes", "cpus", "walltime_limit_s")
    decision.job = decision.job.copy(
        state=State.QUEUED,
        token=restart_token(old.token or ""),
        submitted_at=policy.now,
        **{name: getattr(old, name) for name in kept},
    )
    if old.request is Action.CANCEL and old.request_reason:
        decision.ask(old.request, old.request_reason)


def _take_heartbeat(job: Job, seen: Evidence, policy: Policy) -> bool:
    beat = seen.markers.heartbeat
    # A stopped job may have beaten once more between our last look and the signal.
    if beat is None or beat.count <= job.heartbeat + (job.state is State.SUSPENDED):
        return False
    job.heartbeat, job.heartbeat_at, job.walltime_s = beat.count, policy.now, beat.elapsed_s
    job.life_clock = policy.clock
    if beat.output_bytes != job.output_bytes:
        job.output_bytes, job.output_clock = beat.output_bytes, policy.clock
    return True


def _has_left(job: Job, seen: Evidence) -> bool:
    """Whether the job is no longer in the scheduler's hands, or a packed one in its worker's."""
    if job.kind is Kind.PACKED and seen.markers.exit:
        return True
    if job.kind is Kind.PACKED and job.started_at is None:
        return seen.markers.claim is not None and job.request is not Action.HOLD
    return seen.status.phase is Phase.ENDED if seen.status else seen.asked


def _after_leaving(decision: Decision, seen: Evidence, alive: bool, policy: Policy) -> None:
    job, claim = decision.job, seen.markers.claim
    found = verdict(job, seen)
    if job.kind is Kind.PACKED and claim and claim.void and job.request is None and job.started_at is None:
        decision.back_to_waiting("its claim was given up before it started")
        return
    if found is None and claim and claim.void:
        found = LOST
    if found is None and not _stayed_missing(job, alive, policy) and not (seen.status and claim is None):
        apply_deadlines(decision, seen, policy)
    elif claim is None:
        decision.needs_void = True
    else:
        _take_placement(job, seen.status)
        record_usage(job, seen)
        conclude(decision, found or LOST, policy)
        # A job that one reply leaves out may be back in the queue, and a scheduler that crashes forgets endings.
        decision.bars_restart = not (claim.void or job.kind is Kind.PACKED)


def _stayed_missing(job: Job, alive: bool, policy: Policy) -> bool:
    if alive or job.missing_clock is None:
        job.missing_clock, job.missing_polls = policy.clock, 0
    job.missing_polls += 1
    waited = policy.clock - job.missing_clock
    return job.missing_polls >= LOST_AFTER_POLLS and waited >= policy.cluster.reaper.lost_after


def _follow_status(decision: Decision, seen: Evidence, policy: Policy) -> None:
    job, status = decision.job, seen.status
    if status is None or status.phase is Phase.UNKNOWN:
        if job.state in STARTED_STATES and seen.markers.exit:
            decision.move(State.FINISHING, "its script has ended")
        return
    _take_placement(job, status)
    if status.phase in _NOT_STARTED:
        if job.started_at is None:
            _follow_queue(decision, status)
    elif seen.markers.exit or (status.phase is Phase.FINISHING and job.kind is not Kind.PACKED):
        decision.move(State.FINISHING, "its script has ended")
    elif _is_suspended(decision, seen, policy):
        job.paused = job.paused or job.request is Action.SUSPEND
        decision.move(State.SUSPENDED, "suspended by the user" if job.paused else "suspended by the scheduler")
    elif job.state is State.STALLED:
        if silence(job, policy) is None and job.request is None:
            decision.move(State.RUNNING, "it shows life again", Reason.STALLED)
    elif job.state is not State.RUNNING:
        job.paused, job.life_clock, job.output_clock = False, policy.clock, policy.clock
        decision.move(State.RUNNING, "resumed" if job.started_at else "the scheduler started it")


def _follow_queue(decision: Decision, status: Status) -> None:
    job, held = decision.job, status.phase is Phase.HELD
    job.paused = held and status.held_by_user
    who = "the user" if job.paused else "the system"
    decision.move(State.HELD if held else State.QUEUED, f"held by {who}" if held else "back in the queue")
    if status.comment and status.comment != job.detail and job.request_reason is None:
        job.detail = status.comment
        decision.note(status.comment)


def _is_suspended(decision: Decision, seen: Evidence, policy: Policy) -> bool:
    job, beat = decision.job, seen.markers.heartbeat
    if (seen.status and seen.status.phase is Phase.SUSPENDED) or (beat and beat.paused):
        return True
    if beat is None and job.heartbeat and job.state is State.SUSPENDED:
        # The heartbeat was caught half written, which says nothing about a resume.
        return True
    if policy.cluster.scheduler not in _HIDES_SUSPENSION or job.kind is Kind.PACKED:
        return False
    # PBS shows a stopped job as running. An accepted signal is believed until a heartbeat belies it.
    if job.request in (Action.SUSPEND, Action.RESUME) and job.request_sent:
        return job.request is Action.SUSPEND
    return job.paused and job.state is State.SUSPENDED and job.heartbeat == decision.before.heartbeat


def _take_placement(job: Job, status: Status | None) -> None:
    if status is None:
        return
    job.queue, job.account = status.queue or job.queue, status.account or job.account
    if status.hosts and job.kind is not Kind.PACKED:
        job.hosts, job.nodes, job.cpus = list(status.hosts), len(set(status.hosts)), status.cpus or job.cpus
