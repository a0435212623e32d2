import json
import re

import pytest
from playwright.sync_api import expect

from tests.studio.editing import add, card, choose, expect_run, field, press, save, show, write_yaml
from tests.support import agents, runs
from tests.support.agents import block, parameter
from tests.support.stack import wait_for


def test_an_agent_is_built_tested_saved_and_run(page, api, site, axe):
    site["/bills"] = "<h1>Bills</h1>"
    site["POST /note"] = "ok"
    page.goto("/agents/new")
    press(page, "Inputs")
    press(page, "Add an input")
    field(page, "Key").fill("account")
    press(page, "Close")

    add(page, "at the start", "go to")
    expect(page.get_by_text("URL can't be blank.")).to_be_visible()
    axe(page)
    field(page, "URL").fill(f"{site.url}/bills?of=")
    page.keyboard.type("{{ acc")
    page.get_by_role("option", name="account").click()
    add(page, "after go_to_url", "http")
    press(page, "Import cURL")
    command = f"curl {site.url}/note --json '{{\"id\": 9007199254740993}}'"
    page.get_by_label("The command").fill(command)
    press(page, "Import")
    expect(card(page, "http_request")).to_contain_text("POST")

    page.reload()
    choose(page, "go_to_url", "Run this block")
    field(page, "account").fill("A 7")
    page.keyboard.press("Enter")
    expect_run(page, "Completed")
    expect(field(page, "Address")).to_have_value(re.compile("/bills"))
    is_painted = "(canvas) => canvas.getContext('2d').getImageData(9, 9, 1, 1).data[3]"
    screen = page.get_by_role("img", name="The browser's page")
    wait_for(lambda: screen.evaluate(is_painted), "a frame")
    assert (site.received("/bills", "GET")[0].query, site.received("/note")) == ({"of": "A 7"}, [])

    press(page, "Run")
    press(page, "Save and run")
    expect(card(page, "http_request").get_by_label("completed")).to_be_visible()
    assert [json.loads(each.body) for each in site.received("/note")] == [{"id": 9007199254740993}]
    assert page.url.endswith(api.get("/v1/agents").json()[0]["agent_id"])
    card(page, "http_request").click()
    axe(page)


def note(site, label, **fields):
    site[f"POST /{label}"] = "ok"
    return block("http_request", label, method="POST", url=f"{site.url}/{label}", **fields)


def sent(api, site, agent_id, **inputs):
    site.requests.clear()
    agents.complete(api, agent_id, **inputs)
    return [request.path[1:] for request in site.requests]


def test_blocks_run_in_the_order_that_the_canvas_shows(open_studio, api, site, axe):
    branches = [
        {"criteria": {"expression": "{{ big }}"}, "next_block_label": "yes"},
        {"is_default": True, "next_block_label": "no"},
    ]
    blocks = [  # listed out of order, and with no word of where the branches rejoin
        note(site, "last"),
        note(site, "no", next_block_label="each"),
        note(site, "first", next_block_label="which"),
        block("conditional", "which", branch_conditions=branches),
        note(site, "yes", next_block_label="each"),
        block(
            "for_loop",
            "each",
            loop_variable_reference="{{ [1, 2] }}",
            loop_blocks=[note(site, "item", body={"after": "{{ first_output.status_code }}"})],
            next_block_label="last",
        ),
    ]
    agent_id = agents.save(api, blocks, [parameter("big", "boolean")])
    page = open_studio(color_scheme="dark")
    page.goto(f"/agents/{agent_id}")
    cards = page.locator("[data-label] strong")
    expect(cards).to_have_text(["first", "which", "yes", "each", "item", "last"])

    card(page, "first").click()
    field(page, "Label").fill("start")
    card(page, "which").click()
    axe(page)
    page.keyboard.press("Delete")
    expect(cards).to_have_text(["start", "each", "item", "last"])
    page.keyboard.press("Control+z")
    choose(page, "yes", "Duplicate")
    page.get_by_role("tab", name="Otherwise").click()
    card(page, "last").hover()
    page.mouse.down()
    gap = page.get_by_role("button", name="Add a block in which").bounding_box()
    page.mouse.move(gap["x"], gap["y"] + gap["height"] / 2, steps=5)
    page.mouse.up()
    expect(cards).to_have_text(["start", "which", "last", "no", "each", "item"])

    save(page, api, 2)
    assert sent(api, site, agent_id, big=True) == ["first", "yes", "yes", "item", "item"]
    assert sent(api, site, agent_id, big=False) == ["first", "last", "no", "item", "item"]


@pytest.mark.slow
def test_yaml_round_trips_and_shows_its_faults(page, api, axe):
    text = """title: Typed
workflow_definition:
  parameters:
    - {parameter_type: workflow, key: code, workflow_parameter_type: string, default_value: 007}
  blocks:
    - {label: ask, block_type: text_prompt, prompt: "Say {{ cod }}"}
"""
    page.goto("/agents/new")
    show(page, "YAML")
    write_yaml(page, "title: [")
    expect(page.get_by_role("radio", name="Canvas")).to_be_disabled()
    page.reload()
    expect(field(page, "The agent as YAML")).to_have_text("title: [")
    write_yaml(page, text)
    expect(page.locator(".cm-lintRange-error").first).to_contain_text("label: ask")
    axe(page)

    show(page, "Canvas")
    press(page, "Save")
    expect(page.get_by_label("Block", exact=True)).to_contain_text("There is no variable cod.")
    field(page, "Prompt").fill("no")
    card(page, "ask").click()
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+v")
    stored = save(page, api, 1)
    assert stored["parameters"][0]["default_value"] == "007"
    assert [(each["label"], each["prompt"]) for each in stored["blocks"]] == [
        ("ask", "no"),
        ("ask_2", "no"),
    ]


