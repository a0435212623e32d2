"""What a request to run an agent becomes, and what a triggered run inherits."""

import hmac
import json

import pytest
from sqlmodel import update

from gofer_common import agent_runs, sealed
from gofer_common.errors import InvalidError
from gofer_common.ids import new_id
from gofer_common.tables import Run
from tests.api.seeding import NOTHING, agent_file, login
from tests.support import runs
from tests.support.agents import block, parameter, save
from tests.support.stack import wait_for


def credential(api):
    return api.post("/v1/credentials", json=login()).json()["credential_id"]


async def test_every_field_reaches_the_run(api, seed, receiver, new_site):
    named, given, other = credential(api), credential(api), new_site()
    upload = api.post("/v1/upload_file", files={"file": ("cv.pdf", b"%PDF")}).json()["s3_uri"]
    sent = {
        "string": f"See {other.url}/a.",
        "integer": "3",
        "float": "1.5",
        "boolean": "no",
        "json": json.dumps([{"at": receiver.url}]),
        "file_url": {"s3uri": upload},
        "credential_id": given,
    }
    parameters = [parameter(f"a_{kind}", kind) for kind in sent]
    parameters.append({"parameter_type": "credential", "key": "own", "credential_id": named})
    agent_id = save(api, [NOTHING], parameters, webhook_callback_url=f"{receiver.url}/404")
    body = {
        "parameters": {f"a_{kind}": value for kind, value in sent.items()},
        "title": "Tonight",
        "webhook_url": f"{receiver.url}/200",
        "max_elapsed_time_minutes": 5,
        "ai_fallback": False,
        "disable_cache": True,
        "run_metadata": {"ticket": "7"},
    }
    trace = {"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"}

    view = api.post("/v1/run/agents", json={"agent_id": agent_id, **body}, headers=trace).json()

    assert (view["run_id"][:3], view["run_type"]) == ("wr_", "workflow_run")
    assert (view["title"], view["trace_id"]) == ("Tonight", "ab" * 16)
    assert view["run_request"] == {"workflow_id": agent_id, **body}
    assert view["workflow_permanent_id"] == agent_id
    run = await seed.platform.db.get(Run, seed.org_id, view["run_id"], "run")
    values = [sent["string"], 3, 1.5, False, [{"at": receiver.url}], upload, given]
    assert list(run.spec["inputs"].values()) == values
    assert run.spec["agent"]["max_elapsed_time_minutes"] == 5
    assert (run.spec["agent"]["ai_fallback"], run.spec["disable_cache"]) == (False, True)
    assert run.credential_ids == [named, given]
    assert run.trusted_urls == [f"{other.url}/a", receiver.url]

    [hook] = wait_for(lambda: receiver.requests, "the webhook")
    signature = hmac.digest(api.headers["x-api-key"].encode(), hook.body, "sha256").hex()
    assert (hook.path, hook.headers["x-skyvern-signature"]) == ("/200", signature)
    told = json.loads(hook.body)
    assert (told["workflow_id"], told["workflow_run_id"]) == (agent_id, run.id)
    assert (told["workflow_title"], told["parameters"]) == ("Test", run.spec["inputs"])
    assert told["outputs"] == told["output"] == runs.wait(api, run.id)["output"]
    assert "pass_output" in told["outputs"]


def test_every_bad_input_is_named_at_once(api):
    named = credential(api)
    parameters = [parameter("city"), parameter("count", "integer"), parameter("cv", "file_url")]
    parameters += [parameter("optional", "credential_id"), parameter("login", "credential_id")]
    parameters.append({"parameter_type": "credential", "key": "own", "credential_id": named})
    agent_id = save(api, [NOTHING], parameters)
    api.post(f"/v1/credentials/{named}/delete")
    given = {"citty": "Bonn", "count": "1,000", "cv": "s3://gofer/a_1", "login": "cred_1"}

    reply = api.post("/v1/run/workflows", json={"workflow_id": agent_id, "parameters": given})

    assert reply.status_code == 400
    faults = dict(line.split(": ", 1) for line in reply.json()["detail"].splitlines())
    assert faults.keys() == {f"Input {key}" for key in (*given, "city", "own")}
    assert "Did you mean city?" in faults["Input citty"]
    assert api.get("/v1/runs").json() == []


def test_what_cant_be_honoured_is_refused_by_name(api):
    agent = {"agent_id": save(api, [NOTHING])}
    refused = {
        "browser_profile_id": "bp_1",
        "proxy_location": "US-CA",
        "max_elapsed_time_minutes": 481,
        "workflow_id": "wpid_1",
        "paramters": {},
    }
    for name, value in refused.items():
        reply = api.post("/v1/run/agents", json=agent | {name: value})
        assert (reply.status_code, name in reply.text) == (422, True), reply.text
    for options in ({"params": {"template": True}}, {"headers": {"x-max-steps-override": "0"}}):
        assert api.post("/v1/run/agents", json=agent, **options).status_code == 422
    assert api.get("/v1/runs").json() == []


