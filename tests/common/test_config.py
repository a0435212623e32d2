import asyncio
import hashlib
import json

import pytest
from sqlmodel import select

from gofer_common import config
from gofer_common.config_names import NAMES
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.tables import ConfigValue

KEY = "sk-very-secret"


async def values(platform):
    return {row["name"]: row["value"] for row in await config.shown(platform.db)}


@pytest.fixture
def start_with(platform, monkeypatch):
    async def start(**environment):
        for name in NAMES:
            monkeypatch.setenv(name, environment.get(name, ""))
        await config.load_environment(platform)

    return start


async def test_the_newest_value_counts_and_a_stale_shell_changes_nothing(platform):
    async def update(source, model):
        changed = await config.update(platform, source, {"GOFER_MODEL": model})
        return bool(changed), (await values(platform)).get("GOFER_MODEL")

    assert await update("environment", "a") == (True, "a")
    assert await update("saved", "b") == (True, "b")
    assert await update("environment", "a") == (False, "b")
    assert await update("environment", "c") == (True, "c")
    assert await update("saved", "b") == (True, "b")
    assert await update("saved", None) == (True, None)
    assert await update("environment", "c") == (False, None)
    assert await update("environment", "d") == (True, "d")
    assert await update("environment", None) == (True, None)


async def test_a_start_drops_the_former_environment_and_keeps_what_was_saved(platform, start_with):
    await start_with(GOFER_MODEL="a", GOFER_ALLOW_HOSTS="10.0.0.1", OPENAI_API_KEY=KEY)
    key_row = (await config.current(platform.db))["OPENAI_API_KEY"]
    await config.update(platform, "saved", {"GOFER_MODEL": "b", "GOFER_MODEL_TIMEOUT": "9"})
    await start_with(GOFER_MODEL="a")
    assert await values(platform) == {"GOFER_MODEL": "b", "GOFER_MODEL_TIMEOUT": "9"}
    with pytest.raises(NotFoundError):
        await config.secret(platform, key_row)


async def test_a_secret_is_in_vault_alone_until_it_is_replaced(platform):
    await config.update(platform, "saved", {"OPENAI_API_KEY": f" {KEY}\n"})
    [row] = await platform.db.all(select(ConfigValue))
    assert KEY not in row.value
    assert row.value != hashlib.sha256(KEY.encode()).hexdigest()
    assert await config.secret(platform, row) == KEY
    assert await config.shown(platform.db) == [
        {"name": "OPENAI_API_KEY", "value": "(set)", "source": "saved"}
    ]
    assert await config.update(platform, "saved", {"OPENAI_API_KEY": KEY}) == []
    assert await config.secret(platform, row) == KEY

    assert await config.update(platform, "saved", {"OPENAI_API_KEY": "new"}) == ["OPENAI_API_KEY"]
    with pytest.raises(NotFoundError):
        await config.secret(platform, row)


async def test_many_updates_at_once_leave_a_key_that_matches_its_model(platform):
    """More of them than the database has connections."""
    updates = [{"GOFER_MODEL": f"m{n}", "GOFER_MODEL_API_KEY": f"key-m{n}"} for n in range(20)]
    await asyncio.gather(*(config.update(platform, "saved", update) for update in updates))
    rows = await config.current(platform.db)
    key = await config.secret(platform, rows["GOFER_MODEL_API_KEY"])
    assert key == f"key-{rows['GOFER_MODEL'].value}"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("GOFER_MODLE", "a", "Did you mean GOFER_MODEL?"),
        ("GOFER_MODEL", "two words", "LiteLLM model name"),
        ("GOFER_MODEL", "a\0b", "LiteLLM model name"),
        ("GOFER_MODEL", "a" * 100_001, "longer than 100,000"),
        ("GOFER_MODEL_BASE_URL", "localhost:8080", "http:// or https://"),
        ("GOFER_MODEL_BASE_URL", f"https://me:{KEY}@example.com", "no user name or password"),
        ("GOFER_MODEL_TIMEOUT", "0", "number of seconds"),
        ("GOFER_MODEL_TIMEOUT", "nan", "number of seconds"),
        ("GOFER_MODEL_TIMEOUT", "5m", "number of seconds"),
        ("GOFER_ALLOW_HOSTS", "a, http://b", "'http://b'"),
        ("OPENAI_API_KEY", f"Bearer {KEY}", "one word"),
        ("GOFER_MODEL_ROUTES", "{", "must be JSON"),
        ("GOFER_MODEL_ROUTES", "[" * 5000, "must be JSON"),
        ("GOFER_MODEL_ROUTES", '{"a": []}', "a: List should have at least 1 item"),
        ("GOFER_MODEL_ROUTES", json.dumps({"a": [{"model": "m", "key": KEY}]}), "a.0.key: must be"),
        ("GOFER_MODEL_ROUTES", json.dumps({"a": [{"model": "m", "api_key": KEY}]}), "a.0.api_key"),
    ],
    ids=lambda value: value[:24],
)
async def test_a_bad_value_is_named_and_nothing_is_written(platform, name, value, cause):
    with pytest.raises(InvalidError) as error:
        await config.update(platform, "saved", {"GROQ_API_KEY": "fine", name: value})
    assert name in str(error.value)
    assert cause in str(error.value)
    assert KEY not in str(error.value)
    assert await values(platform) == {}
