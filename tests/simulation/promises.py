"""What must hold in every history. The ledger is compared with what the cluster knows to have happened."""

from collections import Counter

from sqlalchemy import select

from airflow_hpc.ledger import tables
from airflow_hpc.model.evidence import Phase
from airflow_hpc.model.job import Kind
from airflow_hpc.model.states import LIVE_STATES, Reason, State


def all_jobs(world):
    return [job for set_id in world.runs for job in world.ledger.jobs.of_set(set_id)]


def stories(world, jobs=None):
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
        if not job.unaccounted and not ((claim := cluster.folders[job.token].claim) and claim.void)
    ]
    assert len(counted) <= limits.max_active, "max_active was exceeded"
    # We have no say in a job that the scheduler puts back into the queue.
    if not world.struck["requeue"]:
        assert sum(job.phase in (Phase.QUEUED, Phase.HELD) for job in counted) <= limits.max_queued, "max_queued"


def check_removal(world, directory, set_id):
    jobs = world.ledger.jobs.of_set(set_id)
    assert world.ledger.sets.get(set_id).collected_at, "deleted uncollected"
    assert all(job.state.is_final and job.token in world.copied for job in jobs), "deleted uncollected"
    at_work = [job for job in world.cluster.live if job.directory == directory and job.own and not job.unaccounted]
    assert not at_work, f"deleted under a running job: {stories(world, jobs)}"


def check_at_the_end(world):
    cluster = world.cluster
    with world.ledger.database.reading() as connection:
        attempts = connection.execute(select(tables.attempts)).all()
    accounted = Counter(attempt.token for attempt in attempts)
    for token in cluster.started:
        job = world.ledger.jobs.with_ids([world.job_of[token[:10]]])
        assert accounted[token] == 1, f"a payload started outside any attempt: {token} {stories(world, job)}"
    for job in all_jobs(world):
        own = sorted((attempt for attempt in attempts if attempt.job_id == job.id), key=lambda a: a.attempt)
        story = stories(world, [job])
        assert job.state.is_final, f"a job was left live: {story}"
        assert [attempt.attempt for attempt in own] == list(range(1, job.attempt + 1)), f"misaccounted: {story}"
        assert (own[-1].state, own[-1].token) == (job.state, job.token), f"misaccounted: {story}"
        assert job.reason is not Reason.INVALID_RESULT, f"its output was lost: {story}"
        assert job.state is not State.SUCCEEDED or job.token in cluster.exited_well, f"false success: {story}"
        assert State.SUCCEEDED not in [attempt.state for attempt in own[:-1]], f"ran again after success: {story}"
        if job.reason is Reason.ORPHANED:
            assert world.runs[job.set_id] != "running", f"orphaned while its run lived: {story}"
        if job.token in cluster.exited_well and job.reason is Reason.LOST and job.kind is not Kind.PACKED:
            assert world.struck["omitted line"], f"a success was lost: {story}"
        assert job.retries < 3, f"too many attempts: {story}"
        assert job.reschedules <= world.cluster_settings.reaper.max_reschedules, f"too many attempts: {story}"
