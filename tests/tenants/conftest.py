import uuid
from contextlib import ExitStack

import pytest

from gofer_common.platform import connect


@pytest.fixture
def new_tenant(stack):
    """A client that knows its organization's `name` and `org_id`."""

    def new(on=stack, name=None, **quotas):
        body = {"name": name or f"tenant-{uuid.uuid4().hex}"}
        made = on.operator("POST", "/operator/organizations", body)
        on.set_quotas(made["name"], **quotas)
        client = clients.enter_context(on.client(made["api_key"]))
        client.name, client.org_id = made["name"], made["organization_id"]
        return client

    with ExitStack() as clients:
        yield new


@pytest.fixture
async def platform(stack):
    async with connect(stack.settings, "tests") as platform:
        yield platform
