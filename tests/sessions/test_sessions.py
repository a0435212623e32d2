import json
import threading
from datetime import timedelta

import httpx
import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright
from websockets.exceptions import InvalidStatus

from gofer_common import links
from gofer_common.chromium import find_chromium
from gofer_common.tables import BrowserSession, now
from tests.sessions.conftest import PASSWORD, Live
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.model import done, stop
from tests.support.site import attachment
from tests.support.stack import wait_for


def test_runs_take_turns_in_a_session_and_keep_their_own_records(api, portal, model, open_session):
    session_id = open_session(url=portal.url, timeout=240)["browser_session_id"]
    path, use = f"/v1/browser_sessions/{session_id}", {"browser_session_id": session_id}
    sign_in = model.brain

    def brain(view):
        if "Borrow" not in view.history:
            return sign_in(view)
        if "Welcome" in view.page:
            return [{"do": "goto", "url": f"{portal.url}/note", "from": "task"}]
        if "Noted" in view.page:
            return done("Noted")
        return [view.do("fill", "Note", text="{{login.password}}"), view.do("click", "Send")]

    model.brain = brain
    portal["/note"] = "<form method=post><input name=n aria-label=Note><button>Send</button></form>"
    portal["POST /note"] = "Noted"
    started = [
        runs.start(api, "Get in", credential_ids=[portal.login()], **use),
        runs.start(api, "Borrow the password", **use),
    ]
    first, second = (runs.wait(api, run_id) for run_id in started)

    assert first["status"] == "completed", first["failure_reason"]
    assert first["finished_at"] <= second["started_at"]
    assert portal.received("/note", "GET")[0].headers["cookie"] == "sid=ada"
    assert {"n": PASSWORD} not in portal.posted("/note")
    assert not any(PASSWORD in view.text for view in model.views)
    assert first["recording_url"] and second["recording_url"] and second["screenshot_urls"]
    assert second["browser_session_id"] == session_id

    assert api.post(f"{path}/extend", json={"additional_minutes": 100}).json()["timeout"] == 340
    assert "by 20 more" in api.post(f"{path}/extend", json={"additional_minutes": 21}).text
    assert api.patch(path, json={"generate_browser_profile": True}).is_success
    assert api.post(f"{path}/close").json()["status"] == "completed"
    refused = api.post("/v1/run/tasks", json={"prompt": "Look", **use})
    assert refused.status_code == 409 and "was closed" in refused.text
    profile = api.post("/v1/browser_profiles", json={"name": "after its end", **use}).json()
    portal.requests.clear()
    open_session(url=portal.url, browser_profile_id=profile["browser_profile_id"])
    assert portal.received("/", "GET")[0].headers["cookie"] == "sid=ada"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"timeout": 4}, "timeout"),
        ({"timeout": 241}, "timeout"),
        ({"extensions": ["captcha-solver"]}, "extensions"),
        ({"browser_type": "msedge"}, "browser_type"),
        ({"url": "file:///notes.txt"}, "url"),
        ({"proxy_location": "US-CA"}, "US-CA"),
    ],
)
def test_a_session_that_cannot_be_had_is_refused_by_name(api, fields, cause):
    response = api.post("/v1/browser_sessions", json=fields)
    assert response.status_code == 422 and cause in response.text


