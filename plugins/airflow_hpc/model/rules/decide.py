"""The one function that says what becomes of a job or a worker, given one clean observation."""

from airflow_hpc.model.evidence import Evidence, Phase
from airflow_hpc.model.job import Tracked
from airflow_hpc.model.rules import allocated, packed
from airflow_hpc.model.rules.context import RuleContext
from airflow_hpc.model.rules.deadlines import apply_deadlines
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.rules.following import follow_claim
from airflow_hpc.model.rules.requests import pursue_request
from airflow_hpc.model.rules.submission import settle_submission
from airflow_hpc.model.states import State

_WAITS_AS = {State.QUEUED: Phase.QUEUED, State.HELD: Phase.HELD}


def waits_as_before(tracked: Tracked, seen: Evidence, context: RuleContext) -> bool:
    """If so, `decide` would do nothing. That is most of the jobs in a long queue, and this is much quicker."""
    attempt, status = tracked.attempt, seen.status
    return (
        status is not None
        and status.phase is _WAITS_AS.get(tracked.state)
        and attempt.started_at is None
        and attempt.missing_clock is None
        and not (seen.markers.claim or tracked.request or status.hosts or status.cannot_start or seen.forgotten)
        and tracked.paused == (status.held_by_user and status.phase is Phase.HELD)
        and (status.comment or tracked.detail) == tracked.detail
        and (status.queue or attempt.queue, status.account or attempt.account) == (attempt.queue, attempt.account)
        and context.clock - tracked.state_clock <= context.cluster.reaper.queued_after / 2
    )


def decide(tracked: Tracked, seen: Evidence, context: RuleContext) -> Decision:
    decision, claim = Decision(tracked, context.clock), seen.markers.claim
    if tracked.attempt.token is None:
        apply_deadlines(decision, seen, context)
        return decision
    if claim and not claim.fenced:
        seen = follow_claim(decision, claim, seen, context)
    if decision.after.state is State.SUBMITTING:
        settle_submission(decision, seen, context)
        return decision
    follow = packed.follow if tracked.runs_in_a_worker else allocated.follow
    follow(decision, seen, context)
    if decision.ended is None:
        pursue_request(decision, seen, context)
    return decision
