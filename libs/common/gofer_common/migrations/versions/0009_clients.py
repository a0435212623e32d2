"""A run's idempotency key, and a log of webhooks for the whole organization."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("idempotency_key", "request_digest"):
        op.add_column("runs", sa.Column(name, sa.String()))
    op.create_index(
        "runs_by_idempotency_key",
        "runs",
        ["org_id", "idempotency_key"],
        unique=True,
        postgresql_where=sa.text("idempotency_key IS NOT NULL"),
    )
    op.alter_column("webhook_attempts", "run_id", nullable=True)
    for column in (
        sa.Column("firing_id", sa.String(), sa.ForeignKey("firings.id", ondelete="CASCADE")),
        sa.Column("message_id", sa.String()),
        sa.Column("type", sa.String()),
    ):
        op.add_column("webhook_attempts", column)
    op.add_column("webhook_attempts", sa.Column("duration_ms", sa.Integer()))
    for name in ("firing_id", "message_id"):
        op.create_index(f"ix_webhook_attempts_{name}", "webhook_attempts", [name])
    op.create_index("webhook_attempts_by_org", "webhook_attempts", ["org_id", "id"])
