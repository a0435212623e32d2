"""Sessions that outlive a run, and profiles."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("browser_key", "browser_session_id", "browser_profile_id"):
        op.add_column("runs", sa.Column(name, sa.String()))

    sessions = "browser_sessions"
    op.alter_column(sessions, "run_id", nullable=True)
    for name in ("ending", "reuse_key", "home", "profile_id"):
        op.add_column(sessions, sa.Column(name, sa.String()))
    for name in ("saves_state", "open_to_cdp"):
        op.add_column(sessions, sa.Column(name, sa.Boolean(), nullable=False, server_default="f"))
    op.add_column(sessions, sa.Column("expires_at", sa.DateTime(timezone=True)))
    op.add_column(sessions, sa.Column("proxy_location", sa.JSON(), nullable=True))
    op.create_index("sessions_by_org", sessions, ["org_id", "expires_at"])

    op.create_table(
        "browser_profiles",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("org_id", sa.String(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("agent_id", sa.String()),
        sa.Column("agent_key", sa.String()),
        sa.Column("saved_at", sa.DateTime(timezone=True)),
        sa.Column("modified_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["org_id"], ["organizations.id"], ondelete="CASCADE"),
    )
    op.create_index(
        "profiles_by_agent", "browser_profiles", ["org_id", "agent_id", "agent_key"], unique=True
    )
