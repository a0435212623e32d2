"""POST /v1/sdk/run_action, on tabs that a Playwright script has open."""

import httpx
import pytest
from playwright.sync_api import sync_playwright

from tests.support import runs
from tests.support.model import done, stop
from tests.support.stack import wait_for

FORM = """<h1>Order</h1><p>Total: <b>TOTAL</b></p><form method=post action=/order>
<label>Name <input name=name></label><label>Note <input name=note></label>
<label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
<button>Send</button></form>"""
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}


def clerk(view):
    task = view.history.partition("\n")[0]
    if "Meant:" in view.text:
        return {"ref": view.ref("Note") if "note" in task else None, "reason": "none fits"}
    if "Condition 1" in view.text:
        return {"verdicts": [{"holds": task.rpartition(" ")[2] in view.page}]}
    if "Enter text" in task:
        return [view.do("fill", "Name", text="Ada", source="text")]
    if "Choose" in task:
        return [view.do("select", "Size", option="Medium", source="option")]
    if "Click" in task:
        return [view.do("click", "Send")]
    total = view.page.partition("Total: ")[2].split()[0]
    return done(f"Total: {total}", data={"total": float(total)}, labels={"total": "Total"})


class Script:
    def __init__(self, api, session_id, context):
        self.api, self.session_id, self.context = api, session_id, context

    def post(self, page, kind, request=(), **action):
        body = {"url": page.url, "browser_session_id": self.session_id, **dict(request)}
        return self.api.post("/v1/sdk/run_action", json=body | {"action": {"type": kind, **action}})

    def do(self, page, kind, request=(), **action):
        response = self.post(page, kind, request, **action)
        assert response.is_success, response.text
        return response.json()["result"]

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return page


@pytest.fixture
def script(api, site, model, open_session):
    site["/"], site["POST /order"], model.brain = FORM.replace("TOTAL", "12.50"), "Thanks", clerk
    session, key = open_session(), {"x-api-key": api.headers["x-api-key"]}
    with sync_playwright() as playwright:
        browser = playwright.chromium.connect_over_cdp(session["browser_address"], headers=key)
        yield Script(api, session["browser_session_id"], browser.contexts[0])


@pytest.mark.slow
def test_a_scripts_second_run_needs_no_model(script, site, model):
    def order(name, size):
        page = script.open(site.url)
        total = script.do(page, "extract", prompt="The total", extract_schema=SCHEMA)
        note = script.do(page, "locate_element", prompt="the note")
        page.locator(f"xpath={note}").fill("by the script")
        assert script.do(page, "ai_input_text", intention="the name", value=name) == name
        script.do(page, "ai_select_option", intention="the size", value=size)
        script.do(page, "ai_click", intention="the button")
        said = [script.do(page, "validate", prompt=f"It says {w}") for w in ("Thanks", "Sorry")]
        assert said == [True, False]
        page.close()
        return total

    assert order("Ada", "Medium") == {"total": 12.5}
    model.views.clear()
    assert order("Grace", "Large") == {"total": 12.5}

    assert model.views == []
    assert site.posted("/order") == [
        {"name": "Ada", "note": "by the script", "size": "Medium"},
        {"name": "Grace", "note": "by the script", "size": "Large"},
    ]
    assert len(site.received("/", "GET")) == 2

    site["/"] = site["/other"] = FORM.replace("TOTAL", "99")
    total = {"prompt": "The total", "extract_schema": SCHEMA}
    assert script.do(script.open(site.url), "extract", **total) == {"total": 99}
    assert model.views == []
    script.do(script.open(f"{site.url}/other"), "extract", **total)
    assert len(model.views) == 1  # the same words may mean another thing there


def test_it_never_guesses_the_tab_or_does_more_than_was_asked(script, site, model):
    first, second = script.open(site.url), script.open(site.url)
    name = {"intention": "the name", "value": "Ada"}
    assert "2 tabs are at that url" in script.post(first, "ai_input_text", **name).text
    elsewhere = script.post(first, "ai_input_text", {"url": f"{site.url}/else"}, **name)
    assert elsewhere.status_code == 400 and "No tab" in elsewhere.json()["detail"]

    model.brain = lambda view: clerk(view) + [view.do("click", "Send")] * ("only" not in view.text)
    info = script.context.new_cdp_session(first).send("Target.getTargetInfo")["targetInfo"]
    script.do(first, "ai_input_text", {"target_id": info["targetId"]}, **name)

    assert [page.input_value("[name=name]") for page in (first, second)] == ["Ada", ""]
    assert site.posted("/order") == []


