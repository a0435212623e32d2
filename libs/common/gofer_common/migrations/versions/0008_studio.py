"""Members, their sign-ins, and conversations with the Copilot."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_index("runs_by_time", "runs", ["org_id", "created_at", "id"])
    for name in ("name", "ending"):
        op.add_column("api_keys", sa.Column(name, sa.String(), nullable=False, server_default=""))
    _create(
        "members",
        sa.Column("email", sa.String(), unique=True),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("is_owner", sa.Boolean(), nullable=False),
        sa.Column("password_hash", sa.String()),
    )
    _create(
        "passes",
        _reference("member_id", "members", index=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
    _create(
        "conversations",
        sa.Column("agent_id", sa.String()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("draft", sa.JSON()),
        sa.Column("test_with", sa.JSON(), nullable=False),
    )
    op.create_index("conversations_by_agent", "conversations", ["org_id", "agent_id"])
    _create(
        "remarks",
        _reference("conversation_id", "conversations", index=True),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
    )


def _create(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        _reference("org_id", "organizations", index=False),
        *columns,
    )


def _reference(name: str, table: str, index: bool) -> sa.Column[Any]:
    owner = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.String(), owner, nullable=False, index=index)
