"""A recorded ledger is migrated whole, on SQLite and on PostgreSQL, whoever opens it and whenever they die."""

import itertools
import json
import multiprocessing
import os
import signal
import sqlite3
from contextlib import closing

import pytest
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, MetaData, create_engine, event, insert, select, text

from airflow_hpc.ledger.database import HEAD
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.ledger.tables import metadata
from airflow_hpc.ledger.unreadable import damage_in
from tests.compatibility.record import RELEASES, shown_by
from tests.compatibility.test_releases import holds
from tests.support.lab import Lab

VERSION_TABLE = "hpc_schema_version"
_FORK = multiprocessing.get_context("fork")


def contents(url):
    """Its revision, its tables, and their rows."""
    engine, tables = create_engine(url), MetaData()
    with engine.connect() as connection:
        tables.reflect(connection, only=lambda name, _: name != VERSION_TABLE)
        revision = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        queries = {table.name: select(table).order_by(*table.primary_key) for table in tables.sorted_tables}
        rows = {name: list(map(dict, connection.execute(query).mappings())) for name, query in queries.items()}
    engine.dispose()
    return revision, tables, rows


def copy_into(url, revision, tables, rows):
    engine = create_engine(url)
    with engine.begin() as connection:
        settings = config.Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        settings.set_main_option("script_location", "airflow_hpc.ledger:migrations")
        command.upgrade(settings, revision)
        for table in tables.sorted_tables:
            if rows[table.name]:
                connection.execute(insert(table), rows[table.name])
        connection.execute(text("SELECT setval(pg_get_serial_sequence('hpc_events', 'id'), max(id)) FROM hpc_events"))
    engine.dispose()


@pytest.fixture
def release():
    return RELEASES / "0.1.0"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.integration)])
def url(request, tmp_path, release):
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as recorded:
        recorded.executescript((release / "every_kind.sql").read_text())
    url = f"sqlite:///{tmp_path}/ledger.db"
    if request.param == "postgres":
        recorded, url = contents(url), request.getfixturevalue("postgres").new_database()
        copy_into(url, *recorded)
    return url


@pytest.mark.integration
@pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def test_the_commands_say_what_they_said_before(url, release, tmp_path):
    with Lab(tmp_path / "project", url) as lab:
        shown, recorded = shown_by(lab), json.loads((release / "every_kind.json").read_text())
    assert {job["state"] for job in recorded["jobs --json"]} == {"succeeded", "cancelled", "running", "queued", "held"}
    assert [command for command in recorded if not holds(shown[command], recorded[command])] == []


def test_the_first_schemas_rows_become_jobs_workers_attempts_and_allocations(url):
    revision, _, old = contents(url)
    assert revision == "0001"
    ledger = Ledger(url)
    with ledger.database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert (compare_metadata(context, metadata), context.get_current_revision()) == ([], HEAD)
    renamed = {"attempt": "number", "carrier": "allocation", "slot": "array_index"}
    for row in old["hpc_jobs"]:
        [now] = ledger.tracked.with_ids([row["id"]])
        values = {"params": {}, "repeat": 0, "retries": 0, "reschedules": 0} | vars(now) | vars(now.attempt)
        assert ({name: values.get(renamed.get(name, name), now.kind) for name in row}, damage_in(now)) == (row, None)
        if now.attempt.allocation:
            allocation = ledger.allocations.get(now.attempt.allocation)
            cargo = "worker" if row["kind"] != "batch" else "job" if row["slot"] is None else "array"
            assert (allocation.cargo, row["slot"] in (allocation.indices or [None])) == (cargo, True)
    ledger.database.close()

    *_, new = contents(url)
    ended = {(a["tracked_id"], a["number"]): a for a in new["hpc_attempts"] + new["hpc_worker_attempts"] if a["state"]}
    assert ended.keys() == {(row["job_id"], row["attempt"]) for row in old["hpc_attempts"]}
    for row in old["hpc_attempts"]:
        shared = {name: value for name, value in row.items() if name not in ("job_id", "attempt", "kind")}
        assert shared.items() <= ended[row["job_id"], row["attempt"]].items()
    assert [one["token"] for one in new["hpc_allocations"]] == [one["token"] for one in old["hpc_carriers"]]
    assert [one["policy"] for one in new["hpc_job_sets"]] == [one["handling"] for one in old["hpc_job_sets"]]
    assert new["hpc_events"] == old["hpc_events"]
    assert new["hpc_samples"] == [row | {"facts": None} for row in old["hpc_samples"]]
    assert new["hpc_clusters"] == [
        row | {"next_glance_at": None, "shared_used_at": None, "login_nodes": None} for row in old["hpc_clusters"]
    ]


def open_and_die(url, at_statement):
    statements = itertools.count()

    @event.listens_for(Engine, "after_cursor_execute")
    def die(*_):
        if next(statements) == at_statement:
            os.kill(os.getpid(), signal.SIGKILL)

    Ledger(url)


def in_processes(target, arguments):
    processes = [_FORK.Process(target=target, args=own) for own in arguments]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


@pytest.mark.integration
def test_a_migration_that_is_killed_changes_nothing(url):
    revision, _, before = contents(url)
    for statement in itertools.count(0, 3):
        [code], now = in_processes(open_and_die, [(url, statement)]), contents(url)
        if now[0] == HEAD:
            break
        assert (code, now[0], now[2]) == (-signal.SIGKILL, revision, before)
    assert statement > 30


@pytest.mark.integration
def test_many_processes_can_open_it_at_once(url):
    *_, old = contents(url)
    assert in_processes(Ledger, [(url,)] * 6) == [0] * 6
    revision, _, new = contents(url)
    assert (revision, len(new["hpc_jobs"] + new["hpc_workers"])) == (HEAD, len(old["hpc_jobs"]))
