"""Which of a cluster's login nodes is in use."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("hpc_clusters", sa.Column("login_nodes", sa.JSON(none_as_null=True)))
