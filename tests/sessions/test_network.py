"""Proxies, extra headers and the user's own browser."""

import base64
import json
import select
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright

from gofer_common.chromium import find_chromium
from gofer_common.contracts.browser_options import Place
from gofer_common.egress import upstream
from tests.support import agents, runs
from tests.support.agents import block
from tests.support.model import done
from tests.support.site import Response, redirect
from tests.support.split import kill_tree
from tests.support.stack import wait_for

TOKEN = "tok-5f1c9a77e2"


@contextmanager
def forwarding(greet):
    """A server that joins each client to the port that `greet` returns, and lists those ports."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            port, first = greet(self.request)
            server.reached.append(port)
            with socket.create_connection(("127.0.0.1", port)) as far:
                far.sendall(first)
                other = {far: self.request, self.request: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.reached = True, []
        server.handle_error = lambda *_: None
        server.place = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def http_proxy(client):
    head = client.recv(65536)
    if base64.b64encode(b"ada:p@ss,word") not in head:
        client.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
        raise PermissionError
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return int(head.split()[1].rpartition(b":")[2]), b""


def socks_proxy(client):
    client.recv(99)
    client.sendall(b"\x05\x02")
    assert client.recv(99) == b"\x01\x03ada\x09p@ss,word"
    client.sendall(b"\x01\x00")
    port = int.from_bytes(client.recv(99)[-2:])
    client.sendall(b"\x05\x00\x00\x01" + bytes(6))
    return port, b""


def test_proxies_are_read_as_people_write_them():
    text = "us-ca = http://a:b,c=d@h:1,\n RESIDENTIAL_DE=socks5://h:2 ,"
    proxies = upstream.parse(text)
    assert proxies[upstream.name_of(Place(country="us", subdivision="ca"))].url.endswith("=d@h:1")
    assert proxies[upstream.name_of(Place(country="DE"))].url == "socks5://h:2"
    for bad in ("http://a:hunter2@h:1", "X=ftp://h:1", "X=http://a:hunter2@h", "NONE=http://h:1"):
        with pytest.raises(ValueError, match="must be entries") as refusal:
            upstream.parse(bad)
        assert "hunter2" not in str(refusal.value)


def test_a_location_goes_through_its_proxy_or_not_at_all(api, stack, site, new_site, model):
    site["/"], unlisted = "Hello", new_site()
    model.brain = lambda view: done("Hello")
    with forwarding(http_proxy) as http, forwarding(socks_proxy) as socks:
        login = "ada:p%40ss%2Cword"
        proxies = (
            f"US-CA=http://{login}@{http.place}, RESIDENTIAL_DE=socks5://{login}@{socks.place}"
        )
        proxies += f", US-NY=http://ada:wrong@{http.place}"
        stack.configure(GOFER_PROXIES=proxies, GOFER_ALLOW_HOSTS=f"127.0.0.1:{site.port}")
        try:
            runs.complete(api, "Read", site.url, proxy_location="US-CA")
            runs.complete(api, "Read", site.url, proxy_location={"country": "DE"})
            site.requests.clear()
            denied = runs.run(api, "Read", site.url, proxy_location="US-NY")
            private = runs.run(api, "Read", unlisted.url, proxy_location="US-CA")
            for location in ("RESIDENTIAL", "RESIDENTIAL_FR"):
                task = {"prompt": "Read", "proxy_location": location}
                assert "No proxy is set up" in api.post("/v1/run/tasks", json=task).text
            task = {"prompt": "Read", "browser_address": unlisted.url}
            assert "private address" in api.post("/v1/run/tasks", json=task).text
        finally:
            stack.configure(GOFER_PROXIES=None, GOFER_ALLOW_HOSTS="127.0.0.1")
    assert set(http.reached) == set(socks.reached) == {site.port}
    assert "The proxy for US-NY refused" in denied["failure_reason"]
    assert "private address" in private["failure_reason"]
    assert not site.requests and not unlisted.requests


def test_extra_headers_go_only_to_the_sites_that_were_written(api, site, new_site, model):
    other = new_site()
    site["/"] = lambda request: Response(
        f"{request.headers['authorization']} <img src={other.url}/pixel>"
        "<a href=/away target=_blank>Away</a>",
        headers={"Set-Cookie": "kept=1"},
    )
    site["/away"], other["/"] = redirect(other.url), "Elsewhere"
    model.brain = lambda view: (
        done("Elsewhere") if "Elsewhere" in view.page else [view.do("click", "Away")]
    )
    headers = {"extra_http_headers": {"Authorization": f"Bearer {TOKEN}"}}

    result = runs.complete(api, "Go away", site.url, **headers)
    agent_id = agents.save(api, [block("goto_url", "open", url=site.url)], **headers)
    agents.complete(api, agent_id)

    assert [r.headers["authorization"] for r in site.requests] == [f"Bearer {TOKEN}"] * 3
    assert site.received("/away", "GET")[0].headers["cookie"] == "kept=1"
    assert len(other.requests) >= 2
    assert not any("authorization" in request.headers for request in other.requests)
    shown = [json.dumps(result), api.get(f"/v1/agents/{agent_id}").text]
    assert not any(TOKEN in text for text in [*shown, *(view.text for view in model.views)])


@pytest.fixture
def own_browser(site, tmp_path):
    """The port of a Chromium that the user has open, signed in to the site."""
    busy = "<script>setInterval(() => fetch('/sync', {method: 'POST'}), 20)</script>"
    site["/mine"] = Response(busy, headers={"Set-Cookie": "sid=ada"})
    flags = [
        "--headless",
        "--no-sandbox",
        "--remote-debugging-port=0",
        f"--user-data-dir={tmp_path}",
    ]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    command = [find_chromium(False), *flags, f"{site.url}/mine"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            announced = tmp_path / "DevToolsActivePort"
            wait_for(lambda: site.requests and announced.exists(), "the user's browser")
            yield int(announced.read_text().split()[0])
        finally:
            kill_tree(process.pid)


def test_a_run_in_the_users_browser_leaves_it_as_it_was(api, site, model, own_browser):
    def gate(client):
        head = client.recv(65536)
        if f"x-token: {TOKEN}".encode() not in head.lower():
            client.sendall(b"HTTP/1.1 401 No\r\ncontent-length: 0\r\n\r\n")
            raise PermissionError
        return own_browser, head

    def tabs():
        listed = httpx.get(f"http://127.0.0.1:{own_browser}/json/list", trust_env=False).json()
        return [tab["url"] for tab in listed if tab["type"] == "page"]

    site["/"], site["POST /"] = "<form method=post><button>Order</button></form>", "Ordered"
    model.brain = lambda view: (
        done("Ordered") if "Ordered" in view.page else [view.do("click", "Order")]
    )
    with forwarding(gate) as gated:
        address = {"browser_address": f"http://{gated.place}"}
        result = runs.complete(
            api, "Order", site.url, **address, cdp_connect_headers={"X-Token": TOKEN}
        )
        wait_for(lambda: tabs() == [f"{site.url}/mine"], "the run's tab to close")
        denied = runs.run(
            api, "Order", site.url, browser_address=f"ws://{gated.place}/?key={TOKEN}"
        )

    assert [request.headers["cookie"] for request in site.received("/")] == ["sid=ada"]
    assert result["recording_url"]
    assert not any("HTTP 404" in view.text for view in model.views)  # of the user's own tab
    assert "HTTP 401" in denied["failure_reason"]
    assert TOKEN not in json.dumps([result, denied])
    profile = {"name": "not ours", "workflow_run_id": result["run_id"]}
    assert api.post("/v1/browser_profiles", json=profile).status_code == 409


@pytest.mark.slow
def test_a_page_action_uses_the_users_own_tab_and_leaves_it_open(api, site, model, own_browser):
    site["/mine"] = "<form method=post><button>Order</button></form>"
    site["POST /mine"], model.brain = "Ordered", lambda view: [view.do("click", "Order")]
    address = f"http://127.0.0.1:{own_browser}"
    with sync_playwright() as playwright:
        [page] = playwright.chromium.connect_over_cdp(address).contexts[0].pages
        page.goto(f"{site.url}/mine")
        site.requests.clear()
        action = {"type": "ai_click", "intention": "Order"}
        body = {"url": page.url, "browser_address": address, "action": action}
        reply = api.post("/v1/sdk/run_action", json=body)
        assert reply.is_success, reply.text
        assert page.inner_text("body") == "Ordered"
    assert [request.method for request in site.requests] == ["POST"]