async def test_a_run_keeps_the_version_that_it_was_given(api, seed):
    agent_id = save(api, [NOTHING])
    api.post(f"/v1/agents/{agent_id}", json={"json_definition": agent_file(title="Second")})
    run = await agent_runs.prepare(seed.platform, seed.org_id, agent_id, {})
    api.post(f"/v1/agents/{agent_id}", json={"json_definition": agent_file(title="Third")})

    again = agent_runs.again(run, from_failure=False)

    second = api.get(f"/v1/agents/{agent_id}", params={"version": 2}).json()["workflow_id"]
    assert (again.agent_version_id, again.spec["agent"]["title"]) == (second, "Second")
    assert (again.id != run.id, again.rerun_of) == (True, None)


async def test_a_bare_host_is_trusted_only_where_a_url_begins_with_it(api, seed):
    go = block("goto_url", "go", url="{{ host }}/sign-in")
    sub = block("goto_url", "sub", url="{{ tenant }}.shop.test")
    inputs = [*map(parameter, ("host", "tenant", "name")), parameter("cv", "file_url")]
    given = {
        "host": "portal.test",
        "tenant": "acme.eu",
        "name": "a.zip",
        "cv": "https://cdn.test/a",
    }
    run = await agent_runs.prepare(seed.platform, seed.org_id, save(api, [go, sub], inputs), given)
    assert run.trusted_urls == ["https://portal.test"]


async def test_a_triggered_run_gets_no_more_than_its_parent_has(api, seed):
    granted, withheld = credential(api), credential(api)
    token, unused, foreign = [
        await sealed.seal(seed.platform, seed.org_id, "token", "value", []) for _ in range(3)
    ]
    trace = f"00-{'ab' * 16}-{'cd' * 8}-01"
    parent = await seed.run(trusted_urls=["https://parent.test"], depth=2, traceparent=trace)
    grant = update(Run).where(Run.id == parent.id).values(credential_ids=[granted, token, unused])
    await seed.platform.db.execute(grant)
    inputs = [parameter("login", "credential_id"), parameter("note", default_value="")]
    agent_id = save(api, [block("goto_url", "go", url="https://child.test/")], inputs)

    async def trigger(**given):
        return await agent_runs.prepare(seed.platform, seed.org_id, agent_id, given, parent)

    def rendered(credential_id):
        return {name: sealed.placeholder(credential_id, name) for name in ("username", "password")}

    note = f"https://from-a-page.test {sealed.placeholder(token)} {sealed.placeholder(foreign)}"
    child = await trigger(login=rendered(granted), note=note)

    assert child.spec["inputs"]["login"] == granted
    assert child.credential_ids == [granted, token]
    assert child.trusted_urls == ["https://child.test/", "https://parent.test"]
    assert (child.depth, child.api_key_id, child.traceparent) == (3, parent.api_key_id, trace)
    assert (await trigger(login=granted)).credential_ids == [granted]
    assert (await trigger()).credential_ids == []
    for refused in (withheld, rendered(withheld), token):
        with pytest.raises(InvalidError, match=r"^Input login: "):
            await trigger(login=refused)
    with pytest.raises(InvalidError, match="NUL"):
        await trigger(note="\0")


async def test_a_parents_download_can_be_a_file_input(api, seed):
    parent = await seed.run()
    file = await seed.artifact(parent, "download", "bill.pdf")
    agent_id = save(api, [NOTHING], [parameter("bill", "file_url")])
    given = {"bill": "SKYVERN_DOWNLOAD_DIRECTORY/bill.pdf"}
    child = await agent_runs.prepare(seed.platform, seed.org_id, agent_id, given, parent)
    assert child.spec["inputs"] == {"bill": seed.platform.store.uri(file)}


async def test_agents_runs_are_listed_and_filtered(api, seed):
    first, second = save(api, [NOTHING]), save(api, [NOTHING])
    task = await seed.run()
    errors = [{"error_code": "locked_out", "reasoning": 'It says \0 "error_code": "other"'}]
    a = await seed.run("failed", id=new_id("wr"), agent_id=first, errors=errors)
    b = await seed.run(id=new_id("wr"), agent_id=second, request={"parameters": {"city": "Köln"}})

    def listed(path="", **params):
        found = api.get(f"/v1/agents{path}/runs", params=params).json()
        return [item["workflow_run_id"] for item in found]

    assert listed() == [b.id, a.id]
    assert listed(f"/{first}") == listed(status="failed") == [a.id]
    assert listed(error_code="locked_out") == [a.id]
    assert listed(error_code="locked") == listed(error_code="other") == []
    assert listed(search_key="Köln") == listed(created_at_start=b.created_at.isoformat()) == [b.id]
    assert listed(created_at_end=b.created_at.replace(tzinfo=None).isoformat()) == [a.id]
    assert [run["run_id"] for run in api.get("/v1/runs").json()] == [b.id, a.id, task.id]
