"""Observing a cluster, and sorting what it says into evidence about each job and worker."""

from collections.abc import Sequence
from dataclasses import replace

from airflow_hpc.backends.base import Observation, Question, by_directory
from airflow_hpc.engine.cycle.context import CycleContext
from airflow_hpc.model.attempt import Attempt
from airflow_hpc.model.evidence import Evidence, History, Markers, Phase, Receipt, Status
from airflow_hpc.model.identity import carries, token_of
from airflow_hpc.model.job import Job, Tracked
from airflow_hpc.model.states import STARTED_STATES, State
from airflow_hpc.model.tokens import TOKEN_LENGTH, batch_name, token_in
from airflow_hpc.schedulers.dialect import Dialect

_NO_MARKERS = Markers()
_CLOCKS_DIFFER_S = 3600


def question_about(cycle: CycleContext, jobs: Sequence[Tracked], list_all: bool) -> Question:
    in_doubt = {(job.set_id, job.attempt.allocation): job for job in jobs if job.is_in_doubt}
    return Question(
        batch_ids=list(dict.fromkeys(job.attempt.batch_id for job in jobs if job.attempt.batch_id)),
        names=list(dict.fromkeys(_name_of(cycle, job) for job in in_doubt.values())),
        list_all=list_all,
        queues={variant.queue for place in cycle.placements.values() for variant in place.variants},
        tokens=by_directory(((job.set_id, job.attempt.token) for job in jobs), cycle.directories),
        allocations=by_directory(in_doubt, cycle.directories),
    )


def _name_of(cycle: CycleContext, job: Tracked) -> str:
    own, experiment = cycle.placements[job.set_id].variants[job.variant].name, cycle.sets[job.set_id].experiment
    return own or batch_name(experiment, job.attempt.allocation or "", cycle.backend.dialect.name_length)


def evidence_for(dialect: Dialect, jobs: Sequence[Tracked], observation: Observation) -> list[Evidence]:
    """A status counts for an attempt only if the batch job carries the token of its allocation."""
    by_id = {dialect.id_key(status.batch_id): status for status in observation.statuses}
    by_member: dict[tuple[str | None, int | None], Status] = {}
    for status in observation.statuses if any(job.is_in_doubt for job in jobs) else ():
        by_member.setdefault((token_of(status) or token_in(status.name), dialect.member_index(status.batch_id)), status)
    busy = {j.attempt.allocation for j in jobs if j.attempt.array_index is not None and j.state in STARTED_STATES}
    evidence = []
    for job in jobs:
        attempt = job.attempt
        seen = Evidence(observation.markers.get(attempt.token or "", _NO_MARKERS))
        if attempt.batch_id:
            found = by_id.get(dialect.id_key(attempt.batch_id))
            seen.status = found if found and _is_about(found, attempt, seen.markers, dialect) else None
            seen.history = observation.histories.get(attempt.batch_id, History.SETTLED)
            seen.throttled = attempt.allocation in busy and _is_of_a_scripts_array(job, dialect)
        elif job.is_in_doubt:
            seen.status = by_member.get((attempt.allocation, attempt.array_index))
            seen.receipt = receipt_for(dialect, attempt, observation.receipts.get(attempt.allocation or ""))
        evidence.append(seen)
    dialect.interpret([job.attempt for job in jobs], evidence)
    return evidence


def _is_about(status: Status, attempt: Attempt, markers: Markers, dialect: Dialect) -> bool:
    if not dialect.forgets_at_once or status.phase is not Phase.ENDED or status.folders:
        return attempt.allocation is not None and carries(status, attempt.allocation)
    if status.ended_at is None:
        # As after a node's crash. It cannot be told from an earlier start's, so it overturns nothing.
        return markers.exit is None and len(attempt.token or "") == TOKEN_LENGTH
    # A claim has the node's time, as a record does. It also tells this start from one before a requeue.
    started_at = markers.claim and markers.claim.at
    return status.ended_at >= (started_at - 2 if started_at else (attempt.submitted_at or 0) - _CLOCKS_DIFFER_S)


def _is_of_a_scripts_array(job: Tracked, dialect: Dialect) -> bool:
    return isinstance(job, Job) and dialect.index_variable in job.params


def receipt_for(dialect: Dialect, attempt: Attempt, receipt: Receipt | None) -> Receipt | None:
    """An array's receipt, as it applies to one member."""
    if receipt and receipt.batch_id and attempt.array_index is not None:
        return replace(receipt, batch_id=dialect.member_id(receipt.batch_id, attempt.array_index))
    return receipt


def find_strays(cycle: CycleContext, jobs: Sequence[Tracked], observation: Observation) -> list[tuple[str, Status]]:
    """Live batch jobs that carry one of our tokens and are no job's attempt, each with its set."""
    key, attempts = cycle.backend.dialect.id_key, [job.attempt for job in jobs if job.attempt.token]
    ours = {(key(attempt.batch_id), attempt.allocation) for attempt in attempts if attempt.batch_id}
    # The claim counts before the ledger has caught up with it, and a copy that runs may be about to take a free one.
    claims = [(attempt, observation.markers.get(attempt.token or "", _NO_MARKERS).claim) for attempt in attempts]
    ours |= {(key(claim.batch_id), claim.allocation) for _, claim in claims if claim and claim.batch_id}
    unclaimed = {attempt.allocation for attempt, claim in claims if claim is None}
    undecided = {job.attempt.allocation for job in jobs if job.state is State.SUBMITTING or job.is_in_doubt}
    suspects = [
        (token, status)
        for status in observation.statuses
        if status.phase is not Phase.ENDED
        and (token := token_of(status))
        and (key(status.batch_id), token) not in ours
        and token not in undecided
        and not (status.phase is Phase.RUNNING and token in unclaimed)
    ]
    installation = cycle.engine.settings.installation
    sets = cycle.ledger.allocations.sets_of(cycle.name, installation, [token for token, _ in suspects])
    return cycle.aside.sure_strays([(sets[token], status) for token, status in suspects if token in sets])
