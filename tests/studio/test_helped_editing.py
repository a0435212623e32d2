"""The Copilot, recording, and the forms' shortcuts."""

import re

import pytest
from playwright.sync_api import expect

from tests.studio.editing import add, card, expect_run, field, press, save
from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.portal import Portal


@pytest.mark.slow
def test_the_copilot_edits_asks_and_is_undone(page, site, model, axe):
    site["POST /note"] = "ok"

    def brain(view):
        if "(empty)" in view.text or "label: note" not in view.text:
            post = block("http_request", "note", method="POST", url=f"{site.url}/note")
            return {"edit": {"blocks": [post]}}
        return {"say": "It <b>works</b>."} if "note completed" in view.text else {"test": {}}

    model.brain = brain
    page.goto("/agents/new")
    field(page, "Message to the Copilot").fill(f"Post a note to {site.url}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    page.reload()
    expect(card(page, "note")).to_be_visible()
    axe(page)
    assert site.received("/note") == []
    press(page, "Approve")
    expect(page.get_by_role("log")).to_contain_text("It <b>works</b>.")
    expect_run(page, "Completed")
    assert len(site.received("/note")) == 1
    axe(page)
    press(page, "Undo back to before this")
    expect(card(page, "note")).to_have_count(0)


@pytest.mark.slow
def test_a_recording_becomes_a_block_that_replays_with_no_model(page, api, site, model, axe):
    portal = Portal(site, ada="sesame-4711")
    site["/login"] = (
        "<form method=post action=/login><input type=hidden name=next value=/home>"
        "<label>User <input name=user "
        "style='position:fixed;left:0;top:20vh;width:99vw;height:70vh'></label>"
        "<label>Password <input name=password type=password></label><button>Sign in</button>"
    )
    page.goto(f"/agents/{agents.save(api, [], [parameter('login', default_value='taken')])}")
    press(page, "Open a browser")
    press(page, "Take over")
    field(page, "Address").fill(f"{site.url}/login")
    page.keyboard.press("Enter")
    press(page, "Record")
    page.get_by_label("What are you about to do?").fill("Sign in")
    press(page, "Start recording")
    press(page, "Enlarge")
    page.get_by_role("img", name="The browser's page").click()
    page.keyboard.type("ada")
    page.keyboard.press("Tab")
    page.keyboard.type("sesame-4711")
    page.keyboard.press("Enter")
    expect(field(page, "Address")).to_have_value(re.compile("/home$"))
    axe(page)
    page.get_by_label("Words on the page that prove success").fill("Sign out")
    press(page, "Add as a block")
    press(page, "Shrink")
    expect(card(page, "sign_in")).to_be_visible()

    press(page, "Run")
    press(page, "Save and run")
    expect_run(page, "Completed")
    axe(page)
    assert (portal.tries, model.views) == ([("ada", "sesame-4711")] * 2, [])


@pytest.mark.slow
def test_forms_fill_in_a_schema_a_header_and_a_credential(page, api, site, model, axe):
    credential_id = Portal(site, ada="sesame-4711").credential(api, "ada")
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}
    model.brain = lambda view: {"schema": schema}
    page.goto("/agents/new")
    add(page, "at the start", "login")
    page.get_by_label("Credentials and inputs").first.click()
    page.get_by_role("option", name="ada").click()
    add(page, "after login", "extraction")
    field(page, "What to extract").fill("The total")
    press(page, "Generate with AI")
    press(page, "Generate")
    expect(field(page, "Data schema")).to_contain_text("total")
    add(page, "after extraction", "http")
    field(page, "URL").fill(f"{site.url}/")
    page.keyboard.type("{{tot")
    expect(page.get_by_role("option", name="extraction_output.total")).to_be_visible()
    axe(page)
    page.get_by_role("option", name="extraction_output.total").click()
    press(page, "Quick headers")
    page.get_by_role("menuitem", name="Authorization").click()
    field(page, "Headers: value 1").fill("Bearer open-4711")

    stored = save(page, api, 1)
    login, _, call = stored["blocks"]
    assert (login["parameter_keys"], stored["parameters"][0]["credential_id"]) == (
        ["ada"],
        credential_id,
    )
    assert call["url"] == f"{site.url}/{{{{ extraction_output.total }}}}"
    kept = page.evaluate("JSON.stringify([localStorage, sessionStorage, document.body.innerText])")
    assert "Authorization" in call["headers"] and "open-4711" not in kept
