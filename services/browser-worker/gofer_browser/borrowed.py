"""The user's own browser, reached by CDP. A run opens a tab there, unless it is given one."""

import asyncio
import json
import re
import secrets
from contextlib import AsyncExitStack, suppress
from tempfile import TemporaryDirectory

from playwright.async_api import BrowserContext, Page, async_playwright
from playwright.async_api import Error as PlaywrightError
from python_socks import ProxyError
from python_socks.async_.asyncio import Proxy
from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from gofer_browser import callers_tab
from gofer_browser.chromium import HEIGHT, WIDTH, Window, close_quietly
from gofer_browser.headers import reveal
from gofer_browser.runtime import SCRIPT, first_line
from gofer_common.browser_setup import split_address
from gofer_common.contracts.browser import OpenSession
from gofer_common.contracts.browser_options import cdp_origin
from gofer_common.egress import EgressProxy, load_policy
from gofer_common.egress.client import chunks, guarded_client
from gofer_common.errors import UnreachableError
from gofer_common.places import host_and_port
from gofer_common.platform import Platform
from gofer_common.tunnel import MAX_BYTES, Payload, pump, until_one_ends

_CONNECT_S = 20
_MAX_VERSION_BYTES = 100_000
_DOWNLOAD_ID = re.compile(r"[\w-]+")


async def open_window(platform: Platform, run: OpenSession) -> Window:
    """Playwright would connect past the egress policy, so it talks to a relay on loopback."""
    async with AsyncExitStack() as stack:
        proxy = await stack.enter_async_context(EgressProxy(await load_policy(platform)))
        far = await stack.enter_async_context(await _connect(platform, run, proxy))
        path = f"/{secrets.token_urlsafe()}"

        async def relay(near: ServerConnection) -> None:
            async def inward(message: Payload) -> None:
                await near.send(_checked(message))

            if near.request and near.request.path == path:
                with suppress(ConnectionClosed, ValueError):
                    await until_one_ends(pump(near, far.send), pump(far, inward))

        server = await stack.enter_async_context(
            serve(relay, "127.0.0.1", 0, max_size=MAX_BYTES, compression=None, ping_interval=None)
        )
        port = next(iter(server.sockets)).getsockname()[1]
        downloads = stack.enter_context(TemporaryDirectory(prefix="gofer-downloads-"))
        # A driver of its own: a strange browser may crash it.
        playwright = await stack.enter_async_context(async_playwright())
        try:
            browser = await playwright.chromium.connect_over_cdp(
                f"ws://127.0.0.1:{port}{path}", artifacts_dir=downloads, timeout=_CONNECT_S * 1000
            )
            context = browser.contexts[0]
            await context.add_init_script(SCRIPT)
            if run.tab:
                page = await callers_tab.among(context.pages, run.tab)
                loaded = (frame.evaluate(SCRIPT) for frame in page.frames if frame.url)
                await asyncio.gather(*loaded, return_exceptions=True)
            else:
                page = await context.new_page()
                stack.push_async_callback(_close_own_tab, context, page)
                await page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
        except PlaywrightError as error:
            raise UnreachableError(f"browser_address is no Chromium: {first_line(error)}") from None
        return Window(context, page, proxy, stack.pop_all().aclose, borrowed=True)


async def _close_own_tab(context: BrowserContext, page: Page) -> None:
    if len(context.pages) > 1:  # a browser quits with its last tab
        await close_quietly(page)


def _checked(message: Payload) -> str:
    """Playwright makes a path on this machine of the id that the browser gives a download."""
    event = json.loads(message)
    if not _DOWNLOAD_ID.fullmatch(str(event.get("params", {}).get("guid", "none"))):
        raise ValueError("not the id of a download")
    return json.dumps(event)


async def _connect(platform: Platform, run: OpenSession, proxy: EgressProxy) -> ClientConnection:
    server, rest = split_address(run.options.browser_address or "")
    home = cdp_origin(server)
    rest = await reveal(platform.bus, run, rest, home)
    headers = {
        name: await reveal(platform.bus, run, text, home)
        for name, text in run.options.cdp_connect_headers.items()
    }
    if server.startswith("http"):
        rest = await _discover(platform, home, rest, headers)
    try:
        socket = await Proxy.from_url(proxy.url, rdns=True).connect(*host_and_port(home))
        # Given a socket, it follows no redirect, so the headers go nowhere else.
        return await connect(
            f"ws{home.removeprefix('http')}/{rest}",
            sock=socket,
            additional_headers=headers,
            max_size=MAX_BYTES,
            open_timeout=_CONNECT_S,
            ping_interval=None,
        )
    except InvalidStatus as error:
        cause = f"answered with HTTP {error.response.status_code}"
    except (ProxyError, WebSocketException, OSError, ValueError):
        cause = "took no CDP connection"
    unexplained = UnreachableError(f"The browser at {server} {cause}.")
    raise next(iter(proxy.failures.values()), unexplained)


async def _discover(platform: Platform, home: str, rest: str, headers: dict[str, str]) -> str:
    """The WebSocket's path. Its host is not taken: behind a tunnel, a browser names its own."""
    path, mark, query = rest.partition("?")
    url = f"{home}/{path}".rstrip("/") + f"/json/version{mark}{query}"
    async with (
        guarded_client(platform, f"Reaching the browser at {home}") as client,
        client.stream("GET", url, headers=headers, timeout=_CONNECT_S) as answer,
    ):
        parts = chunks(answer, _MAX_VERSION_BYTES, f" {home} is no debugging port.")
        body = b"".join([part async for part in parts])
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        found = split_address(json.loads(body)["webSocketDebuggerUrl"])[1]
        return found if "?" in found else f"{found}{mark}{query}"
    raise UnreachableError(
        f"{home} answered with HTTP {answer.status_code}, and is no debugging port."
    )
