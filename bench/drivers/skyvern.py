"""Skyvern through its own server and HTTP API: engine skyvern-1.0, default SQLite database."""

from __future__ import annotations

import json
import re
import shutil
import socket
import time
import urllib.request
from pathlib import Path
from typing import Any

from ..loopback import free_port
from ..model import MODEL_NAME
from .base import BaseDriver, Peer

_PLAYWRIGHT_MANIFEST = "lib/*/site-packages/playwright/driver/package/browsers.json"
_POLL_S = 0.5
_UNFINISHED = {"created", "queued", "running"}


class Driver(BaseDriver):
    dialect = "skyvern"
    package = "skyvern"

    def start(self) -> None:
        self._port = configure(self.peer)
        self._key = ""
        server = self.peer.spawn("-m", "skyvern", "run", "server")
        deadline = time.monotonic() + self.context.timeout_s
        while server.poll() is None and time.monotonic() < deadline:
            try:
                socket.create_connection(("127.0.0.1", self._port)).close()
            except ConnectionError:
                time.sleep(0.1)
                continue
            generated = (self.context.directory / ".env").read_text()  # written on first start
            self._key = re.findall(r"SKYVERN_API_KEY=['\"]?([\w.-]+)", generated)[0]
            return
        raise RuntimeError(f"the server did not start; see output.log in {self.context.directory}")

    def run(self, url: str, goal: str) -> str:
        task = {"prompt": goal, "url": url, "engine": "skyvern-1.0"}
        return self.wait(self.api("/v1/run/tasks", task)["run_id"])

    def wait(self, run_id: str) -> str:
        deadline = time.monotonic() + self.context.timeout_s
        while time.monotonic() < deadline:
            time.sleep(_POLL_S)
            status: str = self.api(f"/v1/runs/{run_id}")["status"]
            if status not in _UNFINISHED:
                return status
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
        "PLAYWRIGHT_BROWSERS_PATH": str(directory / "browsers"),
        "ARTIFACT_STORAGE_PATH": str(directory / "artifacts"),
        "DOWNLOAD_PATH": str(directory / "downloads"),
        "BROWSER_SESSION_BASE_PATH": str(directory / "profiles"),
        "LLM_KEY": "OPENAI_COMPATIBLE",
        "ENABLE_OPENAI_COMPATIBLE": "true",
        "OPENAI_COMPATIBLE_MODEL_NAME": MODEL_NAME,
        "OPENAI_COMPATIBLE_API_BASE": peer.context.model_url,
        "OPENAI_COMPATIBLE_API_KEY": "unused",
        "OPENAI_COMPATIBLE_SUPPORTS_VISION": "true",  # as its default model does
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
