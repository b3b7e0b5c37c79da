"""The ledger's tables. Every change here needs a migration."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text

metadata = MetaData()


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _counter() -> Column[Any]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


job_sets = Table(
    "hpc_job_sets",
    metadata,
    Column("id", Text, primary_key=True),
    # Unique while the set is its task's current one, so that two tries cannot both record a set.
    Column("task_key", Text, unique=True),
    *(_required(name, Text) for name in ("experiment", "installation", "dag_id", "run_id", "task_id")),
    *(_required(name, Integer) for name in ("map_index", "generation", "size", "owner_misses")),
    *_optional(Text, "task_instance", "process", "user_name", "result_url", "result_state"),
    _required("handling", JSON),
    _required("labels", JSON),
    _required("created_at", Double),
    Column("collected_at", Double),
    Index("hpc_job_sets_by_run", "dag_id", "run_id"),
    # These two let the page filter and list the sets without reading their rows.
    Index("hpc_job_sets_by_time", "created_at", "id", "installation", "dag_id", "experiment", "user_name"),
    Index("hpc_job_sets_by_source", "dag_id", "experiment", "user_name", "installation"),
)

placements = Table(
    "hpc_placements",
    metadata,
    Column("set_id", Text, primary_key=True),
    Column("cluster", Text, primary_key=True),
    _required("variants", JSON),
    _required("lanes", Integer),
    Column("directory", Text),
    _required("staged", Boolean),
    *_optional(Double, "blocked_until", "removed_at"),
    Index("hpc_placements_present", "cluster", "removed_at"),
)


def _accounted() -> list[Column[Any]]:
    """What an ended attempt keeps of its job's row."""
    return [
        *(_required(name, Text) for name in ("set_id", "cluster", "kind", "state")),
        *_optional(Text, "reason", "detail", "token", "batch_id", "queue", "account"),
        *_optional(Integer, "nodes", "cpus", "exit_code"),
        *_optional(Double, "submitted_at", "started_at", "ended_at"),
        *_optional(BigInteger, "walltime_s", "cpu_s", "memory_bytes", "virtual_memory_bytes"),
    ]


jobs = Table(
    "hpc_jobs",
    metadata,
    Column("id", Text, primary_key=True),
    *_accounted(),
    *(_required(name, Integer) for name in ("position", "repeat", "variant", "version", "attempt")),
    *(_required(name, Integer) for name in ("retries", "reschedules", "submit_tries", "request_sent")),
    *(_required(name, Integer) for name in ("missing_polls", "heartbeat")),
    *(_required(name, Double) for name in ("state_clock", "life_clock", "output_clock")),
    _required("params", JSON),
    _required("paused", Boolean),
    _required("output_bytes", BigInteger),
    *_optional(Text, "carrier", "request", "request_reason", "refusal"),
    *_optional(Double, "request_sent_at", "missing_clock", "heartbeat_at"),
    Column("slot", Integer),
    Column("walltime_limit_s", BigInteger),
    Column("hosts", JSON(none_as_null=True)),
    Index("hpc_jobs_by_state", "state", "cluster"),
    Index("hpc_jobs_by_set", "set_id", "state", "kind", "position"),
)

attempts = Table(
    "hpc_attempts",
    metadata,
    Column("job_id", Text, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    *_accounted(),
    Index("hpc_attempts_by_set", "set_id"),
)

# Every token that was ever put into a batch job's name.
carriers = Table(
    "hpc_carriers",
    metadata,
    Column("token", Text, primary_key=True),
    _required("set_id", Text),
    _required("cluster", Text),
)

events = Table(
    "hpc_events",
    metadata,
    _counter(),
    _required("at", Double),
    *(_required(name, Text) for name in ("set_id", "cluster", "why", "actor")),
    *_optional(Text, "job_id", "from_state", "to_state", "finding"),
    Column("attempt", Integer),
    Index("hpc_events_by_set", "set_id", "job_id"),
    sqlite_autoincrement=True,
)

clusters = Table(
    "hpc_clusters",
    metadata,
    Column("name", Text, primary_key=True),
    _required("epoch", BigInteger),
    *(_required(name, Double) for name in ("lease_until", "next_poll_at", "clock")),
    *(_required(name, Boolean) for name in ("nudged", "sweep_wanted", "drained")),
    _required("pace", JSON),
    _required("reaped_event", BigInteger),
    *_optional(Double, "observed_at", "reachable_since", "failing_since", "reaped_at"),
    *_optional(Text, "error", "reap_summary"),
)

samples = Table(
    "hpc_samples",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("set_id", "cluster", "point", "metric")),
    *(_required(name, Text) for name in ("experiment", "verdict")),
    _required("params", JSON),
    _required("at", Double),
    _required("accepted", Boolean),
    *_optional(Double, "value", "baseline", "low", "high"),
    Column("unit", Text),
    Index("hpc_samples_by_series", "experiment", "cluster", "point", "metric", "at"),
)
