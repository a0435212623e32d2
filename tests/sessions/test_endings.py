"""Sessions that run out or are lost, and state that outlasts a browser."""

import json
import os
import threading

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from playwright.sync_api import sync_playwright
from sqlmodel import select, update
from websockets.exceptions import ConnectionClosed

from gofer_common import profiles
from gofer_common.browser_state import States
from gofer_common.bus import Request
from gofer_common.contracts import vault
from gofer_common.platform import connect
from gofer_common.tables import BlockRun, BrowserProfile, BrowserSession, now
from tests.sessions.conftest import Live
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.model import done
from tests.support.split import SplitStack
from tests.support.stack import wait_for


@pytest.mark.slow
async def test_a_session_that_runs_out_fails_its_run_and_those_that_wait(
    api, stack, site, model, open_session
):
    site["/"], asked, over = "Hello", threading.Event(), threading.Event()
    model.brain = lambda view: asked.set() or (over.wait(60) and done("Hello"))
    session_id = open_session(url=site.url)["browser_session_id"]
    started = [runs.start(api, "Read", browser_session_id=session_id) for _ in range(2)]
    assert asked.wait(60)
    path = f"/v1/browser_sessions/{session_id}"
    assert api.get(path).json()["runnable_id"] == started[0]
    assert api.get(f"/v1/runs/{started[1]}").json()["status"] == "queued"

    with Live(api.get(path).json()["app_url"]) as live:
        async with connect(stack.settings, "test") as platform:
            mine = update(BrowserSession).where(BrowserSession.id == session_id)
            await platform.db.execute(mine.values(expires_at=now()))
        with pytest.raises(ConnectionClosed):
            live.until(type="never")
    assert api.get(path).json()["status"] == "timeout"
    over.set()

    for run_id in started:
        assert "has run out of time" in runs.wait(api, run_id)["failure_reason"]
    profile = {"name": "too late", "browser_session_id": session_id}
    assert "its state is gone" in api.post("/v1/browser_profiles", json=profile).text


async def test_state_of_the_first_format_still_opens(api, stack, site, open_session):
    site["/"] = "<script>fetch(`/seen?${localStorage.k}`)</script>"
    org_id = open_session()["organization_id"]
    cookie = {"name": "sid", "value": "old", "domain": "127.0.0.1", "path": "/", "httpOnly": True}
    storage = {site.url: {"local": {"k": "v=1"}, "session": {}}}
    old = {"format": 1, "cookies": [cookie], "storage": storage, "url": site.url}
    old |= {"lines": [], "fields": [], "typed": [["cred_1", site.url, "{{login.password}}"]]}
    async with connect(stack.settings, "test") as platform:
        secret = await platform.bus.call(vault.DATA_KEY, Request(org_id=org_id))
        key, nonce = profiles.state_key(org_id, "bp_old"), os.urandom(12)
        cipher = AESGCM(bytes.fromhex(secret.value))
        await platform.store.write(
            key, nonce + cipher.encrypt(nonce, json.dumps(old).encode(), key.encode())
        )
        await platform.db.add(BrowserProfile(id="bp_old", org_id=org_id, name="old"))

    open_session(url=site.url, browser_profile_id="bp_old")

    [seen] = wait_for(lambda: site.received("/seen", "GET"), "the page")
    assert (seen.query, seen.headers["cookie"]) == ({"v": "1"}, "sid=old")


@pytest.mark.slow
async def test_a_checkpoint_holds_the_databases_of_sites_that_were_left(
    api, stack, portal, new_site
):
    other = new_site()
    other["/"] = "Elsewhere"
    goal = {"navigation_goal": "Get in", "parameter_keys": ["login"], "url": portal.url}
    blocks = [block("navigation", "enter", **goal), block("goto_url", "leave", url=other.url)]
    blocks.append(block("goto_url", "last", url=other.url))  # which needs no checkpoint
    agent_id = agents.save(api, blocks, [agents.parameter("login", "credential_id")])
    run_id = agents.complete(api, agent_id, login=portal.login())["run_id"]

    async with connect(stack.settings, "test") as platform:
        last = select(BlockRun).where(BlockRun.run_id == run_id, BlockRun.label == "leave")
        row = await platform.db.first(last)
        state = await States(platform, row.org_id).read(row.checkpoint)
        assert b"cookies" not in await platform.store.read(row.checkpoint)
    assert [database["name"] for database in state.databases[portal.url]] == ["app"]
    assert not state.hidden


@pytest.mark.slow
def test_sockets_cross_processes_and_a_dead_worker_shows(tmp_path, site):
    site["/"] = "Hello"
    with SplitStack(tmp_path / "home") as split, split.client(split.new_org()) as api:
        session = api.post("/v1/browser_sessions", json={"url": site.url}).json()
        path = f"/v1/browser_sessions/{session['browser_session_id']}"
        with sync_playwright() as playwright:
            key = {"x-api-key": api.headers["x-api-key"]}
            browser = playwright.chromium.connect_over_cdp(session["browser_address"], headers=key)
            large = "x" * 5_000_000
            assert browser.contexts[0].pages[0].evaluate("text => text", large) == large
        with Live(session["app_url"]) as live:
            live.take_over()
            split.restart("browser-worker")
            with pytest.raises(ConnectionClosed):
                live.until(type="never")
        wait_for(lambda: api.get(path).json()["status"] == "failed", "the lease to run out")
        assert api.get("/v1/browser_sessions").json() == []
        assert "was lost" in api.post(f"{path}/extend", json={"additional_minutes": 1}).text

        second = api.post("/v1/browser_sessions").json()["browser_session_id"]
        split.restart("chromium")
        path = f"/v1/browser_sessions/{second}"
        wait_for(lambda: api.get(path).json()["status"] == "failed", "the crash to show")
        assert "signature" not in split.replicas["api"][0].log.read_text()