@pytest.mark.slow
def test_a_second_editor_is_stopped_and_a_version_is_restored(open_studio, api, axe):
    agent_id = agents.save(api, [block("wait", "rest", wait_sec=1)])
    first, second = open_studio("editor"), open_studio("editor")
    for page, seconds in ((first, "2"), (second, "3")):
        page.goto(f"/agents/{agent_id}")
        card(page, "rest").click()
        field(page, "Seconds").fill(seconds)
    save(first, api, 2)
    press(second, "Save")
    expect(second.get_by_label("Differences")).to_contain_text(re.compile("sec: 2.*sec: 3"))
    axe(second)
    assert api.get(f"/v1/agents/{agent_id}").json()["version"] == 2
    press(second, "Save mine as version 3")
    expect(second.get_by_text("Saved as version 3.")).to_be_visible()

    press(second, "Versions")
    second.get_by_label("From").select_option("1")
    expect(second.get_by_label("Differences")).to_contain_text("sec: 1")
    axe(second)
    press(second, "Restore version 1")
    assert save(second, api, 4)["blocks"][0]["wait_sec"] == 1
    press(second, "Schedule")
    press(second, "Save the schedule")
    expect(second.get_by_role("button", name="Save the schedule")).to_have_count(0)
    assert len(api.get(f"/v1/agents/{agent_id}/schedules").json()["schedules"]) == 1


@pytest.mark.slow
def test_every_block_has_a_form(page, api, axe):
    kinds = api.get("/v1/agents/schema.json").json()["$defs"]["Block"]["properties"]["block_type"]
    blocks = [{"label": f"a_{kind}", "block_type": kind} for kind in kinds["enum"]]
    page.goto("/agents/new")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    axe(page)
    show(page, "YAML")
    agent = {"title": "All", "workflow_definition": {"blocks": blocks}}
    write_yaml(page, json.dumps(agent))
    show(page, "Canvas")
    for each in blocks:
        page.get_by_label("Canvas").last.press("ArrowDown")
        expect(field(page, "Label")).to_have_value(each["label"])
        page.get_by_role("button", name="Advanced").click()
        expect(page.get_by_role("checkbox", name="Continue on failure")).to_be_visible()
        if each["block_type"] in ("file_download", "send_email"):
            axe(page)
    for opener in ("Settings", "Add a block"):
        press(page, opener)
        expect(page.get_by_role("dialog", name=opener)).to_be_visible()
        axe(page)
        press(page, "Close")


@pytest.mark.slow
def test_a_viewer_can_only_look_and_text_stays_text(open_studio, api, axe):
    markup = "<img src=x onerror=alert(1)>"
    agent_id = agents.save(api, [block("text_prompt", "ask", prompt=markup)])
    page = open_studio("viewer")
    page.goto(f"/agents/{agent_id}")
    card(page, "ask").click()
    expect(card(page, "ask")).to_contain_text(markup)
    page.keyboard.press("Delete")
    field(page, "Prompt").press("x")
    expect(field(page, "Prompt")).to_have_text(markup)
    changing = re.compile("^(Save|Run|Schedule|Add|Send|Actions|Generate|Open a browser)")
    expect(page.get_by_role("button", name=changing)).to_have_count(0)
    axe(page)
    page.goto("/agents/wpid_1")
    expect(page.get_by_role("alert")).to_contain_text("wpid_1")
    axe(page)


@pytest.mark.slow
def test_a_test_goes_on_from_the_agents_latest_run(page, api, site):
    site["POST /note"] = "ok"
    body = {"sum": "{{ sums_output.total }}", "month": "{{ month }}"}
    note = block("http_request", "note", method="POST", url=f"{site.url}/note", body=body)
    blocks = [block("code", "sums", code="total = 7"), note, note | {"label": "again"}]
    agent_id = agents.save(api, blocks, [parameter("month")])
    agents.complete(api, agent_id, month="May")
    page.goto(f"/agents/{agent_id}")

    choose(page, "note", "Run from here")
    expect(field(page, "month")).to_have_value("May")
    with page.expect_response("**/run/blocks") as started:
        press(page.get_by_role("dialog"), "Run")

    assert runs.wait(api, started.value.json()["run_id"])["status"] == "completed"
    sent = [json.loads(each.body) for each in site.received("/note")]
    assert sent == [{"sum": "7", "month": "May"}] * 4


@pytest.mark.slow
@pytest.mark.parametrize(("form", "verb"), [("Run", "Run"), ("Schedule", "Save the schedule")])
def test_a_corrected_file_is_uploaded_again_and_named(page, api, tmp_path, axe, form, verb):
    blocks = [block("file_url_parser", "sheet", file_url="{{ accounts }}")]
    page.goto(f"/agents/{agents.save(api, blocks, [parameter('accounts', 'file_url')])}")
    press(page, form)
    dialog, file = page.get_by_role("dialog"), tmp_path / "accounts.csv"
    for text in ("Name,No\nAda,1\n", "Name,No\nAda,2\n"):
        file.write_text(text)
        with page.expect_response("**/upload_file") as stored:
            dialog.get_by_label("File to upload").set_input_files(file)
        uri = stored.value.json()["s3_uri"]
        expect(dialog.get_by_role("textbox", name="accounts")).to_have_value(uri)
        expect(dialog.get_by_text("accounts.csv, uploaded")).to_be_visible()
        expect(dialog.get_by_label("File to upload")).to_have_value("")
    axe(page)

    with page.expect_response(lambda reply: uri in (reply.request.post_data or "")) as saved:
        press(dialog, verb)
    assert saved.value.ok
