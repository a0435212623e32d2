"""The manual's Python and JSON, run as they are written."""

import json
from base64 import b64encode

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import sync_playwright

from gofer import Gofer
from gofer_common.config_values import parse_routes
from gofer_orchestrator.blocks import BLOCKS
from tests.docs import snippets
from tests.docs.conftest import agent_file
from tests.support.agents import block

PYTHON, JSON = snippets.of_language("python"), snippets.of_language("json")


@pytest.fixture
def run_page(stack, api, portal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GOFER_BASE_URL", stack.base_url)
    monkeypatch.setenv("GOFER_API_KEY", api.headers["x-api-key"])

    def run(page, **names):
        names["__name__"] = __name__
        for name, code in PYTHON.items():
            if name.partition("#")[0] == page:
                exec(snippets.filled_in(code, portal), names)
        return names

    return run


def test_no_snippet_is_left_out():
    """`text` is what a command prints. Page actions and Skyvern's client run with their tests."""
    assert snippets.languages() == {"sh", "yaml", "python", "json", "text"}
    here = {"sdk", "mcp", "agents-api", "browsers", "CONTRIBUTING"}
    assert {name.partition("#")[0] for name in PYTHON} == here | {"page-actions", "skyvern"}
    assert set(JSON) == {
        "agents-api#1",
        "credentials#1",
        "credentials#2",
        "mcp#1",
        "mcp#2",
        "models#1",
    }


def test_the_sdk_page(run_page, site, tmp_path, capsys):
    names = run_page("sdk")
    assert capsys.readouterr().out.startswith("2031\n")
    assert (tmp_path / "invoice-0.pdf").read_bytes() == b"%PDF"

    names["gofer"].webhooks.send(names["run"].run_id, f"{site.url}/hook")
    [request] = site.received("/hook")
    names["receive"](request.body, request.headers)
    assert capsys.readouterr().out.endswith(" completed\n")


def test_the_mcp_page(run_page, site, capsys):
    run_page("mcp")
    assert 'Downloaded "a.pdf"' in capsys.readouterr().out
    assert len(site.received("/a.pdf", "GET")) == 1


def test_the_agents_page(run_page, tmp_path, capsys):
    ask = block("human_interaction", "ask", recipients=["ada@example.com"])
    claim = agent_file("Claim", "total:float", "receipt:file_url", blocks=[ask])
    (tmp_path / "claim.yaml").write_text(json.dumps(claim))
    (tmp_path / "receipt.pdf").write_text("%PDF")
    run_page("agents-api", input=lambda _: "yes")
    assert "'success': True" in capsys.readouterr().out


@pytest.mark.slow
def test_the_browsers_page(run_page, api):
    with sync_playwright() as playwright, Gofer() as gofer:
        names = run_page(
            "browsers", gofer=gofer, playwright=playwright, api_key=api.headers["x-api-key"]
        )
        assert names["page"].evaluate("1 + 1") == 2
        gofer.sessions.close(names["session"].browser_session_id)


async def test_the_contributors_block():
    class Context:
        class variables:
            async def render(text):
                return text

    exec(PYTHON["CONTRIBUTING#1"], names := {"__name__": __name__})
    result = await names["CountWords"](label="count", text="two words").run(Context)
    assert result.output == {"words": 2}
    assert "count_words" not in BLOCKS


def test_the_json(api):
    key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    login = json.loads(JSON["credentials#1"])
    api.post("/v1/credentials", json=login).raise_for_status()
    ids = dict.fromkeys(("credential_id", "user_handle"), "AAAA")
    passkey = json.loads(JSON["credentials#2"]) | ids | {"private_key": b64encode(key).decode()}
    login["credential"] = {"username": "ada", "password": "", "passkey": passkey}
    api.post("/v1/credentials", json=login).raise_for_status()

    assert list(parse_routes(JSON["models#1"])) == ["default", "cheap"]
    faulty = agent_file("Faulty", blocks=[block("terminate", "end")])
    [fault] = api.post("/v1/agents", json={"json_definition": faulty}).json()["detail"]
    assert set(fault) == set(json.loads(JSON["agents-api#1"])["detail"][0])
    local, remote = (json.loads(JSON[name])["mcpServers"]["gofer"] for name in ("mcp#1", "mcp#2"))
    assert [local["command"], *local["args"]] == ["gofer", "mcp"]
    bearer = remote["headers"]["Authorization"].replace("API_KEY", api.headers.pop("x-api-key"))
    headers = {"Authorization": bearer, "Accept": "application/json, text/event-stream"}
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert (
        "run_task"
        in api.post(remote["url"].rpartition(".com")[2], json=listing, headers=headers).text
    )
