from datetime import timedelta

import hvac
import pytest
from sqlmodel import SQLModel, select

from gofer_common import events
from gofer_common.tables import now
from gofer_orchestrator import retention
from tests.api.seeding import login
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.site import Response, attachment
from tests.support.stack import wait_for


@pytest.fixture
def fetch(site):
    site["/file"] = attachment("a.pdf", b"%PDF-1")
    return block("http_request", "fetch", url=f"{site.url}/file", save_response_as_file=True)


def objects(platform, prefix):
    return list(platform.store._client.list_objects(platform.store.bucket, prefix, recursive=True))


async def event_count(platform, org_id):
    stream = platform.bus.connection.jetstream()
    info = await stream.stream_info(events.STREAM, events.subject(org_id, "*"))
    return sum((info.state.subjects or {}).values())


async def test_old_runs_go_with_their_files_and_a_rerun_never_without_its_original(
    new_tenant, platform, site, fetch
):
    api, other = new_tenant(retention_days=7, audit_days=30), new_tenant()
    site["POST /send"] = Response(status=500)
    blocks = [fetch, block("http_request", "send", method="POST", url=f"{site.url}/send")]
    failed = agents.run(api, agents.save(api, blocks))["run_id"]
    between = now()
    rerun = runs.wait(api, api.post(f"/v1/runs/{failed}/rerun").json()["run_id"])
    kept = agents.complete(other, agents.save(other, [fetch]))
    assert failed in api.delete(f"/v1/runs/{rerun['run_id']}").json()["detail"]

    await retention.expire(platform, between + timedelta(days=7))
    assert api.get(rerun["downloaded_files"][0]["url"]).content == b"%PDF-1"
    assert await event_count(platform, api.org_id)

    await retention.expire(platform, now() + timedelta(days=7))
    assert api.get("/v1/runs").json() == objects(platform, f"{api.org_id}/") == []
    assert await event_count(platform, api.org_id) == 0
    assert api.get("/v1/quotas").json()["used"]["storage_mb"] == 0
    assert api.get("/v1/audit").json()

    await retention.expire(platform, now() + timedelta(days=30))
    assert api.get("/v1/audit").json() == []
    assert other.get(kept["downloaded_files"][0]["url"]).content == b"%PDF-1"


@pytest.mark.slow
async def test_deleting_an_organization_leaves_nothing_of_it(new_tenant, stack, platform, fetch):
    api, other = new_tenant(concurrent_runs=1), new_tenant()
    for client in (api, other):
        client.post("/v1/credentials", json=login()).raise_for_status()
        agents.complete(client, agents.save(client, [fetch]))
    napping = agents.save(api, [block("wait", "nap", wait_sec=600)])
    run_id = agents.start(api, napping)
    agents.start(api, napping)
    assert api.delete(f"/v1/runs/{run_id}").status_code == 409
    hourly = {"timezone": "UTC", "interval_seconds": 3600}
    api.post(f"/v1/agents/{napping}/schedules", json=hourly).raise_for_status()
    api.post("/v1/browser_sessions", json={"generate_browser_profile": True}).raise_for_status()
    vault = hvac.Client(stack.settings.vault_url, stack.settings.vault_token.get_secret_value())

    def with_secrets():
        return vault.secrets.kv.v2.list_secrets("", "gofer")["data"]["keys"]

    def listed():
        pages = (f"/operator/organizations?page_size=500&page={page}" for page in range(1, 5))
        return str([stack.operator("GET", page) for page in pages])

    assert f"{api.org_id}/" in with_secrets()
    stack.operator("DELETE", f"/operator/organizations/{api.name}?confirm={api.name}")
    assert api.get("/v1/runs").status_code == 403
    wait_for(lambda: api.org_id not in listed(), "the deletion", 90)

    for table in SQLModel.metadata.sorted_tables:
        if "org_id" in table.c:
            left = await platform.db.execute(select(table).where(table.c.org_id == api.org_id))
            assert left.all() == [], table.name
    assert objects(platform, f"{api.org_id}/") == []
    assert await event_count(platform, api.org_id) == 0
    assert f"{api.org_id}/" not in with_secrets()
    assert f"{other.org_id}/" in with_secrets()
    assert objects(platform, f"{other.org_id}/")
    [entry] = stack.operator("GET", f"/operator/audit?target={api.name}")
    assert entry["action"] == "delete_organization"
