"""The MCP server, through the official client."""

import json
import re
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.model import done
from tests.support.portal import Portal
from tests.support.stack import GOFER

ASKING = """
title: Ask first
workflow_definition:
  parameters: [{key: note, parameter_type: workflow, workflow_parameter_type: string}]
  blocks:
    - {label: ask, block_type: human_interaction, instructions: "Send {{ note }}?"}
    - {label: send, block_type: http_request, method: POST, url: "URL", body: {note: "{{ note }}"}}
"""


@asynccontextmanager
async def over_http(stack, key, **options):
    headers = {"authorization": f"Bearer {key}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        transport = streamable_http_client(f"{stack.base_url}/mcp", http_client=http)
        async with Client(transport, **options) as mcp:
            yield mcp


async def call(mcp, tool, fails=False, progress=None, **arguments):
    result = await mcp.call_tool(tool, arguments, progress_callback=progress)
    text = result.content[0].text
    assert result.is_error == fails, text
    return json.loads(text) if text.startswith("{") else text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_task_reports_progress_and_its_data(stack, api, site, model, mode):
    site["/"] = "<p>Total: 12</p>"
    model.brain = lambda view: done("Total: 12", changed=False, data={"total": 12})
    heard = []

    async def progress(_count, _total, message):
        heard.append(message)

    async with over_http(stack, api.headers["x-api-key"], mode=mode) as mcp:
        task = {"prompt": "Read the total", "url": site.url}
        run = await call(mcp, "run_task", progress=progress, output_schema={"total": 1}, **task)
        assert "schema" in await call(mcp, "run_task", fails=True, schema={"total": 1}, **task)
        steps = (await call(mcp, "get_run", run_id=run["run_id"], steps=True))["steps"]
    assert (run["status"], run["output"]) == ("completed", {"total": 12})
    assert f"goto {site.url}" in heard and f"goto {site.url}" in steps

    async with over_http(stack, stack.new_org(), mode=mode) as mcp:
        assert "There is no run" in await call(mcp, "get_run", fails=True, run_id=run["run_id"])


async def test_an_assistant_signs_in_and_downloads(stack, api, anonymous, site):
    portal = Portal(site, ada="correct-horse-9")
    portal.credential(api, "ada")
    async with over_http(stack, api.headers["x-api-key"]) as mcp:
        login = (await call(mcp, "list_items", kind="credentials", search="ADA"))["credential_id"]
        page = await call(mcp, "open_browser", url=f"{site.url}/bills", credential_ids=[login])
        session = {"session_id": re.search(r"session_id: (\w+)", page)[1]}

        def on(page, *actions):
            refs = {name: ref for ref, name in re.findall(r'\[(\w+)\] \w+ "([^"]+)"', page)}
            return session | {
                "observation_id": re.search(r"observation_id: (\w+)", page)[1],
                "actions": [action | {"ref": refs[action["ref"]]} for action in actions],
            }

        signing_in = on(
            page,
            {"do": "fill", "ref": "User", "text": "{{login.username}}"},
            {"do": "fill", "ref": "Password", "text": "{{login.password}}"},
            {"do": "click", "ref": "Sign in"},
        )
        page = await call(mcp, "act", **signing_in)
        page = await call(mcp, "act", **on(page, {"do": "download", "ref": "Newest bill"}))
        _, picture = (await mcp.call_tool("observe", session | {"screenshot": True})).content
        await call(mcp, "close_browser", **session)
        assert "no such sessions" in await call(mcp, "list_items", kind="sessions")

    assert portal.tries == [("ada", "correct-horse-9")]
    assert anonymous.get(re.search(r"File bill.pdf: (\S+)", page)[1]).content == b"%PDF ada"
    assert picture.data.startswith("/9j/")  # a JPEG, in base64


async def test_an_agent_is_built_run_and_answered_over_stdio(stack, api, site):
    site["POST /notes"] = "Thanks"
    env = stack.environment({"GOFER_API_KEY": api.headers["x-api-key"]})
    async with Client(StdioServerParameters(command=str(GOFER), args=["mcp"], env=env)) as mcp:
        tools = (await mcp.list_tools()).tools
        assert len(json.dumps([(each.description, each.input_schema) for each in tools])) < 10_000

        guide = await call(mcp, "read_agent")
        login = Portal(site, ada="correct-horse-9").credential(api, "ada")
        example = guide.split("\n\n")[1].replace("cred_123", login)
        assert "warnings" not in await call(mcp, "save_agent", yaml_text=example)
        fields = await call(mcp, "read_agent", block_types=["conditional"])
        assert "criteria (<Condition>):" in fields and "  expression (" in fields

        text = ASKING.replace("URL", f"{site.url}/notes")
        faults = await call(mcp, "save_agent", True, yaml_text=text.replace("{ note", "{ nte"))
        assert re.search(r"Line 6: .*nte", faults)
        agent_id = (await call(mcp, "save_agent", yaml_text=text))["agent_id"]
        assert "Send {{ note }}?" in await call(mcp, "read_agent", agent_id=agent_id)

        asked, other = [
            await call(
                mcp, "run_agent", agent_id=agent_id, inputs={"note": note}, wait_seconds=wait
            )
            for note, wait in (("hello", 60), ("never", 0))
        ]
        assert "get_run" in other["next"]
        assert (await call(mcp, "cancel_run", run_id=other["run_id"]))["status"] == "canceled"
        [question] = asked["questions"]
        assert (question["question"], site.received("/notes")) == ("Send hello?", [])
        ended = await call(
            mcp, "answer", run_id=asked["run_id"], pause_id=question["pause_id"], yes=True
        )
    assert ended["status"] == "completed"
    assert [json.loads(each.body) for each in site.received("/notes")] == [{"note": "hello"}]


async def test_a_long_output_comes_in_parts(stack, api, seed):
    output = [f"row {number}" for number in range(2000)]
    run = await seed.run(output=output)
    async with over_http(stack, api.headers["x-api-key"]) as mcp:
        first = await call(mcp, "get_run", run_id=run.id)
        offset = int(re.search(r"offset (\d+)", first["rest"])[1])
        last = await call(mcp, "get_run", run_id=run.id, offset=offset)
        upload = await call(mcp, "upload_file", name="a.bin", content="AP8=", encoding="base64")
        await call(mcp, "upload_file", True, name="a.bin", content="?", encoding="base64")
    assert json.loads(first["part_of_output"] + last["part_of_output"]) == output
    assert (
        api.get(f"/v1/artifacts/{re.search(r'a_[0-9]+', upload)[0]}/content").content == b"\0\xff"
    )


def test_http_needs_a_key_and_no_foreign_origin(api, anonymous):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    for headers in ({}, {"authorization": "Bearer wrong"}):
        refused = anonymous.post("/mcp", json=ping, headers=headers)
        assert (refused.status_code, "Bearer" in refused.headers["www-authenticate"]) == (401, True)
    assert api.post("/mcp", json=ping, headers={"origin": "https://a.example"}).status_code == 403
    assert api.post("/mcp", json=ping | {"params": "x" * 5_000_000}).status_code == 413
    assert api.get("/mcp").status_code == 405
    answered = api.post("/mcp", json=ping)
    assert (answered.status_code, "mcp-session-id" in answered.headers) == (200, False)
