"""How the Python client finds Gofer and reports errors. The CLI's tests cover its calls."""

import json

import pytest

from gofer import Gofer, GoferError


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFER_HOME", str(tmp_path))
    monkeypatch.delenv("GOFER_BASE_URL", raising=False)
    monkeypatch.delenv("GOFER_API_KEY", raising=False)
    return tmp_path


def write_client_file(home, base_url, api_key):
    (home / "client.json").write_text(json.dumps({"base_url": base_url, "api_key": api_key}))


async def test_it_finds_the_local_stack_and_skips_proxies(
    home, stack, api, seed, monkeypatch, receiver
):
    run = await seed.run(output=[1])
    write_client_file(home, stack.base_url, api.headers["x-api-key"])
    monkeypatch.setenv("http_proxy", receiver.url)
    monkeypatch.setenv("no_proxy", "")
    with Gofer() as client:
        assert client.wait(run.id) == client.get_run(run.id)
        assert client.get_run(run.id).output == [1]

    monkeypatch.setenv("GOFER_API_KEY", stack.new_org())
    with Gofer() as client, pytest.raises(GoferError, match="There is no run") as missing:
        client.wait(run.id)
    assert missing.value.status_code == 404


def test_the_local_key_is_never_sent_to_another_server(home, receiver):
    with pytest.raises(GoferError, match="gofer up"):
        Gofer()
    write_client_file(home, "http://127.0.0.1:1", "local-key")
    with pytest.raises(GoferError, match="GOFER_API_KEY"):
        Gofer(receiver.url)


def test_errors_carry_the_servers_message(stack, api):
    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        with pytest.raises(GoferError, match=r"^max_steps: Input should be greater"):
            client.run_task("Go", max_steps=0)
        with pytest.raises(GoferError, match="not valid Unicode"):
            client.run_task("Go \udcff")


def test_a_list_has_every_page(stack, api, monkeypatch):
    monkeypatch.setattr("gofer.sync.transport._PAGE_SIZE", 2)
    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        for name in "abcde":
            client.credentials.create(name, "ada", "correct horse")
        assert [credential.name for credential in client.credentials.list()] == list("edcba")


def test_a_new_password_keeps_the_logins_origins(stack, api):
    origins = ["https://portal.example.com"]
    with Gofer(stack.base_url, api.headers["x-api-key"]) as client:
        stored = client.credentials.create("portal", "ada", "correct horse", origins)
        changed = (stored.credential_id, "portal", "ada", "battery staple")
        assert client.credentials.update(*changed).origins == origins
        assert client.credentials.update(*changed, origins=[]).origins == []
