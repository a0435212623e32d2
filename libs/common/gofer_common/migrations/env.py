"""Run by Alembic, on the connection that `Database.migrate` hands it."""

from alembic import context

from gofer_common import tables

context.configure(context.config.attributes["connection"], target_metadata=tables.Row.metadata)
with context.begin_transaction():
    context.run_migrations()
