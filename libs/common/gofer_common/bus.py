"""Requests between services over NATS, with deadlines, concurrency, traces and typed errors."""

import asyncio
import itertools
import json
import logging
import re
import time
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import nats.errors
from faststream.nats import NatsBroker
from faststream.nats.annotations import NatsMessage
from faststream.nats.security import NatsSecurity, NatsUserPassword
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import Header
from pydantic import BaseModel

from gofer_common import outages, tls
from gofer_common.access import inbox_prefix
from gofer_common.errors import GoferError, InvalidError, UnavailableError
from gofer_common.settings import Settings
from gofer_common.telemetry import Telemetry, current_ids, traceparent

log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 1_000_000
_MAX_ERROR_CHARACTERS = 20_000
_DRAIN_S = 3
_CONNECT_S = 10
# A handler says that it is still at work, so that a caller needn't wait out a long deadline (for
# a model, hours) on a service that was killed.
_WORKING_S = 2
_SILENCE_S = 12
_NO_RESPONDERS = "503"


class Message(BaseModel, hide_input_in_errors=True):
    pass


class Request(Message):
    org_id: str


RequestT = TypeVar("RequestT", bound=Request)
ReplyT = TypeVar("ReplyT", bound=Message)


@dataclass(frozen=True)
class Method(Generic[RequestT, ReplyT]):
    """Its subject is `gofer.<service>.<name>.<organization>[.<owner>]`."""

    service: str
    name: str
    request: type[RequestT]
    reply: type[ReplyT]
    timeout_s: float = 10

    def subject(self, org_id: str, owner: str = "") -> str:
        return ".".join(filter(None, ("gofer", self.service, self.name, org_id, owner)))


def _login(settings: Settings, service: str) -> tuple[str, NatsSecurity]:
    url = settings.nats_url.get_secret_value()
    context = tls.context(settings) if url.startswith("tls:") else None
    if password := settings.nats_password.get_secret_value():
        return re.sub("//.*@", "//", url), NatsUserPassword(service, password, ssl_context=context)
    return url, NatsSecurity(ssl_context=context)


