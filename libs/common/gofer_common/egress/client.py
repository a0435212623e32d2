"""An HTTP client for addresses that a tenant supplies."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import httpx

from gofer_common.egress.policy import load_policy
from gofer_common.egress.proxy import EgressProxy
from gofer_common.errors import InvalidError, UnreachableError
from gofer_common.platform import Platform

_ssl_context = cache(httpx.create_ssl_context)  # making one reads every root certificate


@asynccontextmanager
async def guarded_client(platform: Platform, what: str) -> AsyncIterator[httpx.AsyncClient]:
    """It has no time-out. A failure becomes a GoferError: the policy's own, or one about `what`."""
    async with EgressProxy(await load_policy(platform)) as proxy:
        transport = httpx.AsyncHTTPTransport(proxy=proxy.url, verify=_ssl_context())
        try:
            async with httpx.AsyncClient(transport=transport, timeout=None) as client:
                yield client
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = str(error).rstrip(".") or "the connection broke"
            unexplained = UnreachableError(f"{what} failed: {cause}.")
            raise next(iter(proxy.failures.values()), unexplained) from None


async def chunks(response: httpx.Response, limit: int, hint: str = "") -> AsyncIterator[bytes]:
    # Each layer of compression can grow a chunk a thousandfold before it is counted.
    if "," in response.headers.get("content-encoding", ""):
        raise InvalidError("The response is compressed more than once, which is not accepted.")
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > limit:
            raise InvalidError(f"The response is larger than the limit of {limit:,} bytes.{hint}")
        yield chunk
