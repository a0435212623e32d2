"""WebSockets that end at the worker which owns a browser: the live view, and CDP."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect

from gofer_api.auth import authenticate
from gofer_common import browser_sessions, links
from gofer_common.bus import Message, Method
from gofer_common.contracts import browser
from gofer_common.errors import ConflictError
from gofer_common.platform import Platform
from gofer_common.tables import BrowserSession, Run
from gofer_common.tunnel import Payload, Tunnel, pump, until_one_ends

router = APIRouter()


@router.websocket("/browser_sessions/{session_id}/cdp")
async def attach(socket: WebSocket, session_id: str) -> None:
    platform, org_id = await _caller(socket)
    session = await platform.db.get(BrowserSession, org_id, session_id, "browser session")
    await _carry(socket, session, browser.ATTACH)


@router.websocket("/browser_sessions/{session_id}/live")
async def watch_session(socket: WebSocket, session_id: str) -> None:
    platform, org_id = await _caller(socket)
    session = await platform.db.get(BrowserSession, org_id, session_id, "browser session")
    await _carry(socket, session, browser.WATCH)


@router.websocket("/runs/{run_id}/live")
async def watch_run(socket: WebSocket, run_id: str) -> None:
    platform, org_id = await _caller(socket)
    run = await platform.db.get(Run, org_id, run_id, "run")
    if not (session := await platform.db.first(browser_sessions.of_run(run))):
        raise ConflictError(f"Run {run.id} has no browser open.")
    await _carry(socket, session, browser.WATCH)


async def watch_by_link(
    socket: WebSocket, session_id: str, org: str = "", expires: str = "", signature: str = ""
) -> None:
    session = await linked(_platform(socket), session_id, org, expires, signature)
    with suppress(TimeoutError):
        async with asyncio.timeout(int(expires) - time.time()):
            await _carry(socket, session, browser.WATCH)


async def linked(
    platform: Platform, session_id: str, org: str, expires: str, signature: str
) -> BrowserSession:
    if not links.is_genuine(platform.settings, "live", org, session_id, expires, signature):
        raise HTTPException(403, "This link is not valid. Check that you copied all of it.")
    if int(expires) < time.time():
        raise HTTPException(403, "This link has expired.")
    return await platform.db.get(BrowserSession, org, session_id, "browser session")


def _platform(socket: WebSocket) -> Platform:
    platform: Platform = socket.app.state.context.platform
    return platform


async def _caller(socket: WebSocket) -> tuple[Platform, str]:
    platform = _platform(socket)
    return platform, (await authenticate(socket, platform, socket.headers.get("x-api-key"))).org_id


async def _carry(
    socket: WebSocket, session: BrowserSession, method: Method[browser.Connect, Message]
) -> None:
    async def received() -> AsyncIterator[Payload]:
        while (message := await socket.receive())["type"] == "websocket.receive":
            yield message.get("text") or message.get("bytes") or ""

    async def send(payload: Payload) -> None:
        await (
            socket.send_text(payload) if isinstance(payload, str) else socket.send_bytes(payload)
        )

    browser_sessions.require_open(session)
    bus = _platform(socket).bus
    request = browser.Connect(
        org_id=session.org_id, session_id=session.id, tunnel_id=secrets.token_hex(16)
    )
    async with Tunnel(bus, session.org_id, request.tunnel_id, "api") as tunnel:
        await bus.call(method, request, session.worker_id)
        await socket.accept()
        with suppress(WebSocketDisconnect, RuntimeError):  # the client has gone
            await until_one_ends(pump(received(), tunnel.send), pump(tunnel, send))
            await socket.close()
