"""The history of tags, tags on runs, and tags' descriptions and colours."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_FIRST_EVENTS = """
INSERT INTO tag_events (id, created_at, org_id, subject_id, event_type, key, value, set_by)
SELECT 'tage_' || gen_random_uuid(), (tag->>'set_at')::timestamptz, org_id, id, 'set',
       tag->>'key', tag->>'value', tag->>'set_by'
FROM agents, json_array_elements(tags) AS tag
"""


def upgrade() -> None:
    _create(
        "tag_events",
        sa.Column("subject_id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), sa.ForeignKey("runs.id", ondelete="CASCADE"), index=True),
        sa.Column("event_type", sa.String(), nullable=False),
        sa.Column("key", sa.String()),
        sa.Column("value", sa.String(), nullable=False),
        sa.Column("set_by", sa.String(), nullable=False),
        sa.Column("superseded_at", sa.DateTime(timezone=True)),
    )
    op.create_index("tag_events_by_subject", "tag_events", ["org_id", "subject_id"])
    op.execute(_FIRST_EVENTS)
    _create(
        "tag_notes",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
    )
    op.create_index("tag_notes_by_tag", "tag_notes", ["org_id", "key", "value"], unique=True)


def _create(table: str, *columns: sa.Column[Any]) -> None:
    owner = sa.ForeignKey("organizations.id", ondelete="CASCADE")
    op.create_table(
        table,
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("org_id", sa.String(), owner, nullable=False),
        *columns,
    )
