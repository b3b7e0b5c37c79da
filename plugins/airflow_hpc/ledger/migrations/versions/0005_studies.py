"""Checkpoints, retries that grow, steps, shared inputs and secrets."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("hpc_jobs", sa.Column("segment", sa.Integer))
    op.add_column("hpc_jobs", sa.Column("first_segment", sa.Integer, nullable=False, server_default="0"))
    for table in ("hpc_attempts", "hpc_worker_attempts"):
        op.add_column(table, sa.Column("memory_limit_bytes", sa.BigInteger))
    for name in ("step", "advice"):
        op.add_column("hpc_job_sets", sa.Column(name, sa.JSON(none_as_null=True)))
    op.add_column("hpc_placements", sa.Column("mask_key", sa.Text))
    op.add_column("hpc_clusters", sa.Column("shared_used_at", sa.Double))
