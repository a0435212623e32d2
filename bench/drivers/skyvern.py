"""Skyvern through its own server and HTTP API: its fastest engine, default SQLite database."""

from __future__ import annotations

import json
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from .. import meter
from ..loopback import free_port
from ..model import MODEL_NAME
from .base import BaseDriver, Peer

_PLAYWRIGHT_MANIFEST = "lib/*/site-packages/playwright/driver/package/browsers.json"
_POLL_S = 0.1
_UNFINISHED = {"created", "queued", "running"}


class Driver(BaseDriver):
    dialect = "skyvern"
    package = "skyvern"
    engine = "skyvern-3.0"

    def start(self) -> None:
        self._port = configure(self.peer)
        self._key = ""
        self.browser: dict[str, str] = {}  # how a run names the open browser
        self._wait_for(self.peer.spawn("-m", "skyvern", "run", "server"), self._port)
        generated = (self.context.directory / ".env").read_text()  # written on first start
        self._key = re.findall(r"SKYVERN_API_KEY=['\"]?([\w.-]+)", generated)[0]

    def _wait_for(self, server: subprocess.Popen[str], port: int) -> None:
        deadline = time.monotonic() + self.context.timeout_s
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                return
            time.sleep(0.1)
        raise RuntimeError(f"a server did not start; see output.log in {self.context.directory}")

    def open_browser(self) -> None:
        if not self.browser:
            port = free_port()
            flags = [f"--remote-debugging-port={port}", "--window-size=1280,720", "--headless"]
            flags += [f"--user-data-dir={self.context.directory / 'profile'}", "about:blank"]
            self._wait_for(self.peer.spawn(*flags, program=self.context.chromium), port)
            self.browser = {"browser_address": f"http://127.0.0.1:{port}"}
        with sync_playwright() as playwright:
            context = playwright.chromium.connect_over_cdp(*self.browser.values()).contexts[0]
            used = context.pages
            context.new_page()
            context.clear_cookies()
            for page in used:
                page.close()

    def close_browser(self) -> None:
        self.browser = {}
        meter.end([p for p in meter.descendants() if meter.is_named(p, *meter.BROWSERS)])

    def run(self, url: str, goal: str) -> str:
        task = {"prompt": goal, "url": url, "engine": self.engine, **self.browser}
        return self.wait(self.api("/v1/run/tasks", task)["run_id"])

    def wait(self, run_id: str) -> str:
        deadline = time.monotonic() + self.context.timeout_s
        while time.monotonic() < deadline:
            time.sleep(_POLL_S)
            run = self.api(f"/v1/runs/{run_id}")
            if run["status"] not in _UNFINISHED:
                return ": ".join(filter(None, (run["status"], run["failure_reason"])))
        self.api(f"/v1/runs/{run_id}/cancel", {})
        return "timed_out"

    def api(self, path: str, body: dict[str, Any] | None = None) -> Any:
        request = urllib.request.Request(
            f"http://127.0.0.1:{self._port}{path}",
            None if body is None else json.dumps(body).encode(),
            {"x-api-key": self._key, "Content-Type": "application/json"},
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=self.context.timeout_s) as response:
            return json.loads(response.read() or "null")


def configure(peer: Peer) -> int:
    """Point Skyvern at the stand-in model and the scratch directory; return its port."""
    directory = peer.context.directory
    port = free_port()
    peer.env |= {
        "PORT": str(port),
        "SKYVERN_BASE_URL": f"http://127.0.0.1:{port}",
        "ALLOWED_HOSTS": '["127.0.0.1"]',
        "BROWSER_TYPE": "chromium-headless",
        "BROWSER_WIDTH": "1280",
        "BROWSER_HEIGHT": "720",
        "BROWSER_LOGS_ENABLED": "false",
        "LOG_LEVEL": "WARNING",
        "PLAYWRIGHT_BROWSERS_PATH": str(directory / "browsers"),
        "ARTIFACT_STORAGE_PATH": str(directory / "artifacts"),
        "DOWNLOAD_PATH": str(directory / "downloads"),
        "BROWSER_SESSION_BASE_PATH": str(directory / "profiles"),
        "LLM_KEY": "OPENAI_COMPATIBLE",
        "ENABLE_OPENAI_COMPATIBLE": "true",
        "OPENAI_COMPATIBLE_MODEL_NAME": MODEL_NAME,
        "OPENAI_COMPATIBLE_API_BASE": peer.context.model_url,
        "OPENAI_COMPATIBLE_API_KEY": "unused",
        "OPENAI_COMPATIBLE_SUPPORTS_VISION": "false",
    }
    _link_browser(peer, directory / "browsers")
    return port


def _link_browser(peer: Peer, root: Path) -> None:
    """Skyvern launches Playwright's own browser and ffmpeg, so put ours in their place."""
    ffmpeg = shutil.which("ffmpeg")
    if not ffmpeg:
        raise SystemExit("Skyvern records video by default and needs ffmpeg on PATH")
    manifest = next(peer.venv.glob(_PLAYWRIGHT_MANIFEST))
    revision = {b["name"]: b["revision"] for b in json.loads(manifest.read_text())["browsers"]}
    chromium = revision["chromium"]
    shell = f"chromium_headless_shell-{chromium}/chrome-headless-shell-linux64"
    for link, target in (
        (root / f"chromium-{chromium}/chrome-linux/chrome", peer.context.chromium),  # 1.46
        (root / shell / "chrome-headless-shell", peer.context.chromium),  # current Playwright
        (root / f"ffmpeg-{revision['ffmpeg']}/ffmpeg-linux", Path(ffmpeg)),
    ):
        link.parent.mkdir(parents=True)
        link.symlink_to(target)