@pytest.mark.slow
def test_uploads_prompts_and_failures(api, script, site, model):
    site["/files"] = """<form method=post enctype=multipart/form-data>
      <label>CV <input type=file name=cv></label><button>Send</button></form>"""
    site["POST /files"], site["/cv.txt"] = "Thanks", "my life"
    page = script.open(f"{site.url}/files")
    model.brain = lambda view: [view.do("upload", "CV", files=["cv.txt"])]
    first = script.post(page, "ai_upload_file", intention="the CV", file_url=f"{site.url}/cv.txt")
    page.click("button")
    assert b"my life" in site.received("/files")[0].body

    model.brain = lambda view: {"answer": "Paris"}
    same_run = {"workflow_run_id": first.json()["workflow_run_id"]}
    asked = script.post(page, "prompt", same_run, prompt="The capital?").json()
    assert asked.items() >= (same_run | {"result": {"llm_response": "Paris"}}).items()
    assert api.get(f"/v1/runs/{asked['run_id']}").json()["parent_run_id"] == first.json()["run_id"]

    model.brain = lambda view: stop("There is no basket.", code="EMPTY")
    codes = {"EMPTY": "no basket"}
    failed = script.post(page, "extract", prompt="The basket", error_code_mapping=codes).json()
    assert "no basket" in failed["detail"] and failed["errors"][0]["error_code"] == "EMPTY"
    model.brain = clerk
    assert "none fits" in script.post(page, "locate_element", prompt="a unicorn").text
    assert "an intention or a selector" in script.post(page, "ai_click").text
    assert (
        script.post(page, "ai_act", {"workflow_run_id": "wr_1"}, intention="x").status_code == 404
    )


@pytest.mark.slow
def test_a_caller_that_stops_waiting_cancels_its_action(api, script, site, model):
    page = script.open(site.url)

    def last_run():
        return api.get("/v1/runs", params={"search_key": "too late"}).json()[0]

    def slow(view):
        wait_for(lambda: last_run()["finished_at"], "the cancellation")
        return clerk(view)

    model.brain = slow
    body = {"url": page.url, "browser_session_id": script.session_id}
    body["action"] = {"type": "ai_click", "intention": "too late"}
    with pytest.raises(httpx.ReadTimeout):
        api.post("/v1/sdk/run_action", json=body, timeout=2)

    wait_for(lambda: last_run()["status"] == "canceled", "the cancellation")
    assert site.posted("/order") == []


@pytest.mark.slow
def test_with_no_page_open_it_goes_to_the_url(api, site, model, open_session):
    site["/"], model.brain = FORM.replace("TOTAL", "7"), clerk
    action = {"type": "extract", "prompt": "The total", "extract_schema": SCHEMA}
    for browser in ({}, {"browser_address": open_session()["browser_address"]}):
        reply = api.post("/v1/sdk/run_action", json={"url": site.url, "action": action, **browser})
        assert reply.json()["result"] == {"total": 7}, reply.text
    assert [each["action_type"] for each in runs.actions(api, reply.json()["run_id"])] == [
        "complete"
    ]


@pytest.mark.slow
def test_the_same_idempotency_key_clicks_once(api, script, site):
    site["POST /order"] = site.routes["GET /"]
    body = {"url": script.open(site.url).url, "browser_session_id": script.session_id}
    body["action"] = {"type": "ai_click", "intention": "the button"}
    first, second = (
        api.post("/v1/sdk/run_action", json=body, headers={"idempotency-key": "once"}).json()
        for _ in range(2)
    )
    assert first == second and len(site.posted("/order")) == 1


@pytest.mark.slow
def test_a_code_that_was_pushed_before_the_call_is_typed(api, script, site, model):
    page = script.open(site.url)
    api.post("/v1/credentials/totp", json={"totp_identifier": "ada", "content": "482913"})
    model.brain = lambda view: [view.do("fill", "Note", text="{{verification.totp}}")]
    script.do(page, "ai_input_text", intention="the code", totp_identifier="ada")
    assert page.input_value("[name=note]") == "482913"
