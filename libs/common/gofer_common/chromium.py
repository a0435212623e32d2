"""Finding Chromium on this machine."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

# Distributions' own binaries come before their wrapper scripts, which add flags and extensions.
_HEADLESS_ONLY = (
    "/usr/lib/chromium/chromium-headless-shell",
    "/usr/lib64/chromium-browser/headless_shell",
    "chromium-headless-shell",
    "chrome-headless-shell",
)
_FULL = (
    "/usr/lib/chromium/chromium",
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_PLAYWRIGHT_HEADLESS_ONLY = ("*/chrome-headless-shell", "*/headless_shell")
_PLAYWRIGHT_FULL = ("*/chrome", "*/*.app/Contents/MacOS/*")


def find_chromium(headed: bool, configured: str = "") -> str | None:
    """The path of the best browser here, or None.

    `configured`, or else GOFER_CHROMIUM, is never silently replaced by another browser, except
    that a headless shell can't open a window.
    """
    configured = configured or os.environ.get("GOFER_CHROMIUM", "")
    if configured and not (headed and "headless" in Path(configured).name):
        return shutil.which(configured)
    return next(filter(None, map(shutil.which, _candidates(headed))), None)


def _candidates(headed: bool) -> Iterator[str]:
    if not headed:
        yield from _HEADLESS_ONLY
        yield from _from_playwright("chromium_headless_shell", _PLAYWRIGHT_HEADLESS_ONLY)
    yield from _from_playwright("chromium", _PLAYWRIGHT_FULL)
    yield from _FULL


def _from_playwright(build: str, patterns: tuple[str, ...]) -> Iterator[str]:
    """Playwright's downloads, newest first."""
    caches = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    default = Path(os.environ.get("XDG_CACHE_HOME") or caches, "ms-playwright")
    root = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or default).expanduser()
    for folder in sorted(root.glob(f"{build}-*"), reverse=True):
        for pattern in patterns:
            yield from map(str, folder.glob(pattern))
