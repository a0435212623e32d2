"""Fixtures for calling a service's code in the test's own process.

They use the shared stack's servers but a database of their own, so that their settings and runs
disturb no other test. Import them into a conftest.
"""

import asyncio
import uuid

import pytest
from pydantic import SecretStr
from sqlalchemy import delete, make_url, text

from gofer_common.db import Database
from gofer_common.ids import new_id
from gofer_common.platform import connect
from gofer_common.tables import ConfigValue, Organization, Run


async def create_empty_database(url):
    name = f"scratch_{uuid.uuid4().hex}"
    scratch_url = make_url(url).set(database=name).render_as_string(hide_password=False)
    shared = Database(url)
    await shared.execute(text(f"CREATE DATABASE {name}"))
    await shared.close()
    return scratch_url


async def _create_database(url):
    scratch_url = await create_empty_database(url)
    scratch = Database(scratch_url)
    await scratch.migrate()
    await scratch.close()
    return scratch_url


@pytest.fixture(scope="session")
def scratch_settings(stack):
    url = asyncio.run(_create_database(stack.settings.database_url.get_secret_value()))
    # Another link secret gives other digests, so sealed settings never share a path in Vault.
    changes = {"database_url": SecretStr(url), "link_secret": SecretStr(uuid.uuid4().hex)}
    return stack.settings.model_copy(update=changes)


@pytest.fixture
async def platform(scratch_settings):
    """Starts with no setting."""
    async with connect(scratch_settings, "test") as platform:
        await platform.db.execute(delete(ConfigValue))
        yield platform


async def add_org(platform):
    org_id = new_id("o")
    await platform.db.add(Organization(id=org_id, name=org_id))
    return org_id


async def add_run(platform, org_id=None, **fields):
    run = Run(
        id=new_id("tsk"),
        org_id=org_id or await add_org(platform),
        run_type="task_v2",
        title="A test",
        request={},
        spec={},
        **fields,
    )
    await platform.db.add(run)
    return run
