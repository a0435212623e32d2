import uuid

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support import agents


@pytest.fixture
def browser(stack):
    clients = []

    def browser(link=None):
        client = httpx.Client(
            base_url=stack.base_url, headers={"x-gofer-csrf": "1"}, trust_env=False, verify=False
        )
        clients.append(client)
        if link:
            assert client.post("/auth/link", json={"token": link.partition("#")[2]}).is_success
        return client

    yield browser
    for client in clients:
        client.close()


def invite(api, role):
    return api.post(
        "/v1/members", json={"email": f"{uuid.uuid4().hex}@Example.com", "role": role}
    ).json()


def test_a_link_signs_in_once_and_a_password_from_then_on(api, browser):
    invited = invite(api, "editor")
    first = browser(invited["link"])
    assert (
        browser().post("/auth/link", json={"token": invited["link"].partition("#")[2]}).status_code
        == 403
    )
    login = {"email": invited["member"]["email"].upper(), "password": "a long password"}
    cookie = first.post("/auth/password", json=login).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=strict" in cookie

    second = browser()
    assert second.get("/v1/runs").status_code == 403
    assert second.post("/auth/sign-in", json=login | {"password": "wrong"}).status_code == 403
    assert second.post("/auth/sign-in", json=login).json()["member"]["role"] == "editor"
    assert second.get("/v1/runs").is_success
    api.delete(f"/v1/members/{invited['member']['member_id']}")
    assert second.get("/auth/me").status_code == 401


def test_guessing_is_stopped(browser):
    stranger, guess = browser(), {"email": f"{uuid.uuid4().hex}@example.com", "password": "x"}
    assert [stranger.post("/auth/sign-in", json=guess).status_code for _ in range(11)] == [
        403
    ] * 10 + [429]


def test_a_cookie_does_nothing_from_another_page(stack, api, browser):
    editor = browser(invite(api, "editor")["link"])
    del editor.headers["x-gofer-csrf"]
    assert "x-gofer-csrf" in editor.post("/v1/folders", json={"title": "A"}).json()["detail"]
    cookie = {"cookie": "; ".join(map("=".join, editor.cookies.items()))}
    address = f"ws://127.0.0.1:{stack.port}/v1/runs/wr_1/live"
    for origin, status in ((stack.base_url, 404), ("http://127.0.0.1:1", 403)):
        with pytest.raises(InvalidStatus, match=str(status)):
            connect(address, origin=origin, additional_headers=cookie, proxy=None)


async def test_each_role_has_its_rights(api, seed, browser):
    admin, editor, viewer = (
        browser(invite(api, role)["link"]) for role in ("admin", "editor", "viewer")
    )
    assert [
        c.post("/v1/folders", json={"title": "A"}).status_code for c in (admin, editor, viewer)
    ] == [200, 200, 403]
    assert [c.get("/v1/api_keys").status_code for c in (admin, editor, viewer)] == [200, 403, 403]
    assert admin.put("/v1/model", json={"model": "mine"}).status_code == 403

    run = await seed.run("paused")
    await seed.pause(run)
    links = [c.get(f"/v1/runs/{run.id}").json()["pauses"][0]["url"] for c in (editor, viewer)]
    assert [browser().get(link).status_code for link in links] == [200, 403]


def test_the_owner_is_out_of_an_admins_reach(stack, browser):
    owner = browser(stack.gofer("studio").stdout.strip())
    assert "/sign-in#" in stack.output.read_text()
    assert owner.get("/v1/model").json()["can_change"]
    member_id = owner.get("/auth/me").json()["member"]["member_id"]
    assert (
        browser(invite(owner, "admin")["link"]).post(f"/v1/members/{member_id}/reset").status_code
        == 409
    )


def test_a_revoked_key_stops_working_but_never_the_last(stack, api):
    (first,) = api.get("/v1/api_keys").json()
    assert api.delete(f"/v1/api_keys/{first['api_key_id']}").status_code == 409
    with stack.client(api.post("/v1/api_keys", json={"name": "CI"}).json()["api_key"]) as other:
        assert other.delete(f"/v1/api_keys/{first['api_key_id']}").status_code == 204
        assert (api.get("/v1/runs").status_code, other.get("/v1/runs").status_code) == (403, 200)


def test_two_editors_cannot_overwrite_each_other_and_usage_counts_runs(api):
    agent_id = agents.save(api, [agents.block("wait", "a", wait_sec=0)])
    file = {"json_definition": api.get(f"/v1/agents/{agent_id}/definition").json()}
    saves = [
        api.post(f"/v1/agents/{agent_id}?base_version=1", json=file).status_code for _ in range(2)
    ]
    assert saves == [200, 409]
    agents.complete(api, agent_id)
    assert [(day["runs"], day["completed"]) for day in api.get("/v1/usage").json()] == [(1, 1)]
