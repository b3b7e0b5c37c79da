"""Observing a cluster, and sorting what it says into evidence about each job."""

from collections.abc import Sequence
from dataclasses import replace

from airflow_hpc.engine.scene import Scene
from airflow_hpc.engine.site import Observation, Question, Site, by_directory
from airflow_hpc.model.evidence import Evidence, Markers, Phase, Receipt, Status, id_key
from airflow_hpc.model.job import Job, Kind, batch_name, token_in
from airflow_hpc.model.states import State

_NO_MARKERS = Markers()


def question_about(scene: Scene, jobs: Sequence[Job], list_all: bool) -> Question:
    in_doubt = {(job.set_id, job.carrier) for job in jobs if _is_in_doubt(job)}
    length = scene.site.dialect.name_length
    return Question(
        batch_ids=list(dict.fromkeys(job.batch_id for job in jobs if job.batch_id)),
        names=[batch_name(scene.sets[set_id].experiment, carrier or "", length) for set_id, carrier in in_doubt],
        list_all=list_all,
        tokens=by_directory(((job.set_id, job.token) for job in jobs), scene.directories),
        carriers=by_directory(in_doubt, scene.directories),
    )


def _is_in_doubt(job: Job) -> bool:
    return job.batch_id is None and job.carrier is not None and job.kind is not Kind.PACKED


def evidence_for(site: Site, jobs: Sequence[Job], observation: Observation) -> list[Evidence]:
    """A status counts for a job only if the batch job's name carries the job's token."""
    by_id = {id_key(status.batch_id): status for status in observation.statuses}
    by_token: dict[str | None, list[Status]] = {}
    if any(map(_is_in_doubt, jobs)):
        for status in observation.statuses:
            by_token.setdefault(token_in(status.name), []).append(status)
    evidence = []
    for job in jobs:
        seen = Evidence(observation.markers.get(job.token or "", _NO_MARKERS))
        if job.batch_id:
            found = by_id.get(id_key(job.batch_id))
            seen.status = found if found and job.carrier and job.carrier in found.name else None
        elif _is_in_doubt(job):
            seen.status = next((s for s in by_token.get(job.carrier, ()) if _has_slot(s, job.slot)), None)
            seen.receipt = receipt_for(site, job, observation.receipts.get(job.carrier or ""))
        evidence.append(seen)
    return evidence


def _has_slot(status: Status, slot: int | None) -> bool:
    return slot is None or id_key(status.batch_id).endswith((f"[{slot}]", f"_{slot}"))


def receipt_for(site: Site, job: Job, receipt: Receipt | None) -> Receipt | None:
    """An array's receipt, as it applies to one member."""
    if receipt and receipt.batch_id and job.slot is not None:
        return replace(receipt, batch_id=site.dialect.member_id(receipt.batch_id, job.slot))
    return receipt


def find_strays(scene: Scene, jobs: Sequence[Job], observation: Observation) -> list[tuple[str, Status]]:
    """Live batch jobs that carry one of our tokens and are no job's attempt, each with its set."""
    ours = {(id_key(job.batch_id), job.carrier) for job in jobs if job.batch_id}
    # The claim counts before the ledger has caught up with it, and a copy that runs may be about to take a free one.
    claims = [(job, observation.markers.get(job.token or "", _NO_MARKERS).claim) for job in jobs if job.token]
    ours |= {(id_key(claim.batch_id), claim.carrier) for _, claim in claims if claim and claim.batch_id}
    unclaimed = {job.carrier for job, claim in claims if claim is None}
    undecided = {job.carrier for job in jobs if job.state is State.SUBMITTING or _is_in_doubt(job)}
    suspects = [
        (token, status)
        for status in observation.statuses
        if status.phase is not Phase.ENDED
        and (token := token_in(status.name))
        and (id_key(status.batch_id), token) not in ours
        and token not in undecided
        and not (status.phase is Phase.RUNNING and token in unclaimed)
    ]
    engine = scene.engine
    sets = engine.ledger.jobs.own_carriers(scene.name, engine.settings.installation, [token for token, _ in suspects])
    return [(sets[token], status) for token, status in suspects if token in sets]
