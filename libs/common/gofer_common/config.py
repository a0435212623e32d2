"""Settings that the operator changes while the stack runs, named as in the environment.

A setting can have a value from the environment and a saved one; the newer of the two counts.
An empty saved value records that the setting was unset, so it hides an older environment's.
"""

import hmac
from collections.abc import Mapping
from typing import Literal, TypedDict

from sqlalchemy import func
from sqlmodel import col, select

from gofer_common import config_values
from gofer_common.config_names import NAMES, SECRET_NAMES, from_environment
from gofer_common.contracts import vault
from gofer_common.db import Database
from gofer_common.platform import Platform
from gofer_common.tables import ConfigValue, now

Source = Literal["saved", "environment"]

UPDATED = "gofer.config.updated"  # a NATS subject; only a hint, since readers go to the table

_LOCK = 0x636F6E666967
_OLDEST_FIRST = select(ConfigValue).order_by(col(ConfigValue.modified_at))


class Shown(TypedDict):
    name: str
    value: str
    source: str


async def current(db: Database) -> dict[str, ConfigValue]:
    newest = {row.name: row for row in await db.all(_OLDEST_FIRST)}
    return {name: row for name, row in newest.items() if row.value}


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
    return (await platform.bus.call(vault.CONFIG_SECRET, request)).value


async def load_environment(platform: Platform) -> None:
    """Make this process's environment the only one: what a former one gave is gone."""
    await update(platform, "environment", dict.fromkeys(NAMES) | from_environment())


async def update(platform: Platform, source: Source, values: Mapping[str, str | None]) -> list[str]:
    """Write all of `values` or none; None unsets. Returns the names whose effect changed."""
    texts = {name: (value or "").strip() for name, value in values.items()}
    config_values.check(texts)
    async with platform.db.transaction() as lock:
        await lock.exec(select(func.pg_advisory_xact_lock(_LOCK)))
        before = await current(platform.db)
        await _write(platform, source, texts, before)
        after = await current(platform.db)
    await platform.bus.connection.publish(UPDATED)
    return [name for name in texts if _value(before, name) != _value(after, name)]


async def _write(
    platform: Platform, source: Source, texts: dict[str, str], counting: dict[str, ConfigValue]
) -> None:
    query = select(ConfigValue).where(ConfigValue.source == source)
    former = {row.name: row for row in await platform.db.all(query)}
    rows = [
        ConfigValue(name=name, source=source, value=_stored(platform, name, text))
        for name, text in texts.items()
    ]
    if source == "environment":
        # A shell that still exports an old value must not undo what was saved since.
        rows = [row for row in rows if row.value != _value(former, row.name)]
    else:
        rows = [row for row in rows if row.value or row.name in counting or row.name in former]

    # Each value has a path of its own, so a failure part-way changes no secret that is in use.
    for row in filter(_is_sealed, rows):
        seal = vault.Seal(**_reference(row).model_dump(), fields={"value": texts[row.name]})
        await platform.bus.call(vault.SEAL, seal)
    async with platform.db.transaction() as session:
        for row in rows:
            row.modified_at = now()
            merged = await session.merge(row)
            if source == "environment" and not row.value:
                await session.delete(merged)
    for row in rows:
        old = former.get(row.name)
        if old and _is_sealed(old) and old.value != row.value:
            await platform.bus.call(vault.FORGET, _reference(old))


def _value(rows: dict[str, ConfigValue], name: str) -> str:
    return rows[name].value if name in rows else ""


def _stored(platform: Platform, name: str, text: str) -> str:
    if not text or name not in SECRET_NAMES:
        return text
    # Keyed, so that a copy of the database can't be used to test guesses.
    key = hmac.digest(
        platform.settings.link_secret.get_secret_value().encode(), b"config", "sha256"
    )
    return hmac.digest(key, text.encode(), "sha256").hex()


def _is_sealed(row: ConfigValue) -> bool:
    return row.name in SECRET_NAMES and bool(row.value)


def _sealed_as(row: ConfigValue) -> str:
    return f"{row.source}/{row.name}/{row.value}"


def _reference(row: ConfigValue) -> vault.SecretRef:
    return vault.SecretRef(org_id=vault.PLATFORM, kind="config", name=_sealed_as(row))
