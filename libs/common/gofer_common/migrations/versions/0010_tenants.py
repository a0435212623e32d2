"""Tenants: quotas, the queues, usage that outlives runs, own models and the audit log."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_MOMENT = sa.DateTime(timezone=True)
_OWNS_ITS_OBJECT = "right(key, length(id)) = id"  # several artifacts may share one


def upgrade() -> None:
    op.add_column("organizations", _filled("quotas", sa.JSON(), "{}"))
    op.add_column("organizations", sa.Column("deleted_at", _MOMENT))
    _queues()
    _usage()
    op.create_table(
        "own_models",
        *_row(),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("config", sa.JSON(), nullable=False),
        sa.Column("secret", sa.String()),
        sa.Column("modified_at", _MOMENT, nullable=False),
    )
    op.create_index("own_models_by_name", "own_models", ["org_id", "name"], unique=True)
    op.create_table(
        "audit",
        *_row(nullable=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("actor", "target")),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("action", "address")),
        sa.Column("status", sa.Integer(), nullable=False),
    )
    op.create_index("audit_by_org", "audit", ["org_id", "id"])


def _queues() -> None:
    op.add_column("runs", sa.Column("admitted_at", _MOMENT))
    op.add_column("runs", _filled("awaits_turn", sa.Boolean(), "false"))
    op.execute("UPDATE runs SET admitted_at = created_at WHERE finished_at IS NULL")
    op.drop_index("runs_open")
    _partial_index("runs_open", "runs", ["org_id", "admitted_at"], "finished_at IS NULL")
    _partial_index("runs_by_rerun", "runs", ["rerun_of"], "rerun_of IS NOT NULL")
    _partial_index("sessions_open", "browser_sessions", ["worker_id"], "closed_at IS NULL")
    op.create_table(
        "browser_workers",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("capacity", sa.Integer(), nullable=False),
        sa.Column("lease_until", _MOMENT, nullable=False),
    )
    run = sa.ForeignKey("runs.id", ondelete="CASCADE")
    op.create_table(
        "browser_waits",
        *_row(),
        sa.Column("run_id", sa.String(), run, nullable=False, index=True),
        sa.Column("workflow_id", sa.String(), nullable=False),
        sa.Column("called_at", _MOMENT),
    )


def _usage() -> None:
    op.add_column("daily_spending", _filled("own_cost_usd", sa.Float(), "0"))
    op.add_column("daily_spending", _filled("runs", sa.Integer(), "0"))
    op.add_column("daily_spending", _filled("run_seconds", sa.Float(), "0"))
    op.execute(
        """INSERT INTO daily_spending
            (org_id, day, cost_usd, tokens, model_calls, runs, run_seconds)
        SELECT org_id, (finished_at AT TIME ZONE 'UTC')::date, 0, 0, 0, count(*),
            coalesce(sum(extract(epoch FROM finished_at - started_at)), 0)
        FROM runs WHERE finished_at IS NOT NULL GROUP BY 1, 2
        ON CONFLICT (org_id, day)
        DO UPDATE SET runs = excluded.runs, run_seconds = excluded.run_seconds"""
    )
    op.create_table(
        "stored_bytes",
        _organization(primary_key=True),
        sa.Column("size", sa.BigInteger(), nullable=False),
    )
    op.execute(
        f"""CREATE FUNCTION count_stored_bytes() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'INSERT' THEN
                INSERT INTO stored_bytes
                SELECT org_id, sum(size) FROM changed WHERE {_OWNS_ITS_OBJECT} GROUP BY 1
                ON CONFLICT (org_id) DO UPDATE SET size = stored_bytes.size + excluded.size;
            ELSE
                UPDATE stored_bytes SET size = stored_bytes.size - gone.size
                FROM (SELECT org_id, sum(size) AS size FROM changed WHERE {_OWNS_ITS_OBJECT}
                    GROUP BY 1) AS gone
                WHERE stored_bytes.org_id = gone.org_id;
            END IF;
            RETURN NULL;
        END $$"""
    )
    for event, rows in (("insert", "NEW"), ("delete", "OLD")):
        op.execute(
            f"""CREATE TRIGGER count_{event} AFTER {event} ON artifacts
            REFERENCING {rows} TABLE AS changed EXECUTE FUNCTION count_stored_bytes()"""
        )
    op.execute(
        "INSERT INTO stored_bytes "
        f"SELECT org_id, sum(size) FROM artifacts WHERE {_OWNS_ITS_OBJECT} GROUP BY 1"
    )


def _filled(name: str, kind: sa.types.TypeEngine[Any], value: str) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=value)


def _partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, postgresql_where=sa.text(where))


def _row(nullable: bool = False) -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", _MOMENT, nullable=False),
        _organization(nullable=nullable),
    ]


def _organization(**options: Any) -> sa.Column[Any]:
    owner = sa.ForeignKey("organizations.id", ondelete="CASCADE")
    return sa.Column("org_id", sa.String(), owner, **options)
