"""Credentials kept in other vaults, and pools of credentials."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("agents", sa.Column("turns", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("credentials", sa.Column("vault", sa.String()))
    organization = sa.ForeignKey("organizations.id", ondelete="CASCADE")
    op.create_table(
        "vault_connections",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("org_id", sa.String(), organization, nullable=False),
        sa.Column("vault_type", sa.String(), nullable=False),
        sa.Column("shown", sa.JSON(), nullable=False),
    )
    op.create_index(
        "connections_by_org", "vault_connections", ["org_id", "vault_type"], unique=True
    )
