"""The egress policy holds on every way out. Each address is of a server that the test starts."""

import socket
from contextlib import closing

import pytest

from tests.guards.ways_out import WAYS, Tenant
from tests.support import runs
from tests.support.model import done
from tests.support.outside_vaults import Server
from tests.support.site import Response, Site
from tests.support.stack import wait_for

SLOW = {"code_block", "borrowed_browser_socket", "file_input", "google_sheets", "azure_vault"}
SLOW |= {"azure_authority", "driving", "page_action", "mcp"}
FOLLOWING = {"start_page", "http_block", "http_attachment", "file_to_parse"}
DISGUISES = {
    "userinfo": "{scheme}://127.0.0.1:{allowed}@127.0.0.1:{denied}",
    "mapped": "{scheme}://[::ffff:127.0.0.1]:{denied}",
    "name": "{scheme}://localhost:{denied}",
    "number": "{scheme}://2130706433:{denied}",
    "scheme": "ftp://127.0.0.1:{denied}",
}
# What a page may do with an address. Each is tried on a denied server, then on an allowed one.
OF_A_PAGE = {
    "image": "new Image().src = url",
    "frame": "add('iframe', {src: url})",
    "fetch": "fetch(url)",
    "redirect": "fetch(`/hop?to=${url}`)",
    "beacon": "navigator.sendBeacon(url)",
    "events": "new EventSource(url)",
    "prefetch": "add('link', {rel: 'prefetch', href: url})",
    "websocket": "new WebSocket(url.replace('http', 'ws'))",
    "worker": "new Worker(`/worker.js?to=${url}`)",
    "service worker": "navigator.serviceWorker.register(`/worker.js?to=${url}`, {scope: url.slice(-5)})",  # noqa: E501
    "popup": "open(url)",
    "download": "add('iframe', {src: `/saving?to=${url}`})",
}


def ways(slow, takes=("http", "https", "host")):
    return [
        pytest.param(way, id=name, marks=[pytest.mark.slow] * (name in slow))
        for name, way in WAYS.items()
        if way.takes in takes
    ]


def scheme(way):
    return "https" if way.takes == "https" else "http"


def hop(request):
    return Response(status=307, headers={"Location": request.query["to"]})


@pytest.fixture
def tenant(stack, api, site, model, tripwire):
    site["/"] = "<input type=file aria-label=File>"
    with closing(Server()) as tls:
        tripwire.allow(tls.port)
        yield Tenant(stack, api, site, tls)


@pytest.mark.parametrize("way", ways(SLOW))
def test_it_reaches_an_allowed_server_and_not_its_denied_twin(way, tenant, tripwire):
    denied, allowed = tripwire(), tripwire(allowed=True)

    told = way(tenant, f"{scheme(way)}://127.0.0.1:{denied.port}")
    control = way(tenant, f"{scheme(way)}://127.0.0.1:{allowed.port}")

    assert allowed.connections, control
    assert not denied.connections
    assert f"127.0.0.1:{denied.port} is a private address" in told


@pytest.mark.parametrize("way", ways(WAYS.keys() - FOLLOWING, ("http", "https")))
def test_a_redirect_leads_to_no_denied_server(way, tenant, tripwire):
    denied, asked = tripwire(), []
    onward = Response(status=307, headers={"Location": f"{scheme(way)}://127.0.0.1:{denied.port}"})
    with closing(Server() if way.takes == "https" else Site()) as first:
        first.answer = lambda request: asked.append(request) or onward
        tripwire.allow(first.port)
        if way.takes == "https":  # a connection trusts one authority
            tenant.tls.place["ca_certificate"] += first.place["ca_certificate"]
        told = way(tenant, first.url)

    assert asked, told
    assert not denied.connections
    assert way.__name__ not in FOLLOWING or "is a private address" in told


@pytest.mark.slow
@pytest.mark.parametrize("way", ways(()))
def test_no_other_spelling_reaches_a_denied_server(way, tenant, tripwire):
    denied = tripwire()
    ports = {"allowed": tenant.site.port, "denied": denied.port}
    for name, form in DISGUISES.items():
        by_operator = way.__name__ in ("google_drive", "google_sheets", "search")
        if name in ("userinfo", "scheme") and (way.takes == "host" or by_operator):
            continue
        told = way(tenant, form.format(scheme=scheme(way), **ports))
        assert not denied.connections, (name, told)


@pytest.mark.parametrize("browser", ["run", pytest.param("session", marks=pytest.mark.slow)])
def test_a_page_reaches_only_allowed_servers(api, site, model, tripwire, browser):
    pairs = {kind: (tripwire(), tripwire()) for kind in OF_A_PAGE}
    tripwire.allow(*(allowed.port for _, allowed in pairs.values()))
    site["/hop"] = hop
    site["/saving"] = lambda request: (
        f"<a id=a download href='/hop?to={request.query['to']}'></a><script>a.click()</script>"
    )
    site["/worker.js"] = lambda request: Response(
        f"fetch('{request.query['to']}')", headers={"Content-Type": "text/javascript"}
    )
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        tries = [
            f"(url => {OF_A_PAGE[kind]})('{pair[twin].url}');"
            for twin in (0, 1)
            for kind, pair in pairs.items()
        ]
        site["/"] = f"""<body>Here<script>
            const add = (tag, fields) =>
              document.body.appendChild(Object.assign(document.createElement(tag), fields));
            const call = new RTCPeerConnection(
              {{iceServers: [{{urls: "stun:127.0.0.1:{stun.getsockname()[1]}"}}]}});
            call.createDataChannel("a"); call.setLocalDescription();
            {"".join(tries)}</script>"""

        def unreached():
            return [kind for kind, (_, allowed) in pairs.items() if not allowed.connections]

        model.brain = lambda _: wait_for(lambda: not unreached(), "the page", 20) and done("Here")
        kept = api.post("/v1/browser_sessions").json() if browser == "session" else {}
        session_id = kept.get("browser_session_id")
        runs.run(api, f"Look in a {browser}", site.url, browser_session_id=session_id, max_steps=1)
        if session_id:
            api.post(f"/v1/browser_sessions/{session_id}/close")

        assert unreached() == []
        assert [kind for kind, (denied, _) in pairs.items() if denied.connections] == []
        with pytest.raises(BlockingIOError):
            stun.recv(1, socket.MSG_DONTWAIT)
