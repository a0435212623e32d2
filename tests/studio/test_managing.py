"""Looking after runs, routines, schedules, webhooks, people and models."""

import re

import pytest
from playwright.sync_api import expect

from tests.api.seeding import NOTHING, login, routine, step
from tests.studio.clicking import act, press
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.desk import Desk
from tests.support.model import done
from tests.support.site import Response
from tests.support.stack import wait_for

pytestmark = pytest.mark.slow


def test_a_run_is_canceled_and_another_goes_on_from_its_failure(page, api, site):
    napping = agents.start(api, agents.save(api, [block("wait", "nap", wait_sec=600)]))
    page.goto(f"/runs/{napping}")
    press(page, "Cancel run")
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    assert api.get(f"/v1/runs/{napping}").json()["status"] == "canceled"

    desk = Desk(site)
    desk.broken.add("tea")
    blocks = [desk.note("first", "once"), desk.check("check", "tea"), desk.note("last", "then")]
    page.goto(f"/runs/{agents.run(api, agents.save(api, blocks))['run_id']}")
    desk.broken.clear()
    press(page, "Rerun what failed")
    wait_for(lambda: page.wait_for_timeout(50) or "then" in desk.notes, "the rerun")
    assert desk.notes == ["once", "then"]


def test_a_routine_is_rolled_back_and_a_schedule_edited(page, api):
    first = api.post("/v1/routines", json=routine(step("/old"))).json()["routine_id"]
    api.post("/v1/routines", json=routine(step("/new")))
    page.goto(f"/routines/{first}")
    with page.expect_response("**/rollback"):
        act(page, "Superseded", "Roll back to it")
    assert [r["routine_id"] for r in api.get("/v1/routines").json() if r["status"] == "active"] == [
        first
    ]

    path = f"/v1/agents/{agents.save(api, [NOTHING])}/schedules"
    api.post(path, json={"timezone": "UTC", "cron_expression": "30 6 * * *", "name": "early"})
    page.goto("/schedules")
    act(page, "early", "Edit")
    page.get_by_role("dialog").get_by_label("Name").fill("dawn")
    press(page, "Save the schedule")
    expect(page.get_by_role("row", name="dawn")).to_be_visible()
    [saved] = api.get(path).json()["schedules"]
    assert (saved["name"], saved["cron_expression"]) == ("dawn", "30 6 * * *")


def test_a_webhook_is_sent_again(page, api, site, axe):
    site["POST /hook"] = Response(status=404)
    agents.complete(api, agents.save(api, [NOTHING], webhook_callback_url=f"{site.url}/hook"))
    wait_for(lambda: api.get("/v1/webhooks/deliveries").json(), "the first attempt")
    site["POST /hook"] = "Taken"
    page.goto("/webhooks")
    act(page, "404", "Send again")
    expect(page.get_by_role("row", name="Delivered")).to_be_visible()
    assert len(site.received("/hook")) == 2
    axe(page)


def test_a_member_and_a_model_are_added_and_the_log_says_so(page, api, model, axe):
    model.brain = lambda view: {"ok": True}
    page.goto("/settings")
    press(page, "Invite a member")
    page.get_by_role("dialog").get_by_label("Email").fill(f"{id(page)}@example.com")
    press(page, "Invite")
    press(page, "Close")
    press(page, "Add a model")
    dialog = page.get_by_role("dialog", name="Add your own model")
    dialog.get_by_label("Provider", exact=True).select_option("openai_compatible")
    typed = {"^Name": "Ours", "provider's model": "large", "Address": model.url, "^Key": "sk-ours"}
    for label, text in typed.items():
        dialog.get_by_label(re.compile(label)).fill(text)
    press(page, "Add")
    expect(page.get_by_role("row", name="Ours (default)")).to_be_visible()
    assert api.post("/v1/model/test").json() == {"model": "openai/large"}

    page.goto("/usage")
    expect(page.get_by_role("row", name="Concurrent runs")).to_contain_text("50")
    page.goto("/audit")
    expect(page.get_by_role("row", name="Create custom llm")).to_contain_text("@example.com")
    axe(page)


def test_a_replaced_secret_keeps_its_label(page, api):
    secret = {"secret_value": "old", "secret_label": "Billing key"}
    api.post(
        "/v1/credentials",
        json={"name": "billing", "credential_type": "secret", "credential": secret},
    )
    page.goto("/credentials")
    act(page, "billing", "Replace")
    page.get_by_role("dialog").get_by_role("textbox", name="Value").fill("new")
    with page.expect_response("**/update") as saved:
        press(page, "Save")
    assert saved.value.json()["credential"] == {"secret_label": "Billing key"}


def test_a_login_with_no_password_is_edited_and_loses_its_factors(page, api, axe):
    fields = {"password": "", "totp": "jbsw y3dp ehpk 3pxp", "totp_identifier": "ada@example.com"}
    api.post("/v1/credentials", json=login("shop", credential={"username": "ada", **fields}))
    page.goto("/credentials")
    dialog = page.get_by_role("dialog")

    def saved():
        with page.expect_response("**/update") as reply:
            press(page, "Save")
        expect(dialog).to_have_count(0)
        now = reply.value.json()["credential"]
        return now["passwordless"], now["totp_type"], now["totp_identifier"]

    act(page, "shop", "Replace")
    dialog.get_by_label("Where codes are sent").clear()
    axe(page)
    assert saved() == (True, "authenticator", None)

    act(page, "shop", "Replace")
    dialog.get_by_label("passkey alone").uncheck()
    dialog.get_by_role("textbox", name="Password").fill("sesame")
    dialog.get_by_label("Remove its second factors").check()
    assert saved() == (False, "none", None)


def test_a_held_routine_shows_its_change_and_is_approved(page, api, site, model, axe):
    def learn(button):
        site["/"] = f"<form method=post action=/send><button>{button}</button></form>"
        model.brain = lambda v: (
            done("Received") if "Received" in v.page else [v.do("click", button)]
        )
        return runs.complete(api, "Send the form", site.url)["learned_routine_id"]

    site["POST /send"] = "Received"
    api.post(f"/v1/routines/{learn('Send')}/pin")
    page.goto(f"/routines/{learn('Submit')}")

    changes = page.get_by_role("region", name="Changes")
    expect(changes).to_contain_text('+on / click button "Submit"')
    axe(page)
    press(page, "Approve")
    expect(page.get_by_role("row", name="2 Active Pinned")).to_be_visible()
