"""Submitting the waiting jobs that the limits admit. The intent is in the ledger before any command runs."""

from asyncio import to_thread
from collections.abc import Sequence

from airflow_hpc.engine.advance import advance
from airflow_hpc.engine.batches import Batch
from airflow_hpc.engine.observe import receipt_for
from airflow_hpc.engine.scene import Scene
from airflow_hpc.ledger.leases import Lease
from airflow_hpc.model.evidence import Answer, Evidence, Markers, Receipt
from airflow_hpc.model.job import Job, Kind, Placement, new_token
from airflow_hpc.model.rules.admission import Line, Slots, admit
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.states import State

_OFFERS_PER_ROUND_TRIP = 2500
_LEAST_PAUSE_WHEN_BLOCKED_S = 2


async def offer_packed_jobs(scene: Scene, lease: Lease) -> None:
    """They take no slot in the scheduler, so no limit applies to them."""
    ledger = scene.engine.ledger
    for placement in _staged(scene):
        while scene.sets[placement.set_id].handling.submit_as == "packed" and (
            waiting := await to_thread(ledger.jobs.waiting, placement.set_id, Kind.PACKED, _OFFERS_PER_ROUND_TRIP)
        ):
            decisions = await to_thread(lambda: [_reserve(scene, lease, job) for job in waiting])
            jobs = [d.job for d in await to_thread(ledger.jobs.apply, decisions, scene.engine.actor, lease)]
            if jobs:
                await scene.site.offer(placement.directory or "", jobs)
            offered = Evidence(Markers(), asked=False, receipt=Receipt(Answer.ACCEPTED))
            await advance(scene, lease, jobs, [offered] * len(jobs))


async def submit_admitted(scene: Scene, lease: Lease) -> None:
    """A set that the scheduler has turned away tries with one job, and only then with the rest."""
    while batches := await to_thread(_reserve_batches, scene, lease):
        was_probe = any(scene.placements[batch.job_set.id].blocked_until for batch in batches)
        receipts = await scene.site.submit(batches)
        await _settle(scene, lease, batches, receipts)
        await to_thread(_note_blocks, scene, batches, receipts)
        if not was_probe or scene.site.cluster.limits.submit_interval:
            return


def _staged(scene: Scene) -> list[Placement]:
    return [placement for placement in scene.placements.values() if placement.staged]


def _reserve_batches(scene: Scene, lease: Lease) -> list[Batch]:
    ledger, limits = scene.engine.ledger, scene.site.cluster.limits
    in_line = ledger.jobs.sets_in_line([placement.set_id for placement in _staged(scene)])
    if not in_line:
        return []
    taken = [
        (
            set_id,
            place.variants[variant].queue if (place := scene.placements.get(set_id)) else None,
            state,
            count,
        )
        for set_id, variant, state, count in ledger.jobs.slots_taken(scene.name)
    ]
    slots = Slots(limits, taken, lease.pace, ledger.now())
    if slots.room() <= 0 or slots.commands() <= 0:
        return []
    lines = [_line(scene, placement, slots) for placement in _staged(scene) if placement.set_id in in_line]
    dialect = scene.site.dialect
    groups = admit(lines, slots, (limits.max_array_size or dialect.max_array_size) if dialect.index_expression else 1)
    decisions = [_reserve_group(scene, lease, group) for group in groups]
    recorded = set(ledger.jobs.apply([d for group in decisions for d in group], scene.engine.actor, lease))
    batches = []
    for group in decisions:
        jobs, placement = [d.job for d in group], scene.placements[group[0].job.set_id]
        if recorded.issuperset(group):
            job_set, variant = scene.sets[placement.set_id], placement.variants[jobs[0].variant]
            batches.append(Batch(job_set, placement.directory or "", variant, jobs[0].carrier or "", jobs))
        else:
            _put_back(scene, lease, [d.job for d in group if d in recorded])
    return batches


def _line(scene: Scene, placement: Placement, slots: Slots) -> Line:
    job_set, ledger = scene.sets[placement.set_id], scene.engine.ledger
    way = job_set.handling.submit_as
    room = slots.room() if way == "array" else min(slots.room(), slots.commands())
    if placement.blocked_until:
        room = int(ledger.now() >= placement.blocked_until)
    full = {queue for queue in slots.limits.queues if min(slots.room(queue), slots.commands(queue)) <= 0}
    shut_out = [number for number, variant in enumerate(placement.variants) if variant.queue in full]
    kind = Kind.WORKER if way == "packed" else Kind.BATCH
    return Line(job_set, placement.variants, ledger.jobs.waiting(job_set.id, kind, room, shut_out) if room else [])


def _reserve_group(scene: Scene, lease: Lease, group: Sequence[Job]) -> list[Decision]:
    decisions = [_reserve(scene, lease, job) for job in group]
    is_array = len(group) > 1
    carrier = new_token() if is_array else decisions[0].job.token
    for slot, decision in enumerate(decisions):
        decision.job.carrier, decision.job.slot = carrier, slot if is_array else None
    return decisions


def _reserve(scene: Scene, lease: Lease, waiting: Job) -> Decision:
    decision = Decision(waiting, lease.state.clock)
    job, variant = decision.job, scene.placements[waiting.set_id].variants[waiting.variant]
    job.cluster, job.token, job.submitted_at = scene.name, new_token(), scene.engine.ledger.now()
    job.queue, job.account, job.nodes, job.cpus = variant.queue, variant.account, variant.nodes, variant.cpus
    job.walltime_limit_s = variant.walltime_s
    decision.move(State.SUBMITTING, f"submitting to {scene.name}")
    return decision


def _put_back(scene: Scene, lease: Lease, jobs: Sequence[Job]) -> None:
    """For jobs whose token no command has seen."""
    decisions = [Decision(job, lease.state.clock) for job in jobs]
    for decision in decisions:
        decision.back_to_waiting("its turn did not come")
    scene.engine.ledger.jobs.apply(decisions, scene.engine.actor, lease)


async def _settle(scene: Scene, lease: Lease, batches: Sequence[Batch], receipts: dict[str, Receipt]) -> None:
    tried = [job for batch in batches if batch.carrier in receipts for job in batch.jobs]
    evidence = [
        Evidence(Markers(), asked=False, receipt=receipt_for(scene.site, job, receipts[job.carrier or ""]))
        for job in tried
    ]
    await advance(scene, lease, tried, evidence)
    await to_thread(_put_back, scene, lease, [j for b in batches if b.carrier not in receipts for j in b.jobs])


def _note_blocks(scene: Scene, batches: Sequence[Batch], receipts: dict[str, Receipt]) -> None:
    ledger = scene.engine.ledger
    went_through = (Answer.ACCEPTED, Answer.REJECTED, Answer.DOUBTFUL)
    blocked = {
        b.job_set.id for b in batches if b.carrier not in receipts or receipts[b.carrier].answer not in went_through
    }
    until = ledger.now() + max(scene.site.cluster.poll_interval, _LEAST_PAUSE_WHEN_BLOCKED_S)
    for set_id in {batch.job_set.id for batch in batches}:
        placement = scene.placements[set_id]
        if set_id in blocked or placement.blocked_until:
            placement.blocked_until = until if set_id in blocked else None
            ledger.sets.update_placement(placement, "blocked_until")
