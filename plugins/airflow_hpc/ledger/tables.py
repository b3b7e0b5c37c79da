"""The ledger's tables. Every change here needs a migration."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, false

from airflow_hpc.ledger.columns import BigFigure, Figure, Text

metadata = MetaData()
OUTCOME = ("cluster", "state", "reason", "detail")
"""What an ended attempt keeps of its job's row."""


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
    _required("policy", JSON),
    _required("labels", JSON),
    _required("created_at", Double),
    Column("collected_at", Double),
    Column("waits", Boolean, nullable=False, server_default=false()),
    *_optional(JSON(none_as_null=True), "step", "advice"),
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
    *_optional(Text, "directory", "pilot", "pool", "mask_key"),
    _required("staged", Boolean),
    *_optional(Double, "blocked_until", "removed_at", "used_at"),
    Column("provenance", JSON(none_as_null=True)),
    Index("hpc_placements_present", "cluster", "removed_at"),
)


def _tracked() -> list[Column[Any]]:
    return [
        Column("id", Text, primary_key=True),
        *(_required(name, Text) for name in ("set_id", "cluster", "state")),
        *(_required(name, Integer) for name in ("position", "variant", "version", "attempt", "request_sent")),
        *_optional(Text, "reason", "detail", "request", "request_reason", "refusal"),
        _required("state_clock", Double),
        _required("paused", Boolean),
        Column("request_sent_at", Double),
    ]


def _attempts(name: str) -> Table:
    """Every attempt, from the moment that it is due. Its outcome is filled in as it ends."""
    counts = dict.fromkeys(("submit_tries", "heartbeat", "missing_polls"), Integer)
    zeros: dict[str, Any] = counts | {"output_bytes": BigInteger, "life_clock": Double, "output_clock": Double}
    return Table(
        name,
        metadata,
        Column("tracked_id", Text, primary_key=True),
        Column("number", Integer, primary_key=True),
        _required("set_id", Text),
        *(Column(column, kind, nullable=False, server_default="0") for column, kind in zeros.items()),
        *_optional(Text, *OUTCOME, "token", "allocation", "batch_id", "queue", "account"),
        *_optional(Figure, "array_index", "nodes", "cpus", "exit_code"),
        *_optional(Double, "submitted_at", "started_at", "ended_at", "heartbeat_at", "missing_clock"),
        *_optional(BigFigure, "walltime_limit_s", "walltime_s", "cpu_s", "memory_bytes", "virtual_memory_bytes"),
        Column("memory_limit_bytes", BigFigure),
        Column("hosts", JSON(none_as_null=True)),
        Index(f"{name}_by_set", "set_id"),
    )


jobs = Table(
    "hpc_jobs",
    metadata,
    *_tracked(),
    *(_required(name, Integer) for name in ("repeat", "retries", "reschedules")),
    Column("segment", Integer),
    Column("first_segment", Integer, nullable=False, server_default="0"),
    _required("params", JSON),
    _required("packed", Boolean),
    Index("hpc_jobs_by_state", "state", "cluster", "packed"),
    Index("hpc_jobs_by_set", "set_id", "state", "position"),
)
attempts = _attempts("hpc_attempts")

workers = Table(
    "hpc_workers",
    metadata,
    *_tracked(),
    Index("hpc_workers_by_state", "state", "cluster"),
    Index("hpc_workers_by_set", "set_id", "state", "position"),
)
worker_attempts = _attempts("hpc_worker_attempts")

allocations = Table(
    "hpc_allocations",
    metadata,
    Column("token", Text, primary_key=True),
    *(_required(name, Text) for name in ("set_id", "cluster", "cargo")),
    _required("variant", Integer),
    _required("indices", JSON),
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
    *_optional(Double, "observed_at", "reachable_since", "failing_since", "reaped_at", "next_glance_at"),
    Column("shared_used_at", Double),
    *_optional(Text, "error", "reap_summary"),
    Column("login_nodes", JSON(none_as_null=True)),
)

pilots = Table(
    "hpc_pilots",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("cluster", "name")),
    *_optional(Text, "set_id", "failed_worker", "pause_reason"),
    *_optional(Integer, "min", "max"),
    *_optional(Double, "failing_since", "paused_until"),
)

set_aside = Table(
    "hpc_set_aside",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("set_id", "subject", "cluster", "step")),
    _required("reason", Text),
    *(_required(name, Double) for name in ("since", "retry_at")),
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
    *_optional(Text, "unit", "facts"),
    Index("hpc_samples_by_series", "experiment", "cluster", "point", "metric", "at"),
)

# What a sample's point ran with. The many points of a sweep share few of these.
facts = Table(
    "hpc_facts",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("set_id", "digest")),
    _required("facts", JSON),
)
