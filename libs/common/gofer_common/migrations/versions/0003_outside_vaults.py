"""Credentials kept in other vaults, and pools of credentials."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("agents", sa.Column("turns", sa.Integer(), nullable=False, server_default="0"))