class Bus:
    connection: Client

    def __init__(self, settings: Settings, service: str, telemetry: Telemetry) -> None:
        url, security = _login(settings, service)
        self._broker = NatsBroker(
            url,
            name=service,
            security=security,
            inbox_prefix=inbox_prefix(service),
            error_cb=self._note_error,
            logger=None,
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
        )
        self._last_error = ""
        self._telemetry = telemetry
        self._handling: set[asyncio.Task[None]] = set()
        self._waiting: dict[str, asyncio.Queue[Msg]] = {}
        self._calls = itertools.count()

    async def connect(self) -> None:
        try:
            async with asyncio.timeout(_CONNECT_S):  # the client would try for ever
                self.connection = await self._broker.connect()
        except (OSError, nats.errors.Error) as error:
            cause = self._last_error or type(error).__name__
            raise UnavailableError(f"NATS (GOFER_NATS_URL) refused: {cause}") from None
        await self._broker.start()
        self._inbox = self.connection.new_inbox()
        await self.connection.subscribe(f"{self._inbox}.*", cb=self._hear)

    async def _note_error(self, error: Exception) -> None:
        said = str(error) or type(error).__name__
        if "permissions violation" in said:
            log.error("%s. See gofer_common/access.py and `gofer deploy nats-config`.", said)
        elif said != self._last_error:
            log.warning("The connection to NATS failed: %s", said)
        self._last_error = said

    async def drain(self, patience_s: float = 0) -> None:
        """Give the requests in hand a moment to finish, then stop them and tell their callers."""
        if self._handling:
            await asyncio.wait(self._handling, timeout=max(patience_s, _DRAIN_S))
        for task in self._handling:
            task.cancel()
        if self._handling:
            await asyncio.wait(self._handling, timeout=_DRAIN_S)

    async def close(self) -> None:
        await self.drain()
        await self._broker.stop()

    async def call(
        self,
        method: Method[RequestT, ReplyT],
        request: RequestT,
        owner: str = "",
        timeout_s: float | None = None,
    ) -> ReplyT:
        """Raises the handler's own GoferError, or UnavailableError if nothing answers."""
        payload = _encode(request, f"The request to {method.service}")
        reply_to = f"{self._inbox}.{next(self._calls)}"
        heard = self._waiting[reply_to] = asyncio.Queue[Msg]()
        headers = {"traceparent": traceparent() or "-", **current_ids()}
        try:
            async with asyncio.timeout(timeout_s or method.timeout_s):
                subject = method.subject(request.org_id, owner)
                await self.connection.publish(subject, payload, reply_to, headers)
                answer = await _last_word(heard)
        except (TimeoutError, nats.errors.Error):
            raise UnavailableError(f"The {method.service} service is silent.") from None
        finally:
            del self._waiting[reply_to]
        if (answer.headers or {}).get(Header.STATUS) == _NO_RESPONDERS:
            raise UnavailableError(f"No {method.service} service is taking requests.")
        if category := (answer.headers or {}).get("error"):
            raise GoferError.of(category, json.loads(answer.data))
        return method.reply.model_validate_json(answer.data)

    async def serve(
        self,
        method: Method[RequestT, ReplyT],
        handler: Callable[[RequestT], Awaitable[ReplyT]],
        owner: str = "",
    ) -> Callable[[], Awaitable[None]]:
        """Answer `method` in the service's queue group. Returns a function that leaves it."""
        subscriber = self._broker.subscriber(
            method.subject("*", owner),
            queue=method.service,
            no_reply=True,
            decoder=_undecoded,
            persistent=False,
        )

        @subscriber
        async def receive(message: NatsMessage) -> None:
            # A task for each request: a slow page or model must not hold up the others.
            task = asyncio.create_task(self._answer(method, handler, message.raw_message))
            self._handling.add(task)
            task.add_done_callback(self._handling.discard)

        await subscriber.start()
        await self.connection.flush()

        async def leave() -> None:
            # Requests that are on their way here are still answered: nobody else will get them.
            if self.connection.is_connected and (subscription := subscriber.subscription):
                subscriber.subscription = None
                try:
                    await subscription.drain()
                except nats.errors.Error:  # the client would subscribe again as it reconnects
                    self.connection._remove_sub(subscription._id)
            await subscriber.stop()

        return leave

    async def _hear(self, message: Msg) -> None:
        if heard := self._waiting.get(message.subject):
            heard.put_nowait(message)

    async def _keep_saying_so(self, message: Msg) -> None:
        while True:
            await asyncio.sleep(_WORKING_S)
            with suppress(nats.errors.Error):
                await self.connection.publish(message.reply, headers={"working": "yes"})

    async def _answer(
        self,
        method: Method[RequestT, ReplyT],
        handler: Callable[[RequestT], Awaitable[ReplyT]],
        message: Msg,
    ) -> None:
        name = f"{method.service}.{method.name}"
        working = asyncio.create_task(self._keep_saying_so(message))
        started, outcome, headers = time.monotonic(), "ok", message.headers or {}
        _, _, _, org_id, *owner = message.subject.split(".")
        ids = {"org_id": headers.get("org_id", org_id), "run_id": headers.get("run_id", "")}
        level = logging.DEBUG if owner else logging.INFO  # a session gets many commands
        try:
            span = self._telemetry.span(name, headers.get("traceparent", ""), level, **ids)
            with span, _only_own_errors(name):
                reply = await handler(method.request.model_validate_json(message.data))
                await self.connection.publish(message.reply, _encode(reply, f"The reply of {name}"))
        except asyncio.CancelledError:
            outcome = "stopped"
            await self._refuse(message, UnavailableError(f"The {method.service} service stopped."))
            raise
        except GoferError as error:
            outcome = error.category
            await self._refuse(message, error)
        finally:
            working.cancel()
            labels = {"method": name, "outcome": outcome}
            self._telemetry.metrics.bus_request.record(time.monotonic() - started, labels)

    async def _refuse(self, message: Msg, error: GoferError) -> None:
        # An error that quotes a page may not fit in a message, and would then never arrive.
        payload = json.dumps(str(error)[:_MAX_ERROR_CHARACTERS]).encode()
        await self.connection.publish(message.reply, payload, headers={"error": error.category})


@contextmanager
def _only_own_errors(name: str) -> Iterator[None]:
    try:
        yield
    except GoferError:
        raise
    except Exception as error:
        # The frames without the message, which may quote a secret.
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("%s raised %s\n%s", name, type(error).__name__, frames)
        unexplained = UnavailableError(f"{name} failed ({type(error).__name__}); see the log.")
        raise outages.explain(error) or unexplained from None


async def _last_word(heard: asyncio.Queue[Msg]) -> Msg:
    while True:
        async with asyncio.timeout(_SILENCE_S):
            message = await heard.get()
        if "working" not in (message.headers or {}):
            return message


async def _undecoded(message: Any) -> None:
    """Pydantic parses the bytes itself, once."""


def _encode(message: Message, what: str) -> bytes:
    payload = message.model_dump_json(by_alias=True).encode()
    if len(payload) > MAX_MESSAGE_BYTES:
        raise InvalidError(f"{what} is {len(payload):,} bytes; the limit is {MAX_MESSAGE_BYTES:,}.")
    return payload
