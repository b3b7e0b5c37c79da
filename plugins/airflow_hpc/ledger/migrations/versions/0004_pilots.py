"""Pilots, and the glances between two polls."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "hpc_pilots",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("cluster", "name")),
        *(sa.Column(name, sa.Text) for name in ("set_id", "failed_worker", "pause_reason")),
        *(sa.Column(name, sa.Integer) for name in ("min", "max")),
        *(sa.Column(name, sa.Double) for name in ("failing_since", "paused_until")),
    )
    op.add_column("hpc_clusters", sa.Column("next_glance_at", sa.Double))
    # A worker's size is in its variant, and a worker in flight has its number of lanes in its directory.
    with op.batch_alter_table("hpc_placements") as placements:
        placements.drop_column("lanes")
        placements.add_column(sa.Column("pilot", sa.Text))
        placements.add_column(sa.Column("pool", sa.Text))