def test_a_run_waits_while_a_person_has_control(api, site, model):
    site["/"] = """<form method=post><input name=code aria-label=Code style="height:200px">
      <button onclick="return confirm('Sure?')">Send</button></form>"""
    site["POST /"] = "Thanks"
    decided, taken = threading.Event(), threading.Event()

    def brain(view):
        if "Thanks" in view.page:
            return done("Thanks")
        moves = [view.do("fill", "Code", text="the run's"), view.do("click", "Send", confirm=True)]
        decided.set()
        assert taken.wait(60)
        return moves

    model.brain = brain
    run_id = runs.start(api, "Send the code", site.url)
    assert decided.wait(60)
    [view] = api.get(f"/v1/runs/{run_id}/live").json()
    with pytest.raises(InvalidStatus, match="403"):
        Live(view["url"].replace("expires=", "expires=1")).__enter__()
    by_key = f"{api.base_url}/v1/runs/{run_id}/live"
    with (
        Live(view["url"]) as live,
        Live(by_key, **{"x-api-key": api.headers["x-api-key"]}) as other,
    ):
        live.send("paste", text="too soon")
        live.until(type="error", message="Take over first.")
        live.take_over()
        other.send("take_over")
        other.until(message="Someone else has control.")
        taken.set()
        live.send("mouse", action="click", x=50, y=100)
        live.send("paste", text="naïve ")
        for key in ("7", "é", "Enter"):
            live.send("key", key=key)
        live.until(dialog={"kind": "confirm", "text": "Sure?"})
        live.send("dialog", accept=True)
        wait_for(lambda: site.posted("/"), "the form")
        live.send("hand_back")
        live.until(control="none")
        assert live.frames[0].startswith(b"\xff\xd8")
        runs.wait(api, run_id)
    assert site.posted("/") == [{"code": "naïve 7é"}]
    assert "a person used the browser" in model.views[-1].history


def test_a_cdp_client_shares_the_session_and_nothing_else(api, site, model, open_session, tmp_path):
    site["/"], site["/direct"] = "<a href=/file>Report</a>", "reached"
    site["/file"] = attachment("report.txt", "figures")
    (tmp_path / "private.txt").write_text("private")
    session = open_session()
    with sync_playwright() as playwright:
        with pytest.raises(PlaywrightError, match="403"):
            playwright.chromium.connect_over_cdp(session["browser_address"])
        key = {"x-api-key": api.headers["x-api-key"]}
        browser = playwright.chromium.connect_over_cdp(session["browser_address"], headers=key)
        [page] = browser.contexts[0].pages
        with pytest.raises(PlaywrightError, match="ERR_FILE_NOT_FOUND"):
            browser.new_page().goto((tmp_path / "private.txt").as_uri())
        unproxied = browser.new_context(proxy={"server": "http://unused:1", "bypass": "*"})
        with pytest.raises(PlaywrightError, match="ERR_CONNECTION_REFUSED"):
            unproxied.new_page().goto(f"{site.url}/direct")
        assert not site.requests
        page.goto(site.url)
        large = "é" * 1_500_000  # past a NATS message, both ways
        assert page.evaluate("text => text", large) == large
        browser.close()

    model.brain = lambda view: (
        done("report.txt") if "downloaded so far" in view.text else [view.do("download", "Report")]
    )
    result = runs.complete(api, "Get the report", browser_session_id=session["browser_session_id"])
    assert httpx.get(result["downloaded_files"][0]["url"], trust_env=False).text == "figures"


@pytest.mark.slow
def test_the_live_page_needs_only_its_link(site, open_session):
    site["/"] = """<form method=post><input name=q style="width:600px;height:300px"></form>
      <div style="height:3000px"></div><script>onscroll = () => fetch("/scrolled")</script>"""
    site["POST /"] = "Thanks"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(False)).new_page()
        page.goto(open_session()["app_url"])
        page.get_by_role("button", name="Take over").click()
        page.get_by_label("Address").fill(site.url)
        page.get_by_label("Address").press("Enter")
        wait_for(lambda: site.requests, "the page")
        page.locator("canvas").hover(position={"x": 100, "y": 100})
        wait_for(lambda: page.mouse.wheel(0, 5) or site.received("/scrolled", "GET"), "a scroll")
        page.locator("canvas").click(position={"x": 100, "y": 50})
        page.keyboard.type("Hi, wörld!x")
        page.keyboard.press("Backspace")
        page.keyboard.press("Enter")
        assert wait_for(lambda: site.posted("/"), "the form") == [{"q": "Hi, wörld!"}]


