"""Who may call what."""

import re
from uuid import uuid4

from sqlmodel import select

from gofer_common.tables import ApiKey
from tests.api.seeding import login, routine


def operations(anonymous, prefix):
    paths = anonymous.get("/openapi.json").json()["paths"]
    return [(method, path) for path in paths if path.startswith(prefix) for method in paths[path]]


def test_health_and_docs_need_no_key(anonymous):
    assert anonymous.get("/healthz").json() == {"status": "ok"}
    assert "/openapi.json" in anonymous.get("/docs").text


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
    run = await seed.run(webhook_url=f"{receiver.url}/200")
    ids = {
        "run_id": run.id,
        "artifact_id": (await seed.artifact(run, "download", "a.pdf")).id,
        "credential_id": api.post("/v1/credentials", json=login()).json()["credential_id"],
        "routine_id": api.post("/v1/routines", json=routine()).json()["routine_id"],
    }
    upload = api.post("/v1/upload_file", files={"file": ("a.txt", b"a")}).json()["s3_uri"]
    stranger = {"x-api-key": stack.new_org()}

    def call(client, method, path, **options):
        body = login() if path.endswith("/update") else None
        return client.request(method, path.format(**ids), json=body, **options)

    by_id = [(method, path) for method, path in operations(anonymous, "/v1") if "{" in path]
    for method, path in by_id:
        assert call(anonymous, method, path, headers=stranger).status_code == 404, path
    for method, path in operations(anonymous, "/v1"):
        if method == "get" and "{" not in path:
            assert anonymous.get(path, headers=stranger).json() == [], path
    for grant in ({"credential_ids": [ids["credential_id"]]}, {"files": [upload]}):
        reply = anonymous.post("/v1/run/tasks", json={"prompt": "Go", **grant}, headers=stranger)
        assert reply.status_code == 422
    assert receiver.requests == []

    # The same calls work for the owner, so it was the organization that they were refused for.
    for method, path in sorted(by_id, key=lambda operation: "delete" in "".join(operation)):
        assert call(api, method, path).is_success, path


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
