"""Getting a response, and the name of its file."""

from collections.abc import Callable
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


def filename(response: httpx.Response, chosen: str = "") -> str:
    """The `chosen` name or else the server's. Without an extension, it gets the server's."""
    headers = Message()
    headers["content-disposition"] = response.headers.get("content-disposition", "")
    headers["content-type"] = response.headers.get("content-type", "application/x-unknown")
    offered = headers.get_filename() or PurePosixPath(response.url.path).name or "response"
    extension = PurePosixPath(offered).suffix or guess_extension(headers.get_content_type()) or ""
    name = chosen or offered
    return name if PurePosixPath(name).suffix else name + extension