@pytest.mark.slow
def test_parallel_items_start_from_the_sessions_sign_in(api, portal, open_session):
    use = {"browser_session_id": open_session()["browser_session_id"]}
    runs.complete(api, "Get in", portal.url, credential_ids=[portal.login()], **use)
    portal["/item"] = "An item"
    visit = block("goto_url", "visit", url=f"{portal.url}/item")
    loop = block(
        "for_loop", "each", loop_over_parameter_key="items", loop_blocks=[visit], max_parallel=2
    )
    agent_id = agents.save(api, [loop], [agents.parameter("items", "json", default_value=[1, 2])])
    started = api.post("/v1/run/agents", json={"agent_id": agent_id, **use}).json()
    assert runs.wait(api, started["run_id"])["status"] == "completed"
    assert [r.headers.get("cookie") for r in portal.received("/item", "GET")] == ["sid=ada"] * 2


@pytest.mark.slow
def test_the_commands(api, stack, site, model, tmp_path):
    def gofer(*args):
        ran = stack.gofer(*args, env={"GOFER_API_KEY": api.headers["x-api-key"]}, cwd=tmp_path)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    site["/"] = "<script>document.cookie = 'seen=1'</script>Hello"
    model.brain = lambda view: done("Hello") if "Hello" in view.page else stop("no page")
    session_id = gofer("sessions", "open", "--url", site.url, "--minutes", 5)
    gofer("sessions", "extend", session_id, 10)
    assert f"/live/{session_id}?" in gofer("sessions", "live", session_id)
    assert session_id in gofer("sessions", "list")
    gofer("run", "Read it", "--session", session_id)
    gofer("profiles", "save", "draft", "--from", session_id)
    gofer("profiles", "rename", "draft", "hello")
    gofer("sessions", "close", session_id)
    assert json.loads(gofer("sessions", "show", session_id))["timeout"] == 15
    (tmp_path / "headers.txt").write_bytes(b"\xef\xbb\xbfX-Team : blue\r\n\r\n")
    gofer("run", "Read it", "--url", site.url, "--profile", "hello", "--header", "@headers.txt")
    assert {"cookie": "seen=1", "x-team": "blue"}.items() <= site.requests[-1].headers.items()
    gofer("profiles", "delete", "hello")
    assert "hello" not in gofer("profiles", "list")


@pytest.mark.slow
def test_a_run_in_a_session_uploads_its_file(api, site, model, open_session):
    site["/"] = """<form method=post enctype=multipart/form-data>
      <input type=file name=f aria-label=File><button>Send</button></form>"""
    site["POST /"] = "Thanks"
    uri = api.post("/v1/upload_file", files={"file": ("cv.txt", b"my life")}).json()["s3_uri"]
    model.brain = lambda view: (
        done("Thanks")
        if "Thanks" in view.page
        else [view.do("upload", "File", files=["cv.txt"]), view.do("click", "Send")]
    )
    session_id = open_session(url=site.url)["browser_session_id"]
    runs.complete(api, "Send it", files=[uri], browser_session_id=session_id)
    assert b"my life" in site.received("/")[0].body


def test_no_socket_opens_to_another_organization_or_an_old_link(api, stack, open_session):
    session = open_session()
    row = BrowserSession(id=session["browser_session_id"], org_id=session["organization_id"])
    for door in ("cdp", "live"):
        url = f"{api.base_url}/v1/browser_sessions/{row.id}/{door}"
        with pytest.raises(InvalidStatus, match="404"):
            Live(url, **{"x-api-key": stack.new_org()}).__enter__()
    expired = links.live_url(stack.settings, row, now() - timedelta(seconds=2))
    assert "has expired" in httpx.get(expired, trust_env=False).text
    with pytest.raises(InvalidStatus, match="403"):
        Live(expired).__enter__()
