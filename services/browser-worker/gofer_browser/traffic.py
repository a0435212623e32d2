"""What a session's pages are waiting for, and what they have sent."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit
from weakref import WeakSet

from playwright.async_api import BrowserContext, Page, Request, Response, WebSocket
from playwright.async_api import Error as PlaywrightError

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_DATA = ("xhr", "fetch")
_AWAITED = ("document", "script", *_DATA)
_CACHE_BUSTER = re.compile(r"(?<=[?&])(_|t|ts)=\d{10,}")
# A read that takes longer is a long poll. A write is waited for: its answer is the outcome.
_READ_S = 5
_WRITE_S = 30
_BODY_S = 1
_SMALL_BYTES = 64_000  # such a body follows its headers at once
_EVENT_LAG_S = 0.5  # Playwright tells of a request or an answer after the proxy has carried it
_BROKE_OFF = re.compile(
    "CONNECTION_(RESET|CLOSED|ABORTED)|EMPTY_RESPONSE|MULTIPLE_CONTENT|PROTOCOL_E"
)
_POLLS_AFTER = 2  # reads of one address, with no action between them


class Traffic:
    def __init__(self, context: BrowserContext) -> None:
        self.sent = 0
        self.activity = 0  # rises with each awaited request and each navigation
        self.failures = 0  # requests to the site that were refused, broke off or never ended
        self.answers: dict[str, int] = {}  # address of a write to the site -> its last status
        self.lost_write = False  # the connection broke under a write to the site
        self.on_write: Callable[[], None] = lambda: None
        self.ignores: Callable[[Request], bool] = lambda _: False
        self._deadlines: dict[object, float] = {}  # what is awaited -> until when
        self._answered: WeakSet[Request] = WeakSet()
        self._writes: set[Request] = set()  # those with no answer yet
        self._polls: set[str] = set()
        self._reads: Counter[str] = Counter()
        self._changed = asyncio.Event()
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self.done)
        context.on("requestfailed", self._on_failure)

    def begin(self) -> None:
        """An action may ask afresh for what the page has been polling."""
        self._reads.clear()

    async def awaits_answer(self, place: tuple[str, int], may_be_new: bool) -> bool:
        def waits() -> bool:
            return any(place_of(request) == place for request in self._writes)

        if may_be_new:
            await self.until(waits, _EVENT_LAG_S)
        return not await self.until(lambda: not waits(), _EVENT_LAG_S)

    def expect(self, what: object, within_s: float) -> None:
        self.activity += 1
        self._deadlines[what] = time.monotonic() + within_s
        self._changed.set()

    def done(self, what: object) -> None:
        self._deadlines.pop(what, None)
        self._writes.discard(what)
        self._changed.set()

    def rejection(self) -> int | None:
        """Only if the site refused every write: beside a refused one, another may be the submit."""
        statuses = list(self.answers.values())
        return statuses[0] if statuses and min(statuses) >= 400 else None

    def give_up(self, page: Page) -> None:
        """A page that has closed or crashed finishes nothing."""
        for what in list(self._deadlines):
            with suppress(PlaywrightError):  # a popup's first request has no frame
                if what is page or (isinstance(what, Request) and what.frame.page is page):
                    self.done(what)

    def watch_socket(self, socket: WebSocket) -> None:
        def count(_: object) -> None:
            self.sent += 1
            self.on_write()
            self.expect(socket, 0.5)

        socket.on("framesent", count)
        socket.on("framereceived", lambda _: self.done(socket))

    @property
    def is_idle(self) -> bool:
        return not self._deadlines

    async def idle(self, limit_s: float) -> None:
        """Wait until nothing is awaited. What starts meanwhile gets no more than `limit_s`."""
        latest = max([time.monotonic() + limit_s, *self._deadlines.values()])
        while self._drop_overdue() and time.monotonic() < latest:
            await self._next_change(min(latest, *self._deadlines.values()))

    async def until(self, holds: Callable[[], bool], limit_s: float) -> bool:
        deadline = time.monotonic() + limit_s
        while not holds() and time.monotonic() < deadline:
            await self._next_change(deadline)
        return holds()

    async def _next_change(self, deadline: float) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), deadline - time.monotonic() + 0.001)

    def _drop_overdue(self) -> bool:
        for what, deadline in list(self._deadlines.items()):
            if deadline <= time.monotonic():
                del self._deadlines[what]
                if not isinstance(what, Request) or what in self._answered:
                    continue
                if what.resource_type != "document":
                    self._polls.add(_endpoint(what))
                    self.failures += _is_for_data(what)
        return bool(self._deadlines)

    def _on_request(self, request: Request) -> None:
        if self.ignores(request):
            return
        writes = request.method not in _SAFE_METHODS
        self.sent += writes and (request.resource_type != "ping" or _is_first_party(request))
        if writes:
            self._writes.add(request)
            self._changed.set()
        if writes and _is_first_party(request):
            self.on_write()
        if not writes and request.resource_type in _DATA:
            self._reads[address := _CACHE_BUSTER.sub("", request.url)] += 1
            if self._reads[address] > _POLLS_AFTER:
                return
        if request.resource_type in _AWAITED and _endpoint(request) not in self._polls:
            self.expect(request, _WRITE_S if writes and _is_first_party(request) else _READ_S)

    def _on_response(self, response: Response) -> None:
        request = response.request
        if self.ignores(request):
            return
        self._writes.discard(request)
        self._changed.set()
        if request.method not in _SAFE_METHODS and _is_first_party(request):
            self.answers[request.url] = response.status
        self.failures += response.status >= 400 and _is_for_data(request)
        if response.headers.get("content-type", "").startswith("text/event-stream"):
            self.done(request)
        # A body that the page leaves unread never finishes, and yet it is no long poll.
        size = response.headers.get("content-length", "")
        is_small = size.isdecimal() and int(size) < _SMALL_BYTES
        if is_small and request.resource_type in _DATA and request in self._deadlines:
            self._answered.add(request)
            self.expect(request, _BODY_S)

    def _on_failure(self, request: Request) -> None:
        if request.is_navigation_request() and request.failure == "net::ERR_ABORTED":
            self.expect("download", 0.5)  # this is how a navigation turns into one
        if request in self._writes and (request.is_navigation_request() or _is_for_data(request)):
            self.lost_write |= bool(_BROKE_OFF.search(request.failure or ""))
        self.failures += request.failure != "net::ERR_ABORTED" and _is_for_data(request)
        self.done(request)


def place_of(request: Request) -> tuple[str, int]:
    url = urlsplit(request.url)
    return url.hostname or "", url.port or (443 if url.scheme == "https" else 80)


def _endpoint(request: Request) -> str:
    return f"{request.method} {request.url.partition('?')[0]}"


def _is_for_data(request: Request) -> bool:
    return request.resource_type in _DATA and _is_first_party(request)


def _is_first_party(request: Request) -> bool:
    if request.is_navigation_request():
        return True
    return request.service_worker is None and _site(request.url) == _site(request.frame.url)


def _site(url: str) -> list[str]:
    """Near enough to tell `api.shop.example` from a tracker. No secret depends on it."""
    return (urlsplit(url).hostname or "").split(".")[-2:]
