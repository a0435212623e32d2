"""How long each route takes to begin its reply. A stream's length is the caller's affair."""

import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Timing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, replied = time.monotonic(), False

        def record(status: int) -> None:
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
            labels = {"method": method, "route": _template(scope), "status": str(status)}
            metrics = scope["app"].state.context.platform.telemetry.metrics
            metrics.api_request.record(time.monotonic() - started, labels)

        async def timed(message: Message) -> None:
            nonlocal replied
            if message["type"] == "http.response.start":
                replied = True
                record(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, timed)
        except Exception:
            if not replied:
                record(500)
            raise


def _template(scope: Scope) -> str:
    """A route knows its path without the prefix that it was included under."""
    path = getattr(scope.get("route"), "path", None)
    if path is None:
        return "other"
    is_versioned = scope["path"].startswith("/v1/") and not path.startswith("/v1/")
    return f"/v1{path}" if is_versioned else str(path)
