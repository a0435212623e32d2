"""The page behind a live view's signed link. It needs nothing but its own WebSocket."""

import re
from html import escape
from importlib.resources import files

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from gofer_api import linked_pages
from gofer_api.browsers import sockets
from gofer_api.context import AppPlatform
from gofer_common import browser_sessions
from gofer_common.errors import GoferError

_SCREEN = files(__package__).joinpath("live_screen.js").read_text(encoding="utf-8")
_PAGE = files(__package__).joinpath("live.html").read_text(encoding="utf-8")
_PAGE = _PAGE.replace("// live_screen.js", _SCREEN)


def _digest(tag: str) -> str:
    [inline] = re.findall(f"<{tag}[^>]*>(.*?)</{tag}>", _PAGE, re.DOTALL)
    return linked_pages.hash_source(inline)


_HEADERS = linked_pages.headers(
    *(f"style-src {_digest('style')}", f"script-src {_digest('script')}"),
    *("connect-src 'self'", "frame-ancestors 'self'", "form-action 'none'"),
)

router = APIRouter(prefix="/live", include_in_schema=False)
router.websocket("/{session_id}")(sockets.watch_by_link)


@router.get("/{session_id}")
async def show_live_view(
    session_id: str, platform: AppPlatform, org: str = "", expires: str = "", signature: str = ""
) -> HTMLResponse:
    try:
        browser_sessions.require_open(
            await sockets.linked(platform, session_id, org, expires, signature)
        )
    except HTTPException as error:
        return _notice(error.detail, error.status_code)
    except GoferError as error:
        return _notice(str(error), error.http_status)
    return HTMLResponse(_PAGE, headers=_HEADERS)


def _notice(text: str, status: int) -> HTMLResponse:
    head = _PAGE.partition("<header>")[0]
    return HTMLResponse(f'{head}<p id="status">{escape(text)}</p>', status, _HEADERS)
