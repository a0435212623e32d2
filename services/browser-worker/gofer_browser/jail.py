"""A Chromium for CDP clients, who can open files and drop the proxy: so it is jailed."""

import asyncio
import json
import shlex
import shutil
import subprocess
from contextlib import AsyncExitStack, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from playwright.async_api import BrowserContext, BrowserType
from websockets.asyncio.client import ClientConnection, unix_connect
from websockets.exceptions import ConnectionClosed

from gofer_browser.chromium import HEIGHT, WIDTH, Chromiums, Window, close_quietly
from gofer_browser.jail_relay import CDP_PORT, PROXY_PORT
from gofer_browser.runtime import SCRIPT
from gofer_common import bubblewrap
from gofer_common.egress import EgressPolicy, EgressProxy
from gofer_common.tunnel import MAX_BYTES, Tunnel, pump, until_one_ends

_SCRATCH_BYTES = 1024**3
_PROC = ("--proc", "/proc")
_ALSO_SHOWN = (
    *("/etc/fonts", "/usr/share/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig"),
    *("/etc/ssl/certs", "/usr/share/ca-certificates", "/etc/ld.so.cache"),
)


@cache
def is_possible() -> bool:
    """Not without bubblewrap, or in a container that forbids it a /proc of its own."""
    if not (bwrap := shutil.which("bwrap")):
        return False
    trial = [bwrap, *bubblewrap.around_python(_SCRATCH_BYTES, mounts=_PROC), "pass"]
    return subprocess.run(trial, env={}, capture_output=True).returncode == 0


async def open_window(chromiums: Chromiums) -> Window:
    """Its context is the browser's default one, which is what a CDP client works in."""
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="gofer-jail-")))
        shared = home / "shared"
        (shared / "downloads").mkdir(parents=True)
        proxy = await stack.enter_async_context(EgressProxy(EgressPolicy()))
        stack.callback((await asyncio.start_unix_server(proxy.accept, shared / "proxy")).close)

        async def launch(chromium: BrowserType, options: dict[str, Any]) -> BrowserContext:
            flags = [flag for flag in options["args"] if not flag.startswith("--proxy-server")]
            jailed: dict[str, Any] = {
                "executable_path": _launcher(home, Path(options["executable_path"])),
                "args": flags,
                "env": {"HOME": "/tmp"},
                "proxy": {"server": f"socks5://127.0.0.1:{PROXY_PORT}", "bypass": "<-loopback>"},
                "viewport": {"width": WIDTH, "height": HEIGHT},
                "downloads_path": shared / "downloads",
            }
            return await chromium.launch_persistent_context("", **options | jailed)

        context = await chromiums.start(False, launch)
        stack.push_async_callback(close_quietly, context)
        await context.add_init_script(SCRIPT)
        return Window(context, context.pages[0], proxy, stack.pop_all().aclose, str(shared))


async def reclaim_downloads(window: Window) -> None:
    """A client that attaches sends them to a folder of its own."""
    if window.folder and window.context.browser:
        devtools = await window.context.browser.new_browser_cdp_session()
        where = {"downloadPath": f"{window.folder}/downloads", "eventsEnabled": False}
        await devtools.send("Browser.setDownloadBehavior", {"behavior": "allowAndName", **where})


async def connect(window: Window) -> ClientConnection:
    path = f"{window.folder}/cdp"
    async with httpx.AsyncClient(
        transport=httpx.AsyncHTTPTransport(uds=path, verify=False)
    ) as http:
        version = await http.get(f"http://127.0.0.1:{CDP_PORT}/json/version")
    address = json.loads(version.content)["webSocketDebuggerUrl"]
    return await unix_connect(
        path, address, max_size=MAX_BYTES, compression=None, ping_interval=None
    )


async def carry(devtools: ClientConnection, tunnel: Tunnel) -> None:
    async with devtools:
        with suppress(ConnectionClosed):
            await until_one_ends(pump(tunnel, devtools.send), pump(devtools, tunnel.send))


def _launcher(home: Path, binary: Path) -> Path:
    """A script for Playwright to start in Chromium's place. The jail can't see it."""
    binary, shared = binary.resolve(), str(home / "shared")
    # A browser's own folder holds its libraries and resources; a folder of programs doesn't.
    own = binary if binary.parent.name == "bin" else binary.parent
    command = [
        shutil.which("bwrap") or "bwrap",
        *bubblewrap.around_python(
            _SCRATCH_BYTES, [*_ALSO_SHOWN, str(own)], [*_PROC, "--bind", shared, shared]
        ),
        *(files(__package__).joinpath("jail_relay.py").read_text(), shared, str(binary)),
    ]
    script = home / "chromium"
    script.write_text(
        f'#!/bin/sh\nexec {shlex.join(command)} "$@" --remote-debugging-port={CDP_PORT}\n'
    )
    script.chmod(0o700)
    return script
