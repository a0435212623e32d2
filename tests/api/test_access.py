"""Who may call what."""

import re
from uuid import uuid4

from fastapi.routing import APIWebSocketRoute
from sqlmodel import select
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from gofer_api.browsers import live_page
from gofer_api.browsers import sockets as browser_sockets
from gofer_common.tables import ApiKey
from tests.api.records import one_of_each
from tests.api.seeding import NOTHING, agent_file, login
from tests.support import agents

PUBLIC = "/v1/agents/schema.json"


def operations(anonymous, prefix):
    paths = anonymous.get("/openapi.json").json()["paths"]
    del paths[PUBLIC]
    return [(method, path) for path in paths if path.startswith(prefix) for method in paths[path]]


def sockets():
    """Streams that the OpenAPI schema leaves out."""
    routers = {"/v1": browser_sockets.router, "": live_page.router}
    return [
        prefix + route.path
        for prefix, router in routers.items()
        for route in router.routes
        if isinstance(route, APIWebSocketRoute)
    ]


def handshake(stack, path, headers):
    try:
        with connect(f"ws://127.0.0.1:{stack.port}{path}", additional_headers=headers, proxy=None):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


def test_health_docs_and_the_agent_schema_need_no_key(anonymous):
    assert anonymous.get("/healthz").json() == {"status": "ok"}
    assert "/openapi.json" in anonymous.get("/docs").text
    assert "workflow_definition" in anonymous.get(PUBLIC).json()["properties"]


def test_every_route_refuses_a_missing_or_wrong_key(anonymous, api, stack):
    tenant_key = api.headers["x-api-key"]
    wrong_keys = {
        "/v1": [{}, {"x-api-key": "gofer_é".encode()}, {"x-api-key": stack.operator_key}],
        "/operator": [{}, {"x-operator-key": tenant_key}, {"x-api-key": tenant_key}],
    }
    for prefix, attempts in wrong_keys.items():
        assert operations(anonymous, prefix)
        for method, path in operations(anonymous, prefix):
            for headers in attempts:
                reply = anonymous.request(method, re.sub(r"\{\w+\}", "x", path), headers=headers)
                assert (reply.status_code, "key" in reply.json()["detail"]) == (403, True), path


async def test_no_route_reaches_another_organizations_records(
    anonymous, api, stack, seed, receiver
):
    stranger = {"x-api-key": stack.new_org()}
    lists = [
        path for method, path in operations(anonymous, "/v1") if method == "get" and "{" not in path
    ]
    at_first = {path: anonymous.get(path, headers=stranger).json() for path in lists}
    records = await one_of_each(api, seed, receiver.url)
    ids, bodies, run, upload = records.ids, records.bodies, records.run, records.upload
    agent_id, session = ids["agent_id"], {"browser_session_id": ids["browser_session_id"]}
    driven = {"browser_session_id": api.post("/v1/browser_sessions").json()["browser_session_id"]}
    other_ids = {
        **{
            f"/v1/browser_sessions/{{browser_session_id}}/{verb}": driven
            for verb in ("drive", "observe", "act")
        },
        "/v1/runs/{run_id}": {"run_id": (await seed.run()).id},
        "/v1/tag-values/{key}": {"key": "team"},
        "/v1/tag-keys/{key}": {"key": "tier"},
        "/v1/agents/runs/{run_id}/retry": {"run_id": (await seed.run()).id},
    }

    def call(client, method, path, **options):
        body = None if method == "get" else bodies.get(f"{method} {path}", bodies.get(path, {}))
        address = path.format(**ids | other_ids.get(path, {}))
        return client.request(method, address, json=body, **options)

    by_id = [(method, path) for method, path in operations(anonymous, "/v1") if "{" in path]
    for method, path in by_id:
        assert call(anonymous, method, path, headers=stranger).status_code == 404, path
    asked = {"workflow_permanent_ids": agent_id, "workflow_run_ids": run.id}
    for path in ("/v1/workflow-tags", "/v1/run-tags"):
        assert "prod" in api.get(path, params=asked).text
        assert "prod" not in anonymous.get(path, params=asked, headers=stranger).text
    for path in lists:
        listed = anonymous.get(path, headers=stranger)
        assert listed.json() == at_first[path], path
        assert not any(row_id in listed.text for row_id in (run.org_id, run.id, agent_id)), path
    for grant in ({"credential_ids": [ids["credential_id"]]}, {"files": [upload]}, session):
        reply = anonymous.post("/v1/run/tasks", json={"prompt": "Go", **grant}, headers=stranger)
        assert reply.status_code == 422
    for path in sockets():
        address = path.format(session_id=ids["browser_session_id"], run_id=records.watched.id)
        assert handshake(stack, address, stranger) in (403, 404), path
        if path.startswith("/v1"):  # the other takes a signed link, and no key
            assert handshake(stack, address, {"x-api-key": api.headers["x-api-key"]}) == 101, path
    assert receiver.requests == []

    # The same calls work for the owner, so it was the organization that they were refused for.
    def destroys(operation):
        return (
            operation[1].endswith(("/delete", "/close")),
            operation[0] == "delete",
            operation[1].endswith("/rollback"),
        )

    for method, path in sorted(by_id, key=destroys):
        # Nothing was taught, the Copilot has asked nothing, and the observation is out of date.
        expected = (
            (409,)
            if ("/teaching" in path and method == "post")
            or path.endswith(("{conversation_id}/approve", "/act"))
            else (200, 204)
        )
        reply = call(api, method, path)
        assert reply.status_code in expected, (method, path, reply.text)


