"""PostgreSQL, the record of everything."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Executable,
    Result,
    delete,
    event,
    func,
    insert,
    make_url,
    text,
    update,
)
from sqlalchemy.exc import DisconnectionError, ProgrammingError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine
from sqlmodel import SQLModel, col, select
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import SelectOfScalar

from gofer_common import tls
from gofer_common.errors import ConflictError, NotFoundError, UnavailableError
from gofer_common.settings import TlsSettings
from gofer_common.tables import Owned

T = TypeVar("T")
OwnedT = TypeVar("OwnedT", bound=Owned)

_MIGRATION_LOCK = 0x676F666572
_MIGRATIONS = Path(__file__).parent / "migrations"
_PLAN_ANEW = text("SET LOCAL plan_cache_mode = force_custom_plan")


def owned(table: type[OwnedT], org_id: str) -> SelectOfScalar[OwnedT]:
    """The start of every read: one organization's rows."""
    return select(table).where(table.org_id == org_id)


def _identifying(row: Owned) -> list[ColumnElement[bool]]:
    table = type(row)
    return [col(table.org_id) == row.org_id, col(table.id) == row.id]


def _replace_if_closed(connection: Any, *_: Any) -> None:
    """After PostgreSQL restarts, the pool's connections are dead. This costs no round trip."""
    if connection.driver_connection.is_closed():
        raise DisconnectionError


def _connecting(url: URL, trust: TlsSettings | None) -> dict[str, Any]:
    """asyncpg takes libpq's parameters, such as `sslmode`, only inside an address."""
    if not url.query:
        return {}
    options: dict[str, Any] = {"dsn": url.set(drivername="postgresql").render_as_string(False)}
    mode = url.query.get("sslmode")
    if trust and "sslrootcert" not in url.query:
        # As in libpq, `require` checks the certificate once there is a CA to check it with.
        has_files = trust.tls_ca_file or trust.tls_cert_file
        if mode in ("verify-ca", "verify-full") or (mode == "require" and has_files):
            options["ssl"] = tls.context(trust)
            options["ssl"].check_hostname = mode == "verify-full"
    return options


async def lock(session: AsyncSession, name: str) -> None:
    """Wait for other transactions that hold this name, and hold it until this one ends."""
    await session.exec(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))


def newest_revision() -> str:
    return max(file.name[:4] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))


async def upgrade(connection: AsyncConnection, revision: str = "head") -> None:
    from alembic import command, config, migration  # slow to import, and needed once

    def run(connection: Connection) -> None:
        connection.execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _MIGRATION_LOCK})
        found = migration.MigrationContext.configure(connection).get_current_revision() or ""
        if found > newest_revision():
            raise ConflictError(
                f"A newer Gofer has written this database: its tables are at revision {found}, "
                f"and this one knows up to {newest_revision()}. Upgrade Gofer, or restore a backup."
            )
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(_MIGRATIONS))
        command.upgrade(alembic, revision)

    await connection.run_sync(run)


class Database:
    """Single statements commit by themselves, in one round trip; `transaction` groups several."""

    def __init__(self, url: str, trust: TlsSettings | None = None) -> None:
        address = make_url(url)
        self.engine = create_async_engine(
            address.set(drivername="postgresql+asyncpg", query={}),
            connect_args=_connecting(address, trust),
            isolation_level="AUTOCOMMIT",
            pool_size=16,  # opened as needed, and kept: signing in again costs 60 ms of CPU
            max_overflow=0,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self.engine.sync_engine, "checkout", _replace_if_closed)
        self._transactional = self.engine.execution_options(isolation_level="READ COMMITTED")

    async def execute(self, statement: Executable, parameters: Any = None) -> Result[Any]:
        async with self.engine.connect() as connection:
            return await connection.execute(statement, parameters)

    async def add(self, *rows: SQLModel) -> None:
        """Insert rows of one table."""
        await self.execute(insert(type(rows[0])), [row.model_dump() for row in rows])

    async def update(self, row: Owned, **values: Any) -> None:
        """Change these columns of the stored row. The object is left as it is."""
        await self.execute(update(type(row)).where(*_identifying(row)).values(values))

    async def delete(self, row: Owned) -> None:
        await self.execute(delete(type(row)).where(*_identifying(row)))

    async def all(self, query: SelectOfScalar[T], plan_anew: bool = False) -> Sequence[T]:
        """`plan_anew` is for a query whose best index depends on its values."""
        async with self.transaction() if plan_anew else AsyncSession(self.engine) as session:
            if plan_anew:
                await (await session.connection()).execute(_PLAN_ANEW)
            return (await session.exec(query)).all()

    async def first(self, query: SelectOfScalar[T]) -> T | None:
        return next(iter(await self.all(query.limit(1))), None)

    async def get(self, table: type[OwnedT], org_id: str, row_id: str, what: str) -> OwnedT:
        """Another organization's row is reported as not found."""
        row = await self.first(owned(table, org_id).where(table.id == row_id))
        if row is None:
            raise NotFoundError(f"There is no {what} {row_id}.")
        return row

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncSession]:
        async with (
            AsyncSession(self._transactional, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    async def is_migrated(self) -> bool:
        """Newer tables count too: during an upgrade, the old version still runs on them."""
        try:
            found = await self.execute(text("SELECT version_num FROM alembic_version"))
        except ProgrammingError:  # there is no table yet
            return False
        except Exception as error:  # the driver's own, which never quote the password
            cause = getattr(error, "orig", error)
            raise UnavailableError(f"PostgreSQL (GOFER_DATABASE_URL) refused: {cause}") from None
        return bool((found.scalar() or "") >= newest_revision())

    async def migrate(self) -> None:
        """Bring the tables up to date. Safe to run from several processes at once."""
        async with self.atomically() as connection:
            await upgrade(connection)

    def atomically(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self._transactional.begin()

    async def close(self) -> None:
        await asyncio.shield(self.engine.dispose())
