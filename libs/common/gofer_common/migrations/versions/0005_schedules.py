"""Schedules."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_MOMENT = sa.DateTime(timezone=True)


def _link(name: str, table: str) -> sa.Column[str]:
    return sa.Column(
        name, sa.String(), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False
    )


def _owned() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", _MOMENT, nullable=False),
        _link("org_id", "organizations"),
    ]


def upgrade() -> None:
    op.create_table(
        "schedules",
        *_owned(),
        _link("agent_id", "agents"),
        sa.Column("api_key_id", sa.String(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("description", sa.Text()),
        sa.Column("parameters", sa.JSON(), nullable=False),
        sa.Column("timezone", sa.String(), nullable=False),
        sa.Column("cron_expression", sa.String()),
        sa.Column("interval_seconds", sa.Integer()),
        sa.Column("first_fire_at", _MOMENT),
        sa.Column("run_at", _MOMENT),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("dispatch_status", sa.String()),
        sa.Column("run_id", sa.String()),
        sa.Column("due_at", _MOMENT),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("alarm_revision", sa.Integer(), nullable=False),
        sa.Column("modified_at", _MOMENT, nullable=False),
        sa.Column("deleted_at", _MOMENT),
    )
    op.create_index("schedules_by_agent", "schedules", ["org_id", "agent_id"])
    op.create_table(
        "firings",
        *_owned(),
        _link("schedule_id", "schedules"),
        sa.Column("due_at", _MOMENT, nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("run_id", sa.String()),
    )
    op.create_index("ix_firings_schedule_id", "firings", ["schedule_id"])
