"""A job's row gives its attempt to hpc_attempts, workers get tables of their own, and carriers become allocations.

All of it is one transaction, on SQLite too. The rows are copied by the database, however many there are.
"""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ENDED = "('succeeded', 'failed', 'cancelled')"
_TRACKED = (
    "id, set_id, cluster, state, position, variant, version, attempt, request_sent, reason, detail, request, "
    "request_reason, refusal, state_clock, paused, request_sent_at"
)
_OUTCOME = ("cluster", "state", "reason", "detail")
_ACCOUNTED = (
    "set_id, token, batch_id, queue, account, nodes, cpus, exit_code, submitted_at, started_at, ended_at, walltime_s, "
    "cpu_s, memory_bytes, virtual_memory_bytes"
)
_WATCHED = (
    "submit_tries, heartbeat, missing_polls, output_bytes, life_clock, output_clock, heartbeat_at, missing_clock, "
    "walltime_limit_s, hosts"
)


def upgrade() -> None:
    for index in ("hpc_jobs_by_state", "hpc_jobs_by_set", "hpc_attempts_by_set"):
        op.drop_index(index)
    for name in ("jobs", "attempts"):
        op.rename_table(f"hpc_{name}", f"hpc_old_{name}")
        if op.get_bind().dialect.name == "postgresql":
            op.execute(f"ALTER INDEX hpc_{name}_pkey RENAME TO hpc_old_{name}_pkey")
    _move_jobs()
    _move_workers()
    _move_attempts("hpc_attempts", "kind != 'worker'")
    _move_attempts("hpc_worker_attempts", "kind = 'worker'")
    _move_carriers()
    for name in ("hpc_old_jobs", "hpc_old_attempts", "hpc_carriers"):
        op.drop_table(name)
    op.execute("ALTER TABLE hpc_job_sets RENAME COLUMN handling TO policy")
    op.execute("UPDATE hpc_set_aside SET step = 'scaling' WHERE step = 'tending'")


def _columns(kind: Any, names: str, **options: Any) -> Iterable[sa.Column[Any]]:
    return (sa.Column(name, kind, **options) for name in names.split())


def _tracked() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.Text, primary_key=True),
        *_columns(sa.Text, "set_id cluster state", nullable=False),
        *_columns(sa.Integer, "position variant version attempt request_sent", nullable=False),
        *_columns(sa.Text, "reason detail request request_reason refusal"),
        sa.Column("state_clock", sa.Double, nullable=False),
        sa.Column("paused", sa.Boolean, nullable=False),
        sa.Column("request_sent_at", sa.Double),
    ]


def _move_jobs() -> None:
    op.create_table(
        "hpc_jobs",
        *_tracked(),
        *_columns(sa.Integer, "repeat retries reschedules", nullable=False),
        sa.Column("params", sa.JSON, nullable=False),
        sa.Column("packed", sa.Boolean, nullable=False),
    )
    kept = f"{_TRACKED}, repeat, retries, reschedules, params"
    op.execute(
        f"INSERT INTO hpc_jobs ({kept}, packed) SELECT {kept}, kind = 'packed' FROM hpc_old_jobs WHERE kind != 'worker'"
    )
    op.create_index("hpc_jobs_by_state", "hpc_jobs", ["state", "cluster", "packed"])
    op.create_index("hpc_jobs_by_set", "hpc_jobs", ["set_id", "state", "position"])


def _move_workers() -> None:
    op.create_table("hpc_workers", *_tracked())
    op.execute(f"INSERT INTO hpc_workers ({_TRACKED}) SELECT {_TRACKED} FROM hpc_old_jobs WHERE kind = 'worker'")
    op.create_index("hpc_workers_by_state", "hpc_workers", ["state", "cluster"])
    op.create_index("hpc_workers_by_set", "hpc_workers", ["set_id", "state", "position"])


def _move_attempts(table: str, whose: str) -> None:
    op.create_table(
        table,
        sa.Column("tracked_id", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("set_id", sa.Text, nullable=False),
        *_columns(sa.Integer, "submit_tries heartbeat missing_polls", nullable=False, server_default="0"),
        *_columns(sa.BigInteger, "output_bytes", nullable=False, server_default="0"),
        *_columns(sa.Double, "life_clock output_clock", nullable=False, server_default="0"),
        *_columns(sa.Text, "cluster state reason detail token allocation batch_id queue account"),
        *_columns(sa.Integer, "array_index nodes cpus exit_code"),
        *_columns(sa.Double, "submitted_at started_at ended_at heartbeat_at missing_clock"),
        *_columns(sa.BigInteger, "walltime_limit_s walltime_s cpu_s memory_bytes virtual_memory_bytes"),
        sa.Column("hosts", sa.JSON),
    )
    into = f"INSERT INTO {table} (tracked_id, number, {_ACCOUNTED}, {', '.join(_OUTCOME)}"
    # The current attempt was in the job's row, and also in the old table once it had ended.
    outcome = ", ".join(f"CASE WHEN state IN {_ENDED} THEN {name} END" for name in _OUTCOME)
    op.execute(
        f"{into}, {_WATCHED}, allocation, array_index) "
        f"SELECT id, attempt, {_ACCOUNTED}, {outcome}, {_WATCHED}, carrier, slot FROM hpc_old_jobs WHERE {whose}"
    )
    op.execute(
        f"{into}) SELECT job_id, attempt, {_ACCOUNTED}, {', '.join(_OUTCOME)} FROM hpc_old_attempts AS ended "
        f"WHERE {whose} AND attempt < (SELECT attempt FROM hpc_old_jobs WHERE id = ended.job_id)"
    )
    op.create_index(f"{table}_by_set", table, ["set_id"])


def _move_carriers() -> None:
    """One that no job is in any more keeps only its token and set, which is enough to know a stray by."""
    allocations = op.create_table(
        "hpc_allocations",
        sa.Column("token", sa.Text, primary_key=True),
        *_columns(sa.Text, "set_id cluster cargo", nullable=False),
        sa.Column("variant", sa.Integer, nullable=False),
        sa.Column("indices", sa.JSON, nullable=False),
    )
    op.execute(
        "INSERT INTO hpc_allocations (token, set_id, cluster, variant, indices, cargo) "
        "SELECT token, set_id, cluster, coalesce(variant, 0), '[]', "
        "CASE WHEN kind = 'worker' THEN 'worker' WHEN last IS NULL THEN 'job' ELSE 'array' END "
        "FROM hpc_carriers LEFT JOIN ("
        "SELECT carrier, max(variant) AS variant, max(kind) AS kind, max(slot) AS last FROM hpc_old_jobs "
        "WHERE kind != 'packed' GROUP BY carrier) AS carried ON carrier = token"
    )
    connection = op.get_bind()
    arrays = sa.text("SELECT carrier, max(slot) FROM hpc_old_jobs WHERE slot IS NOT NULL GROUP BY carrier")
    for token, last in connection.execute(arrays).all():
        connection.execute(allocations.update().filter_by(token=token).values(indices=list(range(last + 1))))
