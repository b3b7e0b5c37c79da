"""The ledger, on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from airflow_hpc.ledger.database import HEAD, LedgerError
from airflow_hpc.ledger.leases import LEASE_S, LeaseLostError
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.ledger.tables import metadata
from airflow_hpc.model.job import Job
from airflow_hpc.model.job_set import JobSet, Owner, Placement, Variant
from airflow_hpc.model.rules.decision import Decision
from airflow_hpc.model.run_policy import RunPolicy
from airflow_hpc.model.states import State
from tests.support.waiting import free_port

OWNER = Owner("here", "dag", "run", "submit")


class Clock:
    time = 1000.0

    def __call__(self):
        return self.time


@pytest.fixture
def ledger(url):
    ledger = Ledger(url, Clock())
    yield ledger
    ledger.database.close()


def record(ledger, set_id="a"):
    job_set = JobSet(set_id, "test", OWNER, RunPolicy(outputs=["*.csv"], no_output_for="1m"), 1, 1000, {"commit": "é"})
    job = Job(f"{set_id}-0", set_id, 0, "c", params={"N": 10**15, "WORD": "it's é"})
    return ledger.sets.record(job_set, [job], [Placement(set_id, "c", [Variant(["#PBS -V"])])], None), job


def moved(job, state):
    decision = Decision(job, 0)
    decision.move(state, "because")
    return decision


def test_the_migrations_give_the_tables_that_the_code_uses(ledger):
    with ledger.database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "hpc_schema_version"})
        assert (compare_metadata(context, metadata), context.get_current_revision()) == ([], HEAD)


def test_a_ledger_from_a_later_release_is_refused(ledger, url):
    with ledger.database.writing() as connection:
        connection.execute(text("UPDATE hpc_schema_version SET version_num = '9999'"))
    with pytest.raises(LedgerError, match="later release"):
        Ledger(url)


def test_records_come_back_as_they_went_in(ledger):
    job_set, job = record(ledger)
    assert (ledger.sets.get("a"), ledger.jobs.of_set("a")) == (job_set, [job])


def test_two_tries_of_a_task_record_one_set(ledger):
    assert [record(ledger, set_id)[0].id for set_id in "ab"] == ["a", "a"]
    assert ledger.jobs.of_set("b") == []
    assert ledger.sets.current(replace(OWNER, map_index=0)) is None


def test_of_many_decisions_from_one_state_only_one_is_recorded(ledger):
    _, job = record(ledger)
    with ThreadPoolExecutor(6) as threads:
        recorded = list(threads.map(lambda _: ledger.record([moved(job, State.HELD)], "me"), range(6)))
    assert sum(map(len, recorded)) == 1
    assert [(e.from_state, e.to_state, e.why, e.actor) for e in ledger.events.of_job(job)] == [
        ("waiting", "held", "because", "me")
    ]


def test_one_of_many_gets_the_lease_and_nobody_polls_before_the_interval(ledger):
    with ThreadPoolExecutor(6) as threads:
        [lease] = filter(None, threads.map(lambda _: ledger.leases.acquire("c", 120), range(6)))
    ledger.leases.release(lease)
    ledger.now.time += 119
    assert ledger.leases.acquire("c", 120) is None
    ledger.leases.set("c", nudged=True)
    assert not ledger.leases.acquire("c", 120).regular


def test_a_holder_whose_lease_has_passed_on_writes_nothing(ledger):
    _, job = record(ledger)
    stale = ledger.leases.acquire("c", 1)
    ledger.now.time += LEASE_S - 1
    assert ledger.leases.acquire("c", 1) is None
    ledger.now.time += 1
    assert ledger.leases.acquire("c", 1).regular
    with pytest.raises(LeaseLostError):
        ledger.record([moved(job, State.HELD)], "me", stale)
    assert ledger.jobs.of_set("a") == [job]


def test_a_cluster_is_reachable_or_failing_since_the_first_such_poll(ledger):
    seen = []
    for is_clean in (True, True, False, False, True):
        ledger.now.time += 100
        lease = ledger.leases.acquire("c", 1)
        ledger.leases.record_observation(lease, 1) if is_clean else ledger.leases.record_failure(lease, "down", 1)
        state = ledger.leases.state("c")
        seen.append((state.reachable_since, state.failing_since, state.clock))
    assert seen == [(1100, None, 0), (1100, None, 100), (None, 1300, 100), (None, 1300, 100), (1500, None, 100)]


def test_an_unreachable_ledger_does_not_show_its_password():
    with pytest.raises(LedgerError) as raised:
        Ledger(f"postgresql://hpc:hunter2@127.0.0.1:{free_port()}/hpc")
    assert "hunter2" not in str(raised.value)
