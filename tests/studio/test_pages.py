"""The pages around the editor, used as a person would use them."""

import re
import uuid
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from tests.studio.clicking import act, press
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.model import done
from tests.support.portal import Portal

EXAMPLES = Path(__file__).parents[2] / "examples"
LISTS = ("agents", "runs", "schedules", "routines", "credentials", "sessions", "profiles", "usage")
MARKUP = "<img src=x onerror=throw(1)>"


def test_a_goal_with_a_new_login_runs_and_shows_its_work(page, site, model, axe):
    portal = Portal(site, ada="a stored secret")
    model.brain = lambda view: (
        done("bill.pdf") if "bill.pdf" in view.history else portal.brain(view)
    )
    page.goto("/credentials")
    press(page, "New credential")
    for label, text in {
        "Name *": "login",
        "Username": "ada",
        "Password *": "a stored secret",
    }.items():
        page.get_by_role("dialog").get_by_label(label).first.fill(text)
    axe(page)
    press(page, "Save")
    expect(page.get_by_role("row", name="login")).to_contain_text("ada")

    page.get_by_role("link", name="Home").click()
    page.get_by_label("Goal").fill(f"Get the newest bill {MARKUP}")
    page.get_by_label("Start page").fill(site.url)
    page.get_by_label("Credentials that it may use").first.click()
    page.get_by_role("option", name="login").click()
    page.get_by_label("Goal").press("Control+Enter")
    expect(page.get_by_role("status").filter(has_text="Completed")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    assert portal.tries == [("ada", "a stored secret")]

    step = page.get_by_role("region", name="Step", exact=True)
    page.get_by_role("option", name='fill textbox "User"').click()
    expect(step).to_contain_text("1 model call")
    page.keyboard.press("End")
    expect(step.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
    axe(page)
    step.get_by_text("Video").click()
    expect(step.locator("video")).not_to_have_js_property("currentTime", 0)
    page.get_by_role("tab", name="Files (1)").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=".pdf").click()
    assert download.value.path().read_text() == "%PDF ada"

    press(page, "Run again")
    expect(page.get_by_text("replay saved")).to_be_visible()
    page.get_by_role("link", name="Routine", exact=True).click()
    expect(page.get_by_role("region", name="Steps")).to_contain_text("Sign in")
    act(page, "Active", "Pin")
    expect(page.get_by_text("Pinned")).to_be_visible()
    page.get_by_role("link", name="Usage").click()
    expect(page.get_by_role("region", name="Success")).to_contain_text("100%of 2 runs")
    axe(page)


def test_an_approval_is_answered_and_the_output_is_a_table(page, api, site, model):
    site["POST /pay"] = "paid"
    site["/"] = "<table><tr><th>No<th>Sum<tr><td>A-1<td>5<tr><td>A-2<td>7</table>"
    rows = [{"no": "A-1", "sum": 5}, {"no": "A-2", "sum": 7}]
    model.brain = lambda view: done("A-1", data={"rows": rows})
    blocks = [
        block("extraction", "read", url=site.url, data_extraction_goal=f"All {uuid.uuid4()}"),
        block("human_interaction", "ask", instructions="Pay them?"),
        block("http_request", "pay", method="POST", url=f"{site.url}/pay"),
    ]
    run_id = agents.start(api, agents.save(api, blocks))
    page.goto(f"/runs/{run_id}")
    expect(page.get_by_role("alert")).to_contain_text("Pay them?")
    assert not site.received("/pay")
    press(page, "Approve")
    assert runs.wait(api, run_id)["status"] == "completed"
    assert len(site.received("/pay")) == 1
    page.get_by_role("option", name="read").first.click()
    expect(page.get_by_role("row", name="A-2 7", exact=True)).to_be_visible()


def test_an_agent_is_imported_scheduled_and_exported(page, api, axe):
    page.goto("/agents")
    broken = {"name": "broken.yaml", "mimeType": "text/yaml", "buffer": b"title: ["}
    page.get_by_label("Agent files").set_input_files(broken)
    expect(page.get_by_role("alert")).to_contain_text("broken.yaml")
    page.get_by_label("Agent files").set_input_files(EXAMPLES / "page_through_table.yaml")
    act(page, "Page through a table", "Schedule")
    page.get_by_label("Cron expression").first.fill("30 6 * * MON")
    page.get_by_label("table_url").fill("https://example.com/list")
    axe(page)
    press(page, "Save the schedule")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(5)
    press(page, "Close")
    with page.expect_download() as download:
        act(page, "Page through a table", "Export")
    [agent] = api.get("/v1/agents").json()
    stored = api.get(f"/v1/agents/{agent['agent_id']}/definition").json()
    assert yaml.safe_load(download.value.path().read_text()) == stored

    page.get_by_role("link", name="Schedules").click()
    page.get_by_role("row", name="At 06:30 AM, only on Monday").get_by_role("switch").press("Space")
    expect(page.get_by_role("switch")).not_to_be_checked()
    [schedule] = api.get("/v1/schedules").json()["schedules"]
    assert schedule["parameters"]["table_url"] == "https://example.com/list"
    assert not schedule["enabled"]


def test_a_key_is_shown_once_and_revoked(page, stack):
    page.goto("/settings")
    press(page, "New API key")
    page.get_by_role("dialog").get_by_label("Name").fill("ci")
    press(page, "Make it")
    key = page.get_by_role("dialog").locator("pre").inner_text()
    press(page, "Close")
    with stack.client(key) as program:
        assert program.get("/v1/runs").is_success
        act(page, re.compile("^ci "), "Revoke")
        press(page, "Revoke")
        expect(page.get_by_role("row", name=re.compile("^ci "))).to_have_count(0)
        assert not program.get("/v1/runs").is_success


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_list_is_accessible_empty_and_failing(open_studio, api, axe, scheme):
    agents.save(api, [block("wait", "rest", wait_sec=1)], [parameter("n")])
    page = open_studio(color_scheme=scheme)
    for name in ("", *LISTS, "settings"):
        page.goto(f"/{name}")
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        axe(page)
    page.route("**/v1/**", lambda route: route.abort())
    for name in LISTS:
        page.goto(f"/{name}")
        expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    axe(page)


def test_the_owner_sets_and_tests_a_model_on_the_first_visit(stack, open_studio, model_server):
    model_server.reset()
    model_server.brain = lambda view: {"ok": True}
    page = open_studio(role=None)
    page.goto(stack.gofer("studio").stdout.strip())
    try:
        page.get_by_role("textbox", name="Model").fill("scripted")
        page.get_by_label("Base URL").fill(f"{model_server.url}/wrong")
        press(page, "Save and test")
        expect(page.get_by_role("alert")).to_contain_text("404")
        page.get_by_label("Base URL").fill(model_server.url)
        press(page, "Save and test")
        expect(page.get_by_text("scripted answered.")).to_be_visible()
        expect(page.get_by_text("First, connect a model")).to_have_count(0)
    finally:
        stack.configure(GOFER_MODEL=None, GOFER_MODEL_BASE_URL=None)


@pytest.mark.slow
def test_a_session_is_opened_saved_as_a_profile_and_closed(page, api, site):
    site["/"] = "Hello"
    page.goto("/sessions")
    press(page, "New session")
    page.get_by_label("Start page").fill(site.url)
    press(page, "Open")
    act(page, "Live view", "Save as a profile")
    page.get_by_label("Name").fill("Shop")
    press(page, "Save")
    act(page, "Live view", "Close")
    press(page, "Close it")
    expect(page.get_by_text("No session is open")).to_be_visible()
    assert site.received("/", "GET")
    page.get_by_role("link", name="Profiles").click()
    act(page, "Shop", "Delete")
    press(page, "Delete")
    expect(page.get_by_text("No profiles")).to_be_visible()
    assert api.get("/v1/browser_profiles").json() == []


@pytest.mark.slow
def test_an_example_becomes_an_agent_and_moves_to_a_folder(page, api):
    page.goto("/")
    page.get_by_role("button", name="Download every invoice").click()
    page.wait_for_url("**/agents/*")
    page.goto("/agents")
    press(page, "Folders")
    page.get_by_role("menuitem", name="New folder").click()
    page.get_by_label("Name").fill("Books")
    press(page, "Save")
    act(page, "Download every invoice", "Move to a folder")
    page.get_by_role("dialog").get_by_label("Folder").select_option("Books")
    press(page, "Move")
    expect(page.get_by_role("row", name="Download every invoice")).to_contain_text("Books")
    assert api.get("/v1/folders").json()[0]["workflow_count"] == 1
