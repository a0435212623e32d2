"""A select's menu and the file chooser, as the live view offers them."""

import base64

import pytest
from playwright.sync_api import sync_playwright

from gofer_common.chromium import find_chromium
from tests.sessions.conftest import Live
from tests.support.stack import wait_for

FORM = """<style>body{margin:0} select,input,button{display:block;width:200px;height:50px}</style>
<form method=post action=/send enctype=multipart/form-data>
<select name=size aria-label=Size onchange="fetch('/changed')"><option>Small<option disabled>Medium
<option>Large</select><input type=file name=scan aria-label=Scan><button>Send</button></form>
<script>requestAnimationFrame(() => fetch("/drawn"))</script>"""


@pytest.fixture
def sent(site):
    site["/form"], site["POST /send"] = FORM, "Thanks"

    def sent():
        [request] = wait_for(lambda: site.received("/send"), "the form", 20)
        assert b'name="size"\r\n\r\nLarge' in request.body
        assert b'filename="a.txt"\r\nContent-Type: text/plain\r\n\r\nhello' in request.body
        assert len(site.received("/changed", "GET")) == 1

    return sent


@pytest.mark.parametrize("framed", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_person_chooses_an_option_and_a_file(site, new_site, sent, open_session, framed):
    outer = new_site()
    outer["/"] = f"<body style=margin:0><iframe src={site.url}/form height=300></iframe>"
    session = open_session(url=outer.url if framed else f"{site.url}/form")
    texts = enumerate(["Small", "Medium", "Large"])
    options = [{"index": n, "text": text, "disabled": n == 1} for n, text in texts]
    file = {"name": "a.txt", "content": base64.b64encode(b"hello").decode()}
    wait_for(lambda: site.received("/drawn", "GET"), "the form")
    with Live(session["app_url"]) as live:
        live.take_over()
        live.send("files", files=[file])
        assert "isn't asking for a file" in live.until(type="error")["message"]
        live.send("mouse", action="click", x=50, y=25)
        live.until(picker={"kind": "menu", "options": options, "chosen": 0})
        live.send("choose", index=1)
        assert "no option 1" in live.until(type="error")["message"]
        live.send("key", key="Space")
        live.send("choose", index=2)
        live.send("mouse", action="click", x=50, y=60)
        live.until(picker={"kind": "files", "multiple": False})
        live.send("files", files=[file, file])
        assert "only one file" in live.until(type="error")["message"]
        live.send("files", files=[file])
        live.send("mouse", action="click", x=50, y=125)
        sent()


@pytest.mark.slow
def test_the_live_page_offers_both(site, sent, open_session, tmp_path):
    (tmp_path / "a.txt").write_text("hello")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(False)).new_page()
        page.set_viewport_size({"width": 1400, "height": 900})
        page.goto(open_session(url=f"{site.url}/form")["app_url"])
        page.get_by_role("button", name="Take over").click()
        page.get_by_role("button", name="Hand back").wait_for()
        screen = page.locator("canvas")
        screen.click(position={"x": 50, "y": 25})
        page.get_by_role("button", name="Cancel").click()
        screen.click(position={"x": 50, "y": 25})
        page.get_by_role("option", name="Large").click()
        screen.click(position={"x": 50, "y": 60})
        page.get_by_label("Files for the page").set_input_files(tmp_path / "a.txt")
        screen.click(position={"x": 50, "y": 125})
        sent()


@pytest.mark.slow
def test_a_lesson_keeps_the_option_and_leaves_the_file_to_the_model(api, site, sent, open_session):
    session = open_session(url=f"{site.url}/form")
    teaching = f"/v1/browser_sessions/{session['browser_session_id']}/teaching"
    api.post(teaching, json={"goal": "Order a large one"}).raise_for_status()
    with Live(session["app_url"]) as live:
        live.take_over()
        live.send("mouse", action="click", x=50, y=25)
        live.send("choose", index=2)
        live.send("mouse", action="click", x=50, y=60)
        live.until(picker={"kind": "files", "multiple": False})
        live.send("files", files=[{"name": "a.txt", "content": "aGVsbG8="}])
        live.send("mouse", action="click", x=50, y=125)
        sent()
        taught = api.post(f"{teaching}/save", json={}).json()["routine"]["routine_id"]
    chosen, upload, send = api.get(f"/v1/routines/{taught}").json()["steps"]
    assert (chosen["action"]["option"], send["action"]["do"]) == ("Large", "click")
    assert upload["live"].startswith("upload needs the model")
