"""Provenance, and sets whose task waits for them."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("hpc_job_sets", sa.Column("waits", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("hpc_placements", sa.Column("provenance", sa.JSON(none_as_null=True)))
    op.add_column("hpc_samples", sa.Column("facts", sa.Text))
    op.create_table(
        "hpc_facts",
        sa.Column("set_id", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("facts", sa.JSON, nullable=False),
    )
