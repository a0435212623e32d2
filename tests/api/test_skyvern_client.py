"""Skyvern's own SDK, as a black box, against Gofer."""

import json
import os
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

pytestmark = pytest.mark.slow

QUIET = {"SKYVERN_TELEMETRY": "false", "DO_NOT_TRACK": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
QUIET |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def call(*command, cwd):
    done = subprocess.run(command, env=os.environ | QUIET, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def with_sdk(tmp_path_factory):
    """Runs a script of this folder where the SDK is installed, and returns what it printed."""
    folder = tmp_path_factory.mktemp("skyvern")
    python = folder / "venv/bin/python"
    uv = Path(sys.executable).with_name("uv")
    call(uv, "venv", "--python", sys.executable, "venv", cwd=folder)
    # Its browser classes need the extra.
    call(uv, "pip", "install", "--python", python, "skyvern[local]==1.0.56", cwd=folder)

    def run(name, *arguments):
        printed = call(python, Path(__file__).with_name(name), *arguments, cwd=folder)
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
    parsed = with_sdk("skyvern_client.py", *arguments)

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

    parsed = with_sdk("skyvern_browsers.py", stack.base_url, api.headers["x-api-key"], site.url)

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
    assert with_sdk("skyvern_agents.py", stack.base_url, key, of_every_block, looped) == {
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
    assert with_sdk("skyvern_schedules.py", stack.base_url, api.headers["x-api-key"], agent) == {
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
    read = with_sdk("skyvern_parameters.py", stack.base_url, api.headers["x-api-key"], agent)
    assert read == [*fields, "output"]
    again = api.post("/v1/agents", json={"json_definition": api.get(f"/v1/agents/{agent}").json()})
    assert again.json()["warnings"] == []
