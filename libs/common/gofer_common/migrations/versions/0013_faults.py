"""Webhooks that are owed, and questions about a whole run."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.alter_column("pauses", "block_run_id", nullable=True)
    for table in ("runs", "firings"):
        op.add_column(table, sa.Column("webhook_due_at", sa.DateTime(timezone=True), nullable=True))
        owed = sa.text("webhook_due_at IS NOT NULL")
        op.create_index(f"{table}_owing_webhooks", table, ["webhook_due_at"], postgresql_where=owed)
