"""A site takes a submit, and its connection closes before it has answered."""

import asyncio
import ssl
from contextlib import suppress

import pytest
import trustme
from playwright.async_api import async_playwright

from gofer_browser.traffic import Traffic
from gofer_common.chromium import find_chromium
from gofer_common.egress import EgressPolicy, EgressProxy, parse_allow_hosts
from tests.support import agents, runs
from tests.support.desk import answer, open_pause

_POST = "fetch('/order', {method: 'POST', body: 'a'}).then(() => 'answered', () => 'failed')"


def test_it_is_not_sent_again_and_a_person_is_asked(api, desk, model):
    def hang_up(_):
        raise ConnectionAbortedError

    model.brain, desk.on_order = desk.brain, hang_up
    run_id = agents.start(api, agents.save(api, [desk.enter(), desk.order("a")]))
    pause = open_pause(api, run_id)
    assert "the connection broke before any answer" in pause["question"]
    answer(api, run_id, pause, "yes")
    assert (runs.wait(api, run_id)["status"], desk.orders) == ("completed", ["a"])


@pytest.mark.slow
@pytest.mark.parametrize("tls", [None, ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
@pytest.mark.parametrize("ending", ["close", "abort"])
async def test_chromium_would_send_it_again_but_for_the_proxy(tls, ending):
    posts, context = [], None

    async def serve(reader, writer):
        with suppress(asyncio.IncompleteReadError, OSError):
            while not (await reader.readuntil(b"\r\n\r\n")).startswith(b"POST"):
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")
            posts.append(await reader.readexactly(1))
        getattr(writer.transport, ending)()

    if tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.maximum_version = tls
        trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    async with (
        await asyncio.start_server(serve, "127.0.0.1", 0, ssl=context) as server,
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=find_chromium(False, "")) as browser,
    ):
        place = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        sent = []
        for guarded in (False, True):
            async with EgressProxy(EgressPolicy(parse_allow_hosts(place))) as proxy:
                through = {"server": proxy.url, "bypass": "<-loopback>"}
                window = await browser.new_context(proxy=through, ignore_https_errors=True)
                traffic, page = Traffic(window), await window.new_page()
                proxy.awaits_answer = traffic.awaits_answer if guarded else None
                await page.goto(f"http{'s' if tls else ''}://{place}/")
                posts.clear()
                assert await page.evaluate(_POST) == "failed"
                sent.append(len(posts))
    assert sent[0] > sent[1] == 1