async def test_no_body_names_another_organizations_records(api, stack, seed):
    theirs = await seed.run("running")
    pause, block = await seed.pause(theirs), await seed.block(theirs, "Theirs", status="completed")
    agent_id = agents.save(api, [NOTHING])
    folder_id = api.post("/v1/folders", json={"title": "Theirs"}).json()["folder_id"]
    credential_id = api.post("/v1/credentials", json=login()).json()["credential_id"]
    upload = api.post("/v1/upload_file", files={"file": ("a.txt", b"a")}).json()["s3_uri"]

    with stack.client(stack.new_org()) as other:
        inputs = [agents.parameter("login", "credential_id"), agents.parameter("cv", "file_url")]
        own = agents.save(other, [NOTHING], inputs, folder_id=folder_id)
        assert other.get(f"/v1/agents/{own}").json()["folder_id"] is None
        given = {"agent_id": own, "parameters": {"login": credential_id, "cv": upload}}
        refused = other.post("/v1/run/agents", json=given)
        assert (refused.status_code, refused.text.count("Input ")) == (400, 2)

        own_run = agents.start(other, agents.save(other, [NOTHING]))
        file = {"json_definition": agent_file()}
        for reply in (
            other.post("/v1/run/agents", json={"agent_id": agent_id}),
            other.post("/v1/agents", json=file, params={"folder_id": folder_id}),
            other.put(f"/v1/agents/{own}/folder", json={"folder_id": folder_id}),
            other.post(f"/v1/runs/{own_run}/pauses/{pause.id}", json={"answer": "yes"}),
            other.get(f"/v1/runs/{own_run}/blocks/{block.id}/output"),
        ):
            assert reply.status_code == 404, reply.url


async def test_bulk_cancel_leaves_another_organizations_run_alone(anonymous, stack, seed):
    run = await seed.run("running")
    reply = anonymous.post(
        "/v1/runs/cancel", json={"run_ids": [run.id]}, headers={"x-api-key": stack.new_org()}
    )
    assert reply.json() == {"cancelled": [], "failed": [run.id]}
    row = await seed.platform.db.get(type(run), run.org_id, run.id, "run")
    assert row.cancel_requested_at is None


async def test_the_operator_issues_keys_that_are_stored_only_as_hashes(anonymous, stack, seed):
    operator = {"x-operator-key": stack.operator_key}
    name = f"Acme/{uuid4()}"

    def post(path, **options):
        return anonymous.post(f"/operator/organizations{path}", headers=operator, **options)

    first = post("", json={"name": name}).json()
    second = post(f"/{name}/keys").json()

    assert (second["organization_id"], second["name"]) == (first["organization_id"], name)
    assert second["api_key"] != first["api_key"]
    stored = repr(await seed.platform.db.all(select(ApiKey)))
    for issued in (first, second):
        assert anonymous.get("/v1/runs", headers={"x-api-key": issued["api_key"]}).json() == []
        assert issued["api_key"] not in stored
    assert post("", json={"name": name}).status_code == 409
    assert post("/nobody/keys").status_code == 404
