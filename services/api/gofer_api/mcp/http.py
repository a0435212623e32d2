"""`/mcp`: streamable HTTP. It keeps no session, so any replica of the api can answer."""

import asyncio
from contextlib import AsyncExitStack
from importlib import import_module
from typing import TYPE_CHECKING

import httpx
from fastapi import HTTPException, Request
from sqlmodel import select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer_api.context import Context
from gofer_api.people.passes import digest
from gofer_common.places import origin
from gofer_common.tables import ApiKey

if TYPE_CHECKING:
    from gofer import AsyncGofer


class Endpoint:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._loaded: asyncio.Future[ASGIApp] | None = None
        self._serving: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        await self._admit(request)
        # Read here, so that a body past a limit is refused as on any other route.
        unread = [{"type": "http.request", "body": await request.body()}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        if self._loaded is None:
            self._loaded = asyncio.Future()
            self._serving = asyncio.create_task(self._serve(self._loaded))
        await (await asyncio.shield(self._loaded))(scope, replay, send)

    async def _admit(self, request: Request) -> None:
        """Only by a key, never by the Studio's cookie."""
        platform = self._context.platform
        own = origin(platform.settings.public_url)
        if origin(request.headers.get("origin", own)) != own:
            raise HTTPException(403, "A page of another site may not call /mcp.")
        if not await platform.db.first(
            select(ApiKey).where(ApiKey.key_hash == digest(_key(request)))
        ):
            refusal = "Send a valid API key, as `Authorization: Bearer KEY` or in x-api-key."
            raise HTTPException(401, refusal, {"www-authenticate": 'Bearer realm="gofer"'})

    async def _serve(self, loaded: asyncio.Future[ASGIApp]) -> None:
        async with AsyncExitStack() as stack:
            try:
                loaded.set_result(await _start(stack))
            except Exception as error:
                loaded.set_exception(error)
                self._loaded = None
                return
            await self._context.closing.wait()


async def _start(stack: AsyncExitStack) -> ASGIApp:
    await asyncio.to_thread(import_module, "gofer_api.mcp.server")  # it takes a second
    from mcp.server.transport_security import TransportSecuritySettings

    from gofer import AsyncGofer
    from gofer_api.mcp.server import create

    unlimited = httpx.Limits(max_connections=None)  # each wait holds one
    pool = httpx.AsyncClient(trust_env=False, verify=False, limits=unlimited)
    await stack.enter_async_context(pool)

    def connect(request: Request | None) -> "AsyncGofer":
        """To this same replica, with the caller's key: every check of the REST API applies."""
        assert request and request.client
        host, port = request.scope["server"]
        address = str(httpx.URL(scheme="http", host=host, port=port))
        headers = {"x-forwarded-for": request.client.host}
        return AsyncGofer(address, _key(request), http=pool, headers=headers)

    server = create(connect)
    by_key = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # see `_admit`
    server.streamable_http_app(stateless_http=True, transport_security=by_key)
    await stack.enter_async_context(server.session_manager.run())
    return server.session_manager.handle_request


def _key(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return request.headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else "")
