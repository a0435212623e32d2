"""Skyvern's own SDK, as a black box, against Gofer."""

import json
import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from gofer_common.tables import JournalEntry
from gofer_orchestrator.blocks import BLOCKS
from tests.api.seeding import NOTHING, login, routine, step
from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.model import done
from tests.support.site import attachment

pytestmark = pytest.mark.slow

PROGRAMS = Path(__file__).with_name("programs")
MANUAL = Path(__file__).parents[2] / "docs/skyvern.md"
QUIET = {"SKYVERN_TELEMETRY": "false", "DO_NOT_TRACK": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
QUIET |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def call(*command, cwd):
    ended = subprocess.run(command, env=os.environ | QUIET, cwd=cwd, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr[-3000:]
    return ended.stdout


@pytest.fixture(scope="module")
def with_sdk(tmp_path_factory):
    """Runs a script of `programs` where the SDK is installed, and returns what it printed."""
    folder = tmp_path_factory.mktemp("skyvern")
    python = folder / "venv/bin/python"
    uv = Path(sys.executable).with_name("uv")
    call(uv, "venv", "--python", sys.executable, "venv", cwd=folder)
    # Its browser classes need the extra.
    call(uv, "pip", "install", "--python", python, "skyvern[local]==1.0.56", cwd=folder)

    def run(name, *arguments):
        printed = call(python, PROGRAMS / name, *arguments, cwd=folder)
        return json.loads(printed.splitlines()[-1])

    return run


async def test_skyverns_sdk_parses_every_reply(stack, api, anonymous, seed, receiver, with_sdk):
    run = await seed.run(output=7, webhook_url=f"{receiver.url}/200")
    task = await seed.block(run, output=7)
    for position, kind in enumerate(["fill", "download", "done"], 1):
        place = {"block_run_id": task.id, "epoch": 1, "step": 1, "position": position}
        await seed.row(JournalEntry, run, kind=kind, summary=kind, state="done", **place)
    await seed.artifact(run, "download", "a.pdf")
    await seed.artifact(run, "recording", "recording.mp4")
    api.post("/v1/routines", json=routine(step("/")))

    arguments = (stack.base_url, api.headers["x-api-key"], run.id, f"{receiver.url}/404")
    parsed = with_sdk("tasks.py", *arguments)

    assert anonymous.get(parsed.pop("upload")).text == "hello"
    assert parsed == {
        "script": 1,
        "credentials": ["renamed", "ada", 0],
        "kinds": ["4242", "authenticator", "482913"],
        "started": ["queued", "task_v1", "Read the title"],
        "run": ["completed", {"value": 7}, "a.pdf"],
        "listed": [run.id],
        "bulk": [run.id],
        "actions": ["input_text", "download_file", "complete"],
        "artifacts": ["download", "recording"],
        "webhook": 200,
    }


def test_skyverns_sdk_drives_sessions_and_profiles(stack, api, site, with_sdk):
    site["/"] = "<title>Portal</title><script>document.cookie = 'sid=ada'</script>"

    parsed = with_sdk("browsers.py", stack.base_url, api.headers["x-api-key"], site.url)

    assert parsed == {
        "title": "Portal",
        "session": ["running", "completed", 15],
        "run": True,
        "profile": ["portal", 0],
    }
    assert site.received("/", "GET")[-1].headers["cookie"] == "sid=ada"


def every_block(url):
    """Each type, with the values that Gofer takes and that are hardest for the SDK to read."""
    jinja, stop = {"expression": "{{ rows }}"}, block("terminate", "inner_stop", reason="No")
    branches = [{"criteria": jinja}, {"criteria": {"expression": "It rains"}}, {"is_default": True}]
    fields = {
        "goto_url": {"url": url},
        "navigation": {"navigation_goal": "Go", "parameter_keys": ["login", "name"]},
        "task": {"navigation_goal": "Go", "data_schema": ["string"]},
        "task_v2": {"prompt": "Go"},
        "login": {"url": url, "parameter_keys": ["login"]},
        "action": {"navigation_goal": "Go"},
        "extraction": {"data_extraction_goal": "Read", "data_schema": "the names"},
        "print_page": {},
        "file_download": {"navigation_goal": "Go"},
        "text_prompt": {"prompt": "Think", "json_schema": ["string"]},
        "file_url_parser": {"file_url": url, "json_schema": ["string"], "worksheet": 2},
        "pdf_parser": {"file_url": url, "json_schema": "the total"},
        "pdf_fill": {"file_url": url, "prompt": "Fill", "payload": 5},
        "split_pdf": {"file_url": url, "prompt": "Split"},
        "validation": {"complete_criterion": "It is there"},
        "for_loop": {"loop_over_parameter_key": "rows", "data_schema": ["string"]},
        "while_loop": {"condition": jinja, "loop_blocks": [NOTHING]},
        "wait": {"wait_sec": 1},
        "workflow_trigger": {"workflow_permanent_id": "wpid_1", "payload": "{{ rows | json }}"},
        "human_interaction": {"recipients": "a@example.test"},
        "send_email": {"recipients": "a@example.test", "subject": "Hi", "body": "Hi"},
        "email_inbox": {"imap_host": "127.0.0.1", "credential_id": "login"},
        "data_export": {"data": "{{ rows }}", "data_schema": ["string"]},
        "code": {"code": "total = 1"},
        "http_request": {"url": url, "method": "POST", "body": [1], "headers": {"X-Page": 2}},
        "file_upload": {"storage_type": "sftp", "files": ["*.pdf"], "sftp_host": "127.0.0.1"}
        | {"sftp_username": "ada", "sftp_password": "a password"},
        "upload_to_s3": {},
        "download_to_s3": {"url": url},
        "google_sheets_read": {"spreadsheet_url": url, "credential_id": "login"},
        "google_sheets_write": {"spreadsheet_url": url, "credential_id": "login", "values": [[1]]},
        "web_search": {"query": "reports", "prompt": "Sum up", "json_schema": ["string"]},
        "conditional": {"branch_conditions": branches, "next_block_label": "a_terminate"},
        "terminate": {"reason": "Done"},
    }
    fields["for_loop"]["loop_blocks"] = [stop]
    assert fields.keys() == BLOCKS.keys()
    blocks = [block(kind, f"a_{kind}", **own) for kind, own in fields.items()]
    for this, following in pairwise(blocks):
        this["next_block_label"] = following["label"]
    return blocks


def test_skyverns_sdk_manages_and_runs_agents(stack, api, site, with_sdk):
    credential_id = api.post("/v1/credentials", json=login()).json()["credential_id"]
    parameters = [
        parameter("rows", "json", default_value=[1, 2]),
        {"parameter_type": "credential", "key": "login", "credential_id": credential_id},
        {"parameter_type": "context", "key": "name", "source_parameter_key": "rows"},
    ]
    loop = block("for_loop", "each", loop_over_parameter_key="rows", loop_blocks=[NOTHING])
    looped = agents.complete(api, agents.save(api, [loop], parameters[:1]))["run_id"]
    of_every_block = agents.save(api, every_block(site.url), parameters)

    key = api.headers["x-api-key"]
    assert with_sdk("agents.py", stack.base_url, key, of_every_block, looped) == {
        "versions": ["From JSON", "From YAML"],
        "first": "From YAML",
        "agents": 3,
        "tagged": ["From JSON"],
        "blocks": len(BLOCKS),
        "parameters": ["context", "credential", "output", "workflow"],
        "run": ["workflow_run", "completed", True, "pick_output", "extracted_information"],
        "listed": [True, True],
        "children": [0, 1],
        "tags": [["env", "prod"], [None, "urgent"]],
        "keys": ["env"],
        "values": ["prod"],
        "removed": 1,
        "folders": [["Invoices", 1]],
        "moved": None,
        "emptied": 0,
        "left": [2, 0],
    }


def test_skyverns_sdk_manages_schedules(stack, api, with_sdk):
    agent = agents.save(api, [block("wait", "rest", wait_sec=1)])
    assert with_sdk("schedules.py", stack.base_url, api.headers["x-api-key"], agent) == {
        "hours": [0] * 5,
        "once": ["pending", "canceled"],
        "active": [1, "Test"],
        "interval": 600,
        "disabled": [],
        "enabled": True,
        "deleted": True,
        "left": 1,
    }


def test_skyverns_sdk_reads_outside_vault_parameters(stack, api, with_sdk):
    fields = {
        "aws_secret": {"aws_key": "a"},
        "onepassword": {"vault_id": "v", "item_id": "i"},
        "azure_vault_credential": {"vault_name": "v", "username_key": "u", "password_key": "p"},
        "bitwarden_login_credential": {"bitwarden_item_id": "i"},
        "bitwarden_credit_card_data": {"bitwarden_item_id": "i"},
        "bitwarden_sensitive_information": {
            "bitwarden_identity_key": "me",
            "bitwarden_identity_fields": ["ssn"],
        },
    }
    parameters = [{"parameter_type": kind, "key": kind, **more} for kind, more in fields.items()]
    agent = agents.save(
        api, [block("code", "c", code="x = 1", parameter_keys=list(fields))], parameters
    )
    read = with_sdk("parameters.py", stack.base_url, api.headers["x-api-key"], agent)
    assert read == [*fields, "output"]
    again = api.post("/v1/agents", json={"json_definition": api.get(f"/v1/agents/{agent}").json()})
    assert again.json()["warnings"] == []


def test_skyverns_sdk_tags_agents_and_runs(stack, api, with_sdk):
    agent = agents.save(api, [NOTHING])
    run_id = agents.complete(api, agent)["run_id"]
    assert with_sdk("tags.py", stack.base_url, api.headers["x-api-key"], agent, run_id) == {
        "batches": [["env:prod"], ["env:prod"], ["env:prod", "team:x"], ["env:prod", "team:x"]],
        "history": [["set", "prod", False], ["set", "test", True]],
        "run_history": [["delete", "x"], ["set", "x"]],
        "keys": [["env", "Where it runs", 1]],
        "colors": ["blue", "red"],
        "removed": [1, 1],
        "left": [[], []],
    }


ORDER = """<h1>Order</h1><p>Total: <b>12.5</b></p><a href=/bill.txt>Bill</a>
<form method=post action=/order enctype=multipart/form-data><label>Name <input name=name></label>
<label>Size <select name=size><option>Small<option>Large</select></label>
<label>CV <input type=file name=cv></label><label>Gift <input type=checkbox name=gift></label>
<label>Note <input name=note></label><button>Send</button></form>"""


def clerk(view):
    task = view.history.partition("\n")[0]
    if "Condition 1" in view.text:
        return {"verdicts": [{"holds": "Thanks" in view.page}]}
    if '{"answer"' in view.system:
        return {"answer": {"city": "Paris"}}
    if "Meant:" in task:
        return {"ref": view.ref("Note")}
    if "The total" in task:
        return done("Total: 12.5", data={"total": 12.5}, labels={"total": "Total"})
    if "Thanks" in view.page or "Only sign in" in view.text:
        return done("Thanks", changed=False)
    kind, name, fields = {
        "the name": ("fill", "Name", {"text": "Ada"}),
        "the code": ("fill", "Note", {"text": "{{verification.totp}}"}),
        "the size": ("select", "Size", {"option": "Large"}),
        "the CV": ("upload", "CV", {"files": ["bill.txt"]}),
        "a gift": ("check", "Gift", {}),
        "the bill": ("download", "Bill", {}),
        "the button": ("click", "Send", {}),
    }[re.search(r"(the|a) \w+$", task)[0]]
    return [view.do(kind, name, **fields)]


def test_skyverns_page_acts_on_a_cloud_browser(stack, api, site, model, with_sdk):
    site["/"], site["POST /order"], site["/thanks"] = ORDER, "Thanks", "Thanks"
    site["/bill.txt"], model.brain = attachment("bill.txt", "twelve fifty"), clerk
    credential_id = api.post("/v1/credentials", json=login()).json()["credential_id"]
    agent = agents.save(api, [NOTHING])

    key = api.headers["x-api-key"]
    assert with_sdk("pages.py", stack.base_url, key, site.url, credential_id, agent) == {
        "total": {"total": 12.5},
        "valid": [False, True],
        "answer": {"city": "Paris"},
        "direct": True,
        "runs": ["completed"] * 5,
        "files": [["bill.txt"]] * 2,
        "attached": ["/thanks"] * 2,
    }
    [order] = site.received("/order")
    sent = dict(re.findall(r'name="(\w+)".*?\r\n\r\n(.*?)\r\n', order.body.decode(), re.S))
    assert sent == {
        "name": "Ada",
        "size": "Large",
        "cv": "twelve fifty",
        "gift": "on",
        "note": "Hi",
    }


def test_skyverns_page_acts_in_the_programs_own_browser(
    stack, api, site, model, own_browser, with_sdk
):
    site["/"], model.brain = ORDER, clerk
    places = f"http://127.0.0.1:{own_browser}", f"http://localhost:{site.port}/"
    parsed = with_sdk("own_browser.py", stack.base_url, api.headers["x-api-key"], *places)
    assert parsed == [True, "482913", {"total": 12.5}]


def test_skyverns_sdk_calls_the_rest(stack, api, site, model, with_sdk):
    site["/"], model.brain = "Hello {{ you }}", lambda view: done("Hello", data={"word": "Hello"})
    site["/data.json"] = attachment("data.json", '{"a": 1}')
    parsed = with_sdk("rest.py", stack.base_url, api.headers["x-api-key"], site.url)

    assert parsed == {
        "version": "gofer",
        "published": ["Greet {{ you }}", "completed", {"word": "Hello"}],
        "content": {"a": 1},
        "models": [["other"], []],
        "script": [2, ["main.py"], {"answer": 42}],
        "refused": ["include_deleted", "template"],
    }
    assert all("Greet {{ you }}" in view.text for view in model.views)


def test_no_method_and_no_field_is_passed_over(api, with_sdk):
    """Each method is called by a program here, and each thing that it sends is read by its route.

    Otherwise the manual's table must name it.
    """
    surface = with_sdk("surface.py")
    table = "\n".join(line for line in MANUAL.read_text().splitlines() if line.startswith("|"))
    listed = set(re.findall(r"`(?:Skyvern\.|scripts\.)?([\w-]+)", table))
    source = "".join(p.read_text() for p in PROGRAMS.glob("*.py") if p.name != "surface.py")
    called = set(re.findall(r"(?:client\.|\b(?=schedules\.))([\w.]+)\(", source))
    assert len(surface["methods"]) > 80
    assert {m for m in surface["methods"] if m not in called and m not in listed} == set()

    schema, unread = api.get("/openapi.json").json(), set()
    assert len(surface["requests"]) > 80
    for name, sent in surface["requests"].items():
        route = operation_of(schema, sent["method"], sent["path"])
        if route is None:
            unread.add(name.rpartition(".")[2])
            continue
        read = {each["name"] for each in route.get("parameters", [])}
        read |= fields_of(schema, route.get("requestBody", {}))
        unread |= set(sent["fields"]) - read
    assert unread - listed == set()


def operation_of(schema, method, path):
    fitting = [
        (template.count("{"), operations[method.lower()])
        for template, operations in schema["paths"].items()
        if method.lower() in operations and re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path)
    ]
    return min(fitting, key=lambda each: each[0])[1] if fitting else None


def fields_of(schema, body):
    names = re.findall(r"#/components/schemas/([\w-]+)", json.dumps(body))
    return {field for n in names for field in schema["components"]["schemas"][n]["properties"]}
