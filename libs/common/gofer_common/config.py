"""Settings that the operator changes while the stack runs, named as in the environment.

A setting can have a value from the environment and a saved one; the newer of the two counts.
An empty saved value records that the setting was unset, so it hides an older environment's.
"""

import hmac
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Literal, TypedDict

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from gofer_common import access, config_values
from gofer_common.config_names import NAMES, SECRET_NAMES, from_environment
from gofer_common.contracts import vault
from gofer_common.db import Database, lock
from gofer_common.platform import Platform
from gofer_common.tables import ConfigValue

Source = Literal["saved", "environment"]

UPDATED = access.CONFIG_UPDATED  # a NATS subject; only a hint, since readers go to the table

_OLDEST_FIRST = select(ConfigValue).order_by(col(ConfigValue.modified_at))


class Shown(TypedDict):
    name: str
    value: str
    source: str


async def current(db: Database) -> dict[str, ConfigValue]:
    return _counting(await db.all(_OLDEST_FIRST))


async def shown(db: Database) -> list[Shown]:
    rows = await current(db)
    return [
        Shown(name=name, value="(set)" if name in SECRET_NAMES else row.value, source=row.source)
        for name in NAMES
        if (row := rows.get(name))
    ]


async def secret(platform: Platform, row: ConfigValue) -> str:
    """The secret that `row` holds the digest of."""
    request = vault.ConfigSecret(org_id=vault.PLATFORM, name=_sealed_as(row))
    return (await platform.bus.call(vault.READ_BY[row.name], request)).value


async def load_environment(platform: Platform) -> None:
    """Make this process's environment the only one: what a former one gave is gone."""
    await update(platform, "environment", dict.fromkeys(NAMES) | from_environment())


async def update(platform: Platform, source: Source, values: Mapping[str, str | None]) -> list[str]:
    """Write all of `values` or none; None unsets. Returns the names whose effect changed."""
    texts = {name: (value or "").strip() for name, value in values.items()}
    config_values.check(texts)
    async with _alone(platform.db) as (session, rows):
        before = _values(rows)
        sealed_before = [_reference(row) for row in rows if _is_sealed(row)]
        own = {row.name: row.value for row in rows if row.source == source}
        for name, text in texts.items():
            row = ConfigValue(name=name, source=source, value=_stored(platform, name, text))
            # A shell that still exports an old value must not undo what was saved since.
            if source == "environment" and row.value == own.get(name, ""):
                continue
            await _write(platform, session, row, text)
        after = _values((await session.exec(_OLDEST_FIRST)).all())
    await _forget_unused(platform, sealed_before)
    await platform.bus.connection.publish(UPDATED)
    return [name for name in texts if before.get(name) != after.get(name)]


@asynccontextmanager
async def _alone(db: Database) -> AsyncIterator[tuple[AsyncSession, Sequence[ConfigValue]]]:
    """A transaction that no other writer overlaps, and the rows at its start."""
    async with db.transaction() as session:
        await lock(session, "config")
        yield session, (await session.exec(_OLDEST_FIRST)).all()


async def _write(platform: Platform, session: AsyncSession, row: ConfigValue, text: str) -> None:
    if _is_sealed(row):
        # Each value has a path of its own, so a failure part-way changes no secret that is in use.
        seal = vault.Seal(**_reference(row).model_dump(), fields={"value": text})
        await platform.bus.call(vault.SEAL, seal)
    merged = await session.merge(row)
    if row.source == "environment" and not row.value:
        await session.delete(merged)


async def _forget_unused(platform: Platform, references: list[vault.SecretRef]) -> None:
    async with _alone(platform.db) as (_, rows):
        used = {_sealed_as(row) for row in rows}
        for reference in references:
            if reference.name not in used:
                await platform.bus.call(vault.FORGET, reference)


def _counting(rows: Sequence[ConfigValue]) -> dict[str, ConfigValue]:
    newest = {row.name: row for row in rows}
    return {name: row for name, row in newest.items() if row.value}


def _values(rows: Sequence[ConfigValue]) -> dict[str, str]:
    return {name: row.value for name, row in _counting(rows).items()}


def _stored(platform: Platform, name: str, text: str) -> str:
    if not text or name not in SECRET_NAMES:
        return text
    return hmac.digest(platform.settings.keyed_digest(b"config"), text.encode(), "sha256").hex()


def _is_sealed(row: ConfigValue) -> bool:
    return row.name in SECRET_NAMES and bool(row.value)


def _sealed_as(row: ConfigValue) -> str:
    return f"{row.source}/{row.name}/{row.value}"


def _reference(row: ConfigValue) -> vault.SecretRef:
    return vault.SecretRef(org_id=vault.PLATFORM, kind="config", name=_sealed_as(row))
