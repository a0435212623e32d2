"""Budgets: an organization's caps, its daily sums, and the model calls under way."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "org_caps",
        _organization(primary_key=True),
        sa.Column("set_by", sa.String(), primary_key=True),
        sa.Column("caps", sa.JSON(), nullable=False),
    )
    op.create_table(
        "daily_spending",
        _organization(primary_key=True),
        sa.Column("day", sa.Date(), primary_key=True),
        sa.Column("cost_usd", sa.Float(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("model_calls", sa.Integer(), nullable=False),
    )
    op.create_table(
        "budget_holds",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        _organization(primary_key=False),
        sa.Column("run_ids", sa.JSON(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("runs_by_parent", "runs", ["parent_run_id"])
    op.execute(
        """INSERT INTO daily_spending
        SELECT org_id, (created_at AT TIME ZONE 'UTC')::date,
            sum(coalesce(cost_usd, (input_tokens + output_tokens) * 2e-6)),
            sum(input_tokens + output_tokens), count(*)
        FROM model_calls WHERE NOT from_cache GROUP BY 1, 2"""
    )


def _organization(primary_key: bool) -> sa.Column[Any]:
    owner = sa.ForeignKey("organizations.id", ondelete="CASCADE")
    return sa.Column("org_id", sa.String(), owner, nullable=False, primary_key=primary_key)
