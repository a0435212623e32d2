"""Second factors and cards."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for column in (
        sa.Column("totp_type", sa.String(), nullable=False, server_default="none"),
        sa.Column("totp_identifier", sa.String(), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("revision", sa.Integer(), nullable=False, server_default="0"),
    ):
        op.add_column("credentials", column)
    op.create_table(
        "accounts",
        *_owned(),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_used", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "pushed_codes",
        *_owned(),
        sa.Column("identifier", sa.String(), nullable=False),
        sa.Column("meant_for", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("pushed_codes_by_identifier", "pushed_codes", ["org_id", "identifier"])


def _owned() -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("org_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["org_id"], ["organizations.id"], ondelete="CASCADE"),
    ]
