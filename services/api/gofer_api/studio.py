"""Serves the built Studio at every address that no route claims."""

import secrets
from functools import cache
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.types import Receive, Scope, Send

_BUNDLE = Path(__file__).with_name("static")
_NO_SNIFFING = {"x-content-type-options": "nosniff"}


def serve_from(app: FastAPI) -> None:
    not_found = app.router.default

    async def fallback(scope: Scope, receive: Receive, send: Send) -> None:
        response = _answer(Request(scope)) if scope.get("method") in ("GET", "HEAD") else None
        await (response or not_found)(scope, receive, send)

    app.router.default = fallback


def _answer(request: Request) -> Response | None:
    folder, _, name = request.scope["path"][1:].partition("/")
    if folder == "assets":
        return _asset(name, "gzip" in request.headers.get("accept-encoding", ""))
    wants_page = not folder or "text/html" in request.headers.get("accept", "")
    return _page(request) if wants_page and folder != "v1" else None


def _asset(name: str, takes_gzip: bool) -> Response | None:
    assets = _assets(_index().stat().st_mtime)
    if name not in assets:
        return None
    # A name holds the hash of its content.
    headers = {"cache-control": "public, max-age=31536000, immutable", "vary": "accept-encoding"}
    path = assets[name]
    if takes_gzip and f"{name}.gz" in assets:
        path, headers["content-encoding"] = assets[f"{name}.gz"], "gzip"
    return FileResponse(path, headers=headers | _NO_SNIFFING, media_type=guess_type(name)[0])


@cache
def _assets(_built_at: float) -> dict[str, Path]:
    return {path.name: path for path in (_BUNDLE / "assets").iterdir()}


def _index() -> Path:
    if not (index := _BUNDLE / "index.html").exists():
        raise HTTPException(503, "The Studio is not built. Run `make setup`.")
    return index


def _page(request: Request) -> Response:
    nonce = secrets.token_urlsafe(16)
    # Signed links name the public address, which may not be the one in the address bar.
    public = urlsplit(request.app.state.context.platform.settings.public_url)
    ours = f"'self' {public.scheme}://{public.netloc}"
    policy = (
        f"default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; "
        f"font-src 'self'; img-src {ours} blob: data:; media-src {ours} blob:; "
        f"connect-src {ours}; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
    headers = {
        "content-security-policy": policy,
        "cache-control": "no-store",
        "referrer-policy": "same-origin",
    }
    page = _index().read_text().replace("__NONCE__", nonce)
    return HTMLResponse(page, headers=headers | _NO_SNIFFING)
