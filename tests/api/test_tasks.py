"""What a request to run a task becomes."""

import pytest

from gofer_api.wire import web_address
from gofer_common.contracts.agent import RunSpec
from gofer_common.errors import InvalidError
from gofer_common.tables import Run
from tests.api.seeding import login


async def start(api, seed, headers=None, **body):
    reply = api.post("/v1/run/tasks", json=body, headers=headers)
    assert reply.status_code == 200, reply.text
    view = reply.json()
    return view, await seed.platform.db.get(Run, seed.org_id, view["run_id"], "run")


async def test_every_field_reaches_the_run(api, seed, receiver):
    first, second = (
        api.post("/v1/credentials", json=login()).json()["credential_id"] for _ in "12"
    )
    upload = api.post("/v1/upload_file", files={"file": ("cv.pdf", b"%PDF")}).json()["s3_uri"]
    address = receiver.url.removeprefix("http://")
    prompt = f"Sign in (at {receiver.url}/200/login), then see {receiver.url}/200?a=1."
    view, run = await start(
        api,
        seed,
        headers={"x-max-steps-override": "3", "traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"},
        prompt=prompt,
        url=f"{address}/200",
        title="Sign in",
        engine="skyvern-1.0",
        data_extraction_schema='{"type": "string"}',
        error_code_mapping={"locked": "The account is locked"},
        max_steps=9,
        model={"model_name": "cheap"},
        credential_ids=[first, second, first],
        files=[upload],
        disable_cache=True,
        ai_fallback=False,
    )

    assert view["run_id"].startswith("tsk_")
    assert (view["status"], view["run_type"], view["title"]) == ("queued", "task_v1", "Sign in")
    assert view["trace_id"] == "ab" * 16
    assert view["run_request"]["prompt"] == prompt
    assert run.credential_ids == [first, second]
    assert run.trusted_urls == [
        f"https://{address}/200",
        f"{receiver.url}/200/login",
        f"{receiver.url}/200?a=1",
    ]
    spec = RunSpec.model_validate(run.spec)
    assert spec.agent.workflow_definition.blocks == [
        {
            "block_type": "task",
            "label": "task",
            "engine": "skyvern-1.0",
            "engine_pinned": True,
            "navigation_goal": prompt,
            "url": f"https://{address}/200",
            "data_schema": {"type": "string"},
            "error_code_mapping": {"locked": "The account is locked"},
            "max_steps_per_run": 3,
            "parameter_keys": ["login", "login2"],
        }
    ]
    logins = spec.agent.workflow_definition.parameters
    assert [(each.key, each.credential_id) for each in logins] == [
        ("login", first),
        ("login2", second),
    ]
    assert (spec.agent.model.model_name, spec.agent.ai_fallback) == ("cheap", False)
    assert (spec.is_task, spec.disable_cache) == (True, True)
    assert spec.file_ids == [upload.rpartition("/")[2]]


async def test_nulls_and_skyverns_defaults_ask_for_nothing(api, seed):
    nulls = dict.fromkeys(["url", "engine", "max_steps", "model", "totp_url", "files", "later"])
    defaults = {"proxy_location": "RESIDENTIAL", "publish_workflow": False, "webhook_url": ""}
    view, run = await start(api, seed, prompt="Look\n around", **nulls, **defaults)

    assert (view["run_type"], view["title"]) == ("task_v3", "Look around")
    [block] = run.spec["agent"]["workflow_definition"]["blocks"]
    assert (block["max_steps_per_run"], run.webhook_url) == (25, None)
    assert len(view["trace_id"]) == 32


def test_what_cant_be_honoured_is_refused_by_name(api):
    refused = {
        "engine": "skyvern-9",
        "totp_url": "ftp://127.0.0.1/code",
        "browser_session_id": "pbs_1",
        "browser_address": "file:///browser",
        "extra_http_headers": {"authorization": "hunter2\r\nx: y"},
        "proxy_location": {"country": "DE"},
        "max_screenshot_scrolls": 21,
        "max_stepz": 3,
        "max_steps": 0,
        "prompt": "  ",
        "url": "file:///tmp/page.html",
        "data_extraction_schema": {"type": "objekt"},
        "credential_ids": ["cred_1"],
        "files": ["s3://gofer/nothing"],
        "webhook_url": "mailto:ada",
    }
    for name, value in refused.items():
        reply = api.post("/v1/run/tasks", json={"prompt": "Go", name: value})
        assert (reply.status_code, name in reply.text) == (422, True), reply.text
        assert "hunter2" not in reply.text
    assert api.get("/v1/runs").json() == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("example.com", "https://example.com"),
        (" example.com:8443/a?b=http://c ", "https://example.com:8443/a?b=http://c"),
        ("localhost:3000", "https://localhost:3000"),
        ("[::1]:3000", "https://[::1]:3000"),
        ("//example.com/a", "https://example.com/a"),
        ("http://example.com", "http://example.com"),
    ],
)
def test_an_address_with_no_scheme_gets_https(typed, meant):
    assert web_address(typed, "url") == meant


@pytest.mark.parametrize("typed", ["example.com:0", "exam\nple.com", "é" * 300, "javascript:go()"])
def test_an_address_that_clients_could_misread_is_refused(typed):
    with pytest.raises(InvalidError, match=r"^url "):
        web_address(typed, "url")


def test_two_files_of_one_name_are_refused(api):
    files = [
        api.post("/v1/upload_file", files={"file": ("a.txt", content)}).json()["s3_uri"]
        for content in (b"1", b"2")
    ]
    reply = api.post("/v1/run/tasks", json={"prompt": "Go", "files": files})
    assert reply.json() == {"detail": "files: two files are named a.txt."}


def test_a_refused_task_publishes_no_agent(api, stack):
    body = {"prompt": "Look", "publish_workflow": True, "webhook_url": stack.base_url}

    refusal = api.post("/v1/run/tasks", json=body)

    assert "Gofer's own servers" in refusal.json()["detail"]
    assert api.get("/v1/agents").json() == []
