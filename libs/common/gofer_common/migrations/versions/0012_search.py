"""Indexes that keep listing and searching quick among millions of runs."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_BATCH = sa.text("SELECT id, title, request FROM runs WHERE id > :after ORDER BY id LIMIT 1000")
_FILL = sa.text("UPDATE runs SET searched = :text WHERE id = :id")


def upgrade() -> None:
    op.add_column("runs", sa.Column("searched", sa.Text(), nullable=False, server_default=""))
    after, connection = "", op.get_bind()
    while rows := connection.execute(_BATCH.columns(request=sa.JSON), {"after": after}).all():
        connection.execute(_FILL, [{"id": row.id, "text": _searched(*row[1:])} for row in rows])
        after = rows[-1].id
    op.drop_index("runs_by_agent")
    op.create_index("runs_by_agent", "runs", ["agent_id", "created_at", "id"])
    op.create_index("runs_by_status", "runs", ["org_id", "status", "created_at", "id"])
    op.create_index("runs_by_type", "runs", ["org_id", "run_type", "created_at", "id"])
    op.execute(
        "CREATE INDEX runs_with_errors ON runs (org_id, created_at) WHERE errors::text <> '[]'"
    )
    op.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
    op.execute(
        "CREATE INDEX runs_by_text ON runs USING gin (searched gin_trgm_ops, id gin_trgm_ops) "
        "WITH (gin_pending_list_limit = 128)"
    )


def _searched(title: str, request: dict[str, object]) -> str:
    inputs = json.dumps(request.get("parameters") or "", ensure_ascii=False)
    text = f"{title}\n{request.get('url') or ''}\n{inputs}"[:10_000].casefold()
    return text.replace("\0", "").encode(errors="replace").decode()
