from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel


async def test_the_migrations_build_the_tables(platform):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), SQLModel.metadata)

    await platform.db.migrate()  # a second time
    async with platform.db.engine.connect() as connection:
        assert await connection.run_sync(differences) == []
