"""Copying an installation's tables, objects and secrets, out of its servers and into others.

Temporal and NATS are left out: PostgreSQL is the record, and the reconciler gives each open run a
new workflow, which passes over the blocks that have ended.
"""

import csv
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

from asyncpg import InterfaceError, PostgresError
from minio.error import MinioException, S3Error
from sqlalchemy import MetaData, func, inspect, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection
from urllib3.exceptions import HTTPError

from gofer_cli.backups import archive, restored
from gofer_cli.failure import Failure
from gofer_common import quotas, temporal
from gofer_common.db import Database, upgrade
from gofer_common.errors import GoferError
from gofer_common.settings import Settings
from gofer_common.store import Store
from gofer_common.tables import Run
from gofer_vault.safe import Safe, ref_of

KEYS = "keys.json"
_SECRETS = "secrets.json"
_OBJECTS = "objects/"
_REVISION = "alembic_version"


@dataclass(frozen=True)
class Installation:
    settings: Settings
    db: Database
    store: Store
    safe: Safe


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Installation]:
    try:
        async with AsyncExitStack() as stack:
            db, safe = Database(settings.database_url.get_secret_value(), settings), Safe(settings)
            stack.push_async_callback(db.close)
            stack.callback(safe.close)
            await db.is_migrated()  # names a refusal
            yield Installation(settings, db, Store(settings), safe)
    except GoferError as error:
        raise Failure(str(error)) from None
    except (DBAPIError, PostgresError, InterfaceError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]  # the rest quotes a row
        raise Failure(f"PostgreSQL failed: {cause}") from None
    except (MinioException, HTTPError) as error:
        raise Failure(f"The store failed: {getattr(error, 'message', error)}") from None


async def save(source: Installation, writer: archive.Writer, api_key: str | None) -> None:
    """An object or secret is written before the row that names it, so they are read afterwards."""
    secrets = await source.safe.everything()  # before too, for one that is replaced meanwhile
    manifest = await _save_tables(source, writer)
    secrets |= await source.safe.everything()
    keys = {
        "link_secret": source.settings.link_secret.get_secret_value(),
        "operator_key": source.settings.operator_key.get_secret_value(),
        "api_key": api_key,
    }
    for name, document in ((_SECRETS, secrets), (KEYS, keys)):
        with writer.member(name) as member:
            member.write(json.dumps(document).encode())
    async for key in source.store.keys():
        await _save_object(source.store, writer, key)
    writer.finish(manifest)


async def _save_tables(source: Installation, writer: archive.Writer) -> archive.Manifest:
    async with source.db.atomically() as connection:
        await connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"))
        taken_at = await connection.scalar(select(func.now()))
        schema = MetaData()
        await connection.run_sync(schema.reflect)
        if _REVISION not in schema.tables:
            raise Failure("The database has none of Gofer's tables.")
        tables = [table.name for table in schema.sorted_tables if table.name != _REVISION]
        driver = await _driver(connection)
        for table in tables:
            with writer.member(f"tables/{table}.csv") as member:
                await driver.copy_from_table(table, output=member, format="csv", header=True)
        return archive.Manifest(
            kind="gofer-backup",
            format=archive.FORMAT,
            gofer=version("gofer"),
            taken_at=taken_at,
            revision=await connection.scalar(select(schema.tables[_REVISION])),
            bucket=source.store.bucket,
            tables=tables,
        )


async def _save_object(store: Store, writer: archive.Writer, key: str) -> None:
    chunks = store.stream(key)
    try:
        first = await anext(chunks, b"")
    except S3Error as error:
        if error.code == "NoSuchKey":  # deleted since it was listed
            return
        raise
    with writer.member(_OBJECTS + key) as member:
        member.write(first)
        async for chunk in chunks:
            member.write(chunk)


async def load(
    target: Installation, reader: archive.Reader, hold: bool, check_temporal: bool
) -> restored.Held:
    """The tables appear last, and all at once: services wait for them."""
    await _require_empty(target)
    manifest = reader.manifest
    async with target.db.atomically() as connection:
        await upgrade(connection, manifest.revision)
        for table in manifest.tables:
            await _load_table(connection, reader, table)
        await upgrade(connection)
        if check_temporal:
            await _require_no_workflows(target.settings, connection)
        held = await restored.settle(connection, manifest.taken_at, hold)
        for path, fields in json.loads(reader.read(_SECRETS)).items():
            await target.safe.write(ref_of(path), fields)
        for name, size in reader.sizes(_OBJECTS).items():
            with reader.open(name) as member:
                await target.store.write_from(name.removeprefix(_OBJECTS), member, size)
    return held


async def settle(target: Installation, moment: datetime, hold: bool) -> restored.Held:
    """For servers that were taken back to `moment` by their own tools."""
    async with target.db.atomically() as connection:
        if not await _has_tables(connection):
            raise Failure("The database has none of Gofer's tables.")
        await upgrade(connection)
        await _require_no_workflows(target.settings, connection)
        return await restored.settle(connection, moment, hold)


async def _load_table(connection: AsyncConnection, reader: archive.Reader, table: str) -> None:
    """With its triggers off, since what they wrote is in the backup too."""
    quoted = connection.dialect.identifier_preparer.quote(table)
    driver = await _driver(connection)
    await driver.execute(f"ALTER TABLE {quoted} DISABLE TRIGGER USER")
    with reader.open(f"tables/{table}.csv") as member:
        columns = next(csv.reader([member.readline().decode()]))
        await driver.copy_to_table(table, source=member, columns=columns, format="csv")
    await driver.execute(f"ALTER TABLE {quoted} ENABLE TRIGGER USER")


async def _require_empty(target: Installation) -> None:
    await target.store.create_bucket()
    async with target.db.atomically() as connection:
        used = {
            "the database (GOFER_DATABASE_URL)": await _has_tables(connection),
            "the bucket (GOFER_S3_BUCKET)": await anext(target.store.keys(), None),
            "Vault's engine `gofer`": await target.safe.everything(),
        }
    if names := [name for name, holds_data in used.items() if holds_data]:
        raise Failure(f"A restore overwrites nothing, and there is data in {', '.join(names)}.")


async def _require_no_workflows(settings: Settings, connection: AsyncConnection) -> None:
    """One would go on from where it stood, which the tables no longer know of."""
    await temporal.prepare(settings)
    client = await temporal.connect(settings)
    for row in (await connection.execute(select(Run).where(quotas.IS_OPEN))).mappings():
        if await temporal.status_of(client, Run(**row)):
            raise Failure(
                f"Temporal's namespace {client.namespace} already has a workflow for {row['id']}. "
                "Set GOFER_TEMPORAL_NAMESPACE to a new one, for the services too."
            )


async def _has_tables(connection: AsyncConnection) -> bool:
    return bool(await connection.run_sync(lambda sync: inspect(sync).get_table_names()))


async def _driver(connection: AsyncConnection) -> Any:
    """asyncpg's own connection, for COPY. It is in the transaction once a statement has run."""
    return (await connection.get_raw_connection()).driver_connection
