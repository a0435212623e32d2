"""Rejected sign-ins, budgets and routines for new inputs."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "runs", sa.Column("rejected_logins", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column("routines", sa.Column("family", sa.String(), nullable=True))
    op.add_column("routines", sa.Column("fixed", sa.String(), nullable=False, server_default=""))
    op.add_column("routines", sa.Column("spent", sa.JSON(), nullable=True))
    op.create_index("routine_families", "routines", ["org_id", "family"])
    op.add_column(
        "routines", sa.Column("pinned", sa.Boolean(), nullable=False, server_default="false")
    )
