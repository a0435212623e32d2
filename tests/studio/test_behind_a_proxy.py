"""The Studio at another address than the api's, behind a proxy that rewrites Host as nginx does."""

import re
import socket
import socketserver
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.sessions.test_pickers import FORM
from tests.studio.editing import field, press
from tests.support import agents
from tests.support.stack import Stack, wait_for


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        port = self.server.upstream
        with socket.create_connection(("127.0.0.1", port)) as far:
            threading.Thread(target=copy, args=(far, self.request, bytes), daemon=True).start()
            host = b"\r\nHost: 127.0.0.1:%d" % port
            copy(self.request, far, lambda chunk: re.sub(rb"(?i)\r\nhost: [^\r]+", host, chunk))


def copy(source, sink, change):
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(change(chunk))
        sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        public = f"http://localhost:{proxy.server_address[1]}"
        with Stack(
            tmp_path_factory.mktemp("proxied") / "home", {"GOFER_PUBLIC_URL": public}
        ) as stack:
            proxy.upstream, stack.base_url = stack.port, public
            threading.Thread(target=proxy.serve_forever, daemon=True).start()
            yield stack
            proxy.shutdown()


@pytest.mark.slow
def test_a_member_signs_in_and_works_a_live_browser(page, api, stack, site, axe, tmp_path):
    site["/"], site["POST /send"] = FORM, "Thanks"
    (tmp_path / "a.txt").write_text("hello")
    page.goto(f"/agents/{agents.save(api, [])}")
    press(page, "Open a browser")
    press(page, "Take over")
    field(page, "Address").fill(site.url)
    page.keyboard.press("Enter")
    wait_for(lambda: site.received("/drawn", "GET"), "the form")
    screen = page.get_by_role("img", name="The browser's page")

    def click(top):
        scale = screen.bounding_box()["width"] / 1280
        screen.click(position={"x": 50 * scale, "y": top * scale})

    click(25)
    expect(page.get_by_role("option", name="Medium")).to_be_disabled()
    axe(page)
    page.get_by_role("option", name="Large").click()
    click(60)
    page.get_by_label("Files for the page").set_input_files(tmp_path / "a.txt")
    click(125)
    [sent] = wait_for(lambda: site.received("/send"), "the answer")
    assert b"Large" in sent.body and b"hello" in sent.body
    [session] = api.get("/v1/browser_sessions").json()
    assert session["app_url"].startswith(stack.base_url)
