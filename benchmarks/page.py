"""How long the list of jobs takes with 100,000 jobs in the ledger. The goal is 200 ms.

    python -m benchmarks.page [URL of an empty PostgreSQL database]

A request goes through the whole application, with Airflow's own token check and auth manager, but no network.
The peer is `SELECT *` of all jobs, which a list without paging would start with.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import ColumnElement, Integer, Text, case, cast, delete, insert, literal, literal_column, select, text

from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.ledger.tables import attempts, job_sets, jobs, placements
from airflow_hpc.model.job import Job

JOBS = 100_000
GOAL_MS = 200
SET_SIZES = {"single jobs": 1, "sweeps of 100": 100, "one sweep": JOBS}
ADDRESSES = (
    "/",
    "/?state=live",
    "/?state=suspended",
    "/?state=failed&cluster=c1&user=u1",
    "/?cluster=absent",
    "/?experiment=e7&offset=500",
    "/api/jobs",
    "/api/jobs?state=succeeded&cluster=c0",
    "/sets/s0",
)


def insert_numbered(connection, table, count, values_of):
    """The database makes the rows. `values_of` gives constants, or expressions of the row's number."""
    numbers = select(literal(0, Integer).label("n")).cte(recursive=True, nesting=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < count - 1))
    values = {name: value for name, value in values_of(numbers.c.n).items() if value is not None}
    columns = [value if isinstance(value, ColumnElement) else literal(value) for value in values.values()]
    connection.execute(delete(table))
    connection.execute(insert(table).from_select(list(values), select(*columns).select_from(numbers)))


def named(prefix, number):
    return prefix + cast(number, Text)


def fill(ledger, installation, size):
    """50 experiments, 20 users and 3 clusters. The newest 1% of the jobs run, and one in 19 of the rest has failed."""
    empty, first_at = literal_column("'{}'"), time.time() - JOBS

    def a_set(n):
        owner = {"installation": installation, "dag_id": named("hpc_e", n % 50), "run_id": named("run", n)}
        owner |= {"task_id": "submit", "map_index": -1, "generation": 0, "user_name": named("u", n % 20)}
        rest = {"size": size, "owner_misses": 0, "policy": empty, "labels": empty, "created_at": n + first_at}
        return {"id": named("s", n), "task_key": named("s", n), "experiment": named("e", n % 50)} | owner | rest

    def a_placement(n):
        return {"set_id": named("s", n), "cluster": named("c", n % 3), "variants": empty, "staged": True}

    def an_attempt(n):
        return {
            "tracked_id": named("s", n // size) + named("-", n % size),
            "set_id": named("s", n // size),
            "number": 1,
        }

    def a_job(n):
        state = case((n >= JOBS * 99 // 100, "running"), (n % 19 == 0, "failed"), else_="succeeded")
        place = {"id": an_attempt(n)["tracked_id"], "set_id": named("s", n // size), "position": n % size}
        rest = {"cluster": named("c", n // size % 3), "state": state, "params": empty, "attempt": 1}
        return vars(Job("", "", 0, "")) | place | rest

    with ledger.database.writing() as connection:
        insert_numbered(connection, job_sets, JOBS // size, a_set)
        insert_numbered(connection, placements, JOBS // size, a_placement)
        insert_numbered(connection, jobs, JOBS, a_job)
        insert_numbered(connection, attempts, JOBS, an_attempt)
    if not ledger.database.is_sqlite:
        with ledger.database.reading() as connection:  # As autovacuum would have by now.
            connection.execution_options(isolation_level="AUTOCOMMIT").execute(text("VACUUM ANALYZE"))


def milliseconds(work, repeats):
    """The median on the clock, and of this process's CPU time, which a busy machine changes less."""
    times = []
    for _ in range(repeats):
        clock, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - clock, time.process_time() - cpu))
    return [1000 * statistics.median(column) for column in zip(*times, strict=True)]


def logged_in_client():
    from airflow import settings
    from airflow.api_fastapi.app import create_auth_manager
    from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
    from airflow.models import import_all_models
    from airflow.models.base import Base
    from fastapi import FastAPI
    from fastapi.testclient import TestClient

    from airflow_hpc.web.app import create_app

    import_all_models()
    Base.metadata.create_all(settings.engine)
    server = FastAPI()
    server.mount("/hpc", create_app())
    token = create_auth_manager().generate_jwt(SimpleAuthManagerUser(username="admin", role="admin"))
    return TestClient(server, base_url="http://testserver/hpc", cookies={"_token": token})


def main(home):
    url = sys.argv[1] if sys.argv[1:] else f"sqlite:///{Path(home) / 'ledger.db'}"
    ledger, slowest = Ledger(url), 0
    if ledger.jobs.newest(None, None, None, 1):
        sys.exit("That ledger has jobs, which this benchmark would delete. Give it an empty database.")
    for name in [name for name in os.environ if name.startswith("AIRFLOW")]:
        del os.environ[name]
    os.environ.update(AIRFLOW_HOME=home, AIRFLOW__HPC__LEDGER_URL=url, AIRFLOW__LOGGING__LOGGING_LEVEL="ERROR")

    def read_all():
        with ledger.database.reading() as connection:
            connection.execute(select(jobs, attempts).join(attempts, attempts.c.tracked_id == jobs.c.id)).all()

    with logged_in_client() as client:
        for shape, size in SET_SIZES.items():
            fill(ledger, home, size)
            peer, _ = milliseconds(read_all, 1)
            print(f"{shape}: reading all jobs takes {peer:.0f} ms")
            for address in ADDRESSES:
                clock, cpu = milliseconds(lambda address=address: client.get(address).raise_for_status(), 5)
                slowest = max(slowest, clock)
                print(f"  {address:40} {clock:5.0f} ms {cpu:5.0f} ms of CPU {clock / peer:6.3f} of that", flush=True)
    print(f"The slowest took {slowest:.0f} ms. The goal is {GOAL_MS} ms.")
    return slowest >= GOAL_MS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(folder))
