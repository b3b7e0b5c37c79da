"""What must hold in every history. The ledger is compared with what the cluster knows to have happened."""

from collections import Counter

from sqlalchemy import select

from airflow_hpc.ledger import tables
from airflow_hpc.model.evidence import Phase
from airflow_hpc.model.job import Job
from airflow_hpc.model.states import LIVE_STATES, Reason, State


def all_jobs(world):
    with world.ledger.database.reading() as connection:
        set_ids = connection.scalars(select(tables.job_sets.c.id).order_by(tables.job_sets.c.created_at)).all()
    return [job for set_id in set_ids for job in world.ledger.tracked.of_set(set_id)]


def timelines(world, jobs=None):
    return "".join(
        f"\n{event.at % 10_000:.0f} {job.id} {job.kind} {event.to_state}: {event.why}"
        for job in jobs or [job for job in all_jobs(world) if job.state in LIVE_STATES]
        for event in world.ledger.events.of_job(job)
    )


def check_limits(world):
    """A batch job whose claim we took runs nothing, and what a fault has hidden cannot be counted."""
    cluster, limits = world.cluster, world.cluster_settings.limits
    counted = [
        job
        for job in cluster.live
        if not job.unaccounted and not ((claim := cluster.folders[job.token].claim) and claim.fenced)
    ]
    assert len(counted) <= limits.max_active, "max_active was exceeded"
    # We have no say in a job that the scheduler puts back into the queue.
    if not world.struck["requeue"]:
        assert sum(job.phase in (Phase.QUEUED, Phase.HELD) for job in counted) <= limits.max_queued, "max_queued"


def check_segments(world):
    """One that a fault has hidden from us is the wrapper's to stop."""
    payloads = [payload for job in world.cluster.live if not job.unaccounted for payload in job.payloads]
    tokens = [payload.token[:10] for payload in payloads if payload.token[:10] in world.cluster.of_checkpoints]
    jobs = Counter(world.job_of[token] for token in tokens)
    assert all(count == 1 for count in jobs.values()), f"two segments at once: {timelines(world)}"


def check_removal(world, directory, set_id):
    jobs = world.ledger.tracked.of_set(set_id)
    assert world.ledger.sets.get(set_id).collected_at, "deleted uncollected"
    assert all(job.state.is_final and (job.token in world.copied or not isinstance(job, Job)) for job in jobs), (
        "deleted uncollected"
    )
    job_set, run_id = world.ledger.sets.get(set_id), world.run_of(set_id)
    if any(isinstance(job, Job) and job.has_a_checkpoint for job in jobs):
        world.struck["kept checkpoint"] += 1
        kept_for = world.now() - max(job.attempt.ended_at for job in jobs)
        assert kept_for >= world.cluster_settings.keep.checkpoints, "a checkpoint was not kept"
    if job_set.step and job_set.step.readers and world.runs[run_id] == "running" and run_id not in world.seemed_gone:
        readers = [one.id for one in world.ledger.sets.of_run(run_id) if one.id != set_id]
        assert world.ledger.tracked.ended_sets(readers), "deleted before its reader had ended"
    live = [job for job in world.cluster.live if not job.unaccounted]
    at_work = [payload for job in live for payload in job.payloads if payload.directory == directory]
    assert not at_work, f"deleted under a running job: {timelines(world, jobs)}"


def check_at_the_end(world):
    cluster = world.cluster
    with world.ledger.database.reading() as connection:
        attempts = [
            row for table in (tables.attempts, tables.worker_attempts) for row in connection.execute(select(table))
        ]
    accounted = Counter(attempt.token for attempt in attempts)
    for token in cluster.started:
        job = world.ledger.tracked.with_ids([world.job_of[token[:10]]])
        assert accounted[token] == 1, f"a payload started outside any attempt: {token} {timelines(world, job)}"
    for job in all_jobs(world):
        own = sorted((attempt for attempt in attempts if attempt.tracked_id == job.id), key=lambda a: a.number)
        timeline = timelines(world, [job])
        assert job.state.is_final, f"a job was left live: {timeline}"
        assert [attempt.number for attempt in own] == list(range(1, job.attempt.number + 1)), (
            f"misaccounted: {timeline}"
        )
        assert (own[-1].state, own[-1].token) == (job.state, job.token), f"misaccounted: {timeline}"
        assert job.reason is not Reason.INVALID_RESULT, f"its output was lost: {timeline}"
        assert job.state is not State.SUCCEEDED or job.token in cluster.exited_well, f"false success: {timeline}"
        assert State.SUCCEEDED not in [attempt.state for attempt in own[:-1]], f"ran again after success: {timeline}"
        if job.reason is Reason.ORPHANED:
            assert world.runs[world.run_of(job.set_id)] != "running", f"orphaned while its run lived: {timeline}"
        if job.token in cluster.exited_well and job.reason is Reason.LOST and not job.runs_in_a_worker:
            assert world.struck["omitted line"], f"a success was lost: {timeline}"
        if isinstance(job, Job):
            segments = sum(attempt.reason == Reason.CHECKPOINT for attempt in own)
            assert segments == (job.segment or 0), f"misaccounted: {timeline}"
            # The wrapper runs nothing in a requeue past the last.
            assert segments < 3 or world.struck["requeue"] or world.struck["forgotten end"], (
                f"too many segments: {timeline}"
            )
            assert job.retries < 3, f"too many attempts: {timeline}"
            assert job.reschedules <= world.cluster_settings.reaper.max_reschedules, f"too many attempts: {timeline}"
