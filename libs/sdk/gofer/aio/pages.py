"""Single steps on a session's page. Playwright is imported only by `open`."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any, Unpack

import httpx

from gofer.aio.transport import AsyncResource, AsyncTransport
from gofer.errors import GoferError
from gofer.models.options import ActionOptions, ProxyLocation

if TYPE_CHECKING:
    from gofer.aio.client import AsyncGofer
    from gofer.aio.page import AsyncPage


class AsyncPages(AsyncResource):
    def __init__(self, transport: AsyncTransport, gofer: "AsyncGofer") -> None:
        super().__init__(transport)
        self._gofer = gofer

    @asynccontextmanager
    async def open(
        self,
        url: str | None = None,
        *,
        session_id: str | None = None,
        minutes: int | None = None,
        profile_id: str | None = None,
        proxy_location: ProxyLocation | None = None,
    ) -> AsyncIterator["AsyncPage"]:
        """A Playwright page in a new session, which is closed afterwards.

        With `session_id` it is that session's newest tab, and the session stays open.
        """
        try:
            from playwright.async_api import async_playwright

            from gofer.aio.page import AsyncPage
        except ImportError:
            raise GoferError("Pages need Playwright: pip install playwright") from None
        if session_id and (minutes or profile_id or proxy_location):
            raise GoferError("minutes, profile_id and proxy_location are only for a new session.")
        sessions = self._gofer.sessions
        async with AsyncExitStack() as stack:
            if session_id:
                session = await sessions.get(session_id)
            else:
                session = await sessions.create(
                    minutes=minutes, profile_id=profile_id, proxy_location=proxy_location
                )
                stack.push_async_callback(sessions.close, session.browser_session_id)
            if not session.browser_address:
                raise GoferError(
                    f"Session {session.browser_session_id} takes no Playwright client: it has "
                    "ended, or its worker can't run bubblewrap (see `gofer doctor`)."
                )
            playwright = await stack.enter_async_context(async_playwright())
            browser = await playwright.chromium.connect_over_cdp(
                session.browser_address, headers=self._transport.headers
            )
            page = AsyncPage(self._gofer, browser.contexts[0].pages[-1], session.browser_session_id)
            if url:
                await page.goto(url)
            yield page

    async def run_action(
        self,
        session_id: str,
        action: Mapping[str, Any],
        *,
        url: str = "",
        target_id: str | None = None,
        **options: Unpack[ActionOptions],
    ) -> Any:
        """Any action of `POST /sdk/run_action`, on the tab at `url` or else the current one."""
        body = {"browser_session_id": session_id, "url": url, "target_id": target_id, **options}
        model = body.pop("model", None)
        body["action"] = {"model": model and {"model_name": model}, **action}
        body["max_elapsed_time_minutes"] = body.pop("max_minutes", None)
        patient = httpx.Timeout(self._transport.timeout_s, read=None)  # the run has its own limit
        reply = await self._transport.request("POST", "/sdk/run_action", json=body, timeout=patient)
        return reply["result"]
