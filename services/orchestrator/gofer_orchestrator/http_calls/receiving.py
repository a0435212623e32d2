"""Getting a response, and reading it within a limit."""

from collections.abc import AsyncIterator, Callable
from email.message import Message
from mimetypes import guess_extension
from pathlib import PurePosixPath

import httpx

from gofer_common.errors import InvalidError

MAX_REDIRECTS = 20


async def follow(
    client: httpx.AsyncClient,
    request: httpx.Request,
    redirected: Callable[[httpx.Request], bool] = lambda _: True,
) -> httpx.Response:
    """The last response, unread. `redirected` may change the next request, or decline it.

    httpx's own way would read the body of each redirect, whatever its size.
    """
    for _ in range(MAX_REDIRECTS + 1):
        response = await client.send(request, stream=True)
        if not (response.next_request and redirected(response.next_request)):
            return response
        await response.aclose()
        request = response.next_request
    raise InvalidError(f"The address redirects more than {MAX_REDIRECTS} times.")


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


def filename(response: httpx.Response, chosen: str = "") -> str:
    """The `chosen` name or else the server's. Without an extension, it gets the server's."""
    headers = Message()
    headers["content-disposition"] = response.headers.get("content-disposition", "")
    headers["content-type"] = response.headers.get("content-type", "application/x-unknown")
    offered = headers.get_filename() or PurePosixPath(response.url.path).name or "response"
    extension = PurePosixPath(offered).suffix or guess_extension(headers.get_content_type()) or ""
    name = chosen or offered
    return name if PurePosixPath(name).suffix else name + extension
