import httpx
import pytest
from sqlmodel import select

from gofer_api.auth import digest
from gofer_common.platform import connect
from gofer_common.tables import ApiKey
from tests.api.seeding import Seeder
from tests.support.site import Response


@pytest.fixture
async def seed(stack, api):
    """Writes records for the organization of `api`."""
    async with connect(stack.settings, "tests") as platform:
        query = select(ApiKey).where(ApiKey.key_hash == digest(api.headers["x-api-key"]))
        yield Seeder(platform, await platform.db.first(query))


@pytest.fixture(scope="session")
def anonymous(stack):
    with httpx.Client(base_url=stack.base_url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def receiver(site):
    """Answers a POST to `/<status>` with that status, and a body that never comes whole."""
    for status in (200, 204, 307, 403, 404, 429, 503):
        headers = {"Location": "/200", "Content-Length": 10**12}
        site[f"POST /{status}"] = Response(status=status, headers=headers)
    return site
