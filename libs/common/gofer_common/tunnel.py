"""A WebSocket's messages between two services, in order and of any size, over core NATS."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Literal, Self

import nats.errors
from nats.aio.msg import Msg

from gofer_common.bus import Bus

MAX_BYTES = 256 * 1024**2
_PART_BYTES = 512 * 1024
_PING_S = 3
_PATIENCE_S = 60

Payload = str | bytes


class TunnelClosedError(Exception):
    pass


class Tunnel:
    """Each part is acknowledged, so a slow reader slows the writer and nothing piles up."""

    def __init__(
        self, bus: Bus, org_id: str, tunnel_id: str, end: Literal["api", "worker"]
    ) -> None:
        self._nats = bus.connection
        self._here = f"gofer.tunnel.{org_id}.{tunnel_id}.{end}"
        self._there = f"gofer.tunnel.{org_id}.{tunnel_id}.{'worker' if end == 'api' else 'api'}"
        self._parts: list[bytes] = []
        self._arrived = asyncio.Queue[Payload | None](1)
        self._sending = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._subscription = await self._nats.subscribe(self._here, cb=self._hear)
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(nats.errors.Error):
            await self._subscription.unsubscribe()
            await self._nats.publish(self._there, headers={"part": "end"})

    async def __aiter__(self) -> AsyncIterator[Payload]:
        while True:
            try:
                async with asyncio.timeout(_PING_S):
                    payload = await self._arrived.get()
            except TimeoutError:
                await self._request(b"", "ping")  # a killed service says no goodbye
                continue
            if payload is None:
                return
            yield payload

    async def send(self, payload: Payload) -> None:
        data, kind = (payload.encode(), "text") if isinstance(payload, str) else (payload, "bytes")
        async with self._sending:
            for at in range(0, len(data) or 1, _PART_BYTES):
                end = at + _PART_BYTES
                await self._request(data[at:end], kind if end >= len(data) else "more")

    async def _request(self, data: bytes, part: str) -> None:
        try:
            await self._nats.request(self._there, data, _PATIENCE_S, headers={"part": part})
        except nats.errors.Error:
            raise TunnelClosedError from None

    async def _hear(self, message: Msg) -> None:
        part = (message.headers or {}).get("part")
        if part == "end":
            await self._arrived.put(None)
            return
        if part != "ping":
            self._parts.append(message.data)
        if part in ("text", "bytes"):
            whole, self._parts = b"".join(self._parts), []
            await self._arrived.put(whole.decode() if part == "text" else whole)
        await self._nats.publish(message.reply)


async def pump(source: AsyncIterable[Payload], send: Callable[[Payload], Awaitable[None]]) -> None:
    async for payload in source:
        await send(payload)


async def until_one_ends(*works: Coroutine[Any, Any, Any]) -> None:
    """The two directions of a connection, say. A closed tunnel is an end like any other."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(TunnelClosedError):
            done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
