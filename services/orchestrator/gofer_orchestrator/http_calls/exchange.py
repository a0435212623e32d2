"""Sends one request, and keeps track of how far it got."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import httpx
from pydantic_core import from_json, to_json

from gofer_common.egress.client import chunks, guarded_client
from gofer_common.errors import GoferError, InvalidError, RefusedError, UnreachableError
from gofer_common.places import origin
from gofer_orchestrator import files
from gofer_orchestrator.commits import Sent, UnknownOutcomeError
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls import receiving
from gofer_orchestrator.http_calls.request import Rendered
from gofer_orchestrator.http_calls.secrets import PLACEHOLDER, Secrets
from gofer_orchestrator.http_calls.written_secrets import is_secret

if TYPE_CHECKING:
    from gofer_orchestrator.blocks.http_request import HttpRequest

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
MAX_BODY_BYTES = 40 * 1024**2
MAX_FILE_BYTES = 2 * 1024**3


@dataclass
class Exchange:
    ctx: Context
    block: "HttpRequest"
    rendered: Rendered
    secrets: Secrets
    request: httpx.Request
    filename: str
    _output: dict[str, Any] = field(default_factory=dict)
    _has_left: bool = False  # a request that may change something is on its way, or was
    _is_unanswered: bool = False
    _is_abroad: bool = False  # a redirect has led to another origin

    async def send(self) -> Sent:
        """For `commits.once`. The value is the `output` and, with a `category`, any `error`."""
        try:
            await self._exchange()
        except GoferError as error:
            cause = self.secrets.masks.scrub(str(error))
            if self._is_unanswered:
                raise UnknownOutcomeError(cause.rstrip(".")) from None
            if not (self._has_left or self._output):
                raise type(error)(cause) from None
            if not self._output:
                cause = f"The request was sent, and answered with a redirect. {cause}"
            failure = {"error": cause, "category": error.category}
        else:
            failure = {}
        status = self._output.get("status_code")
        rejected = status if status and not httpx.codes.is_success(status) else None
        return Sent({"output": self._output, **failure}, rejected)

    async def _exchange(self) -> None:
        self.request.extensions["trace"] = self._trace
        what, seconds = f"The request to {self.secrets.origin}", self.block.timeout
        with TemporaryFile() as file:
            try:
                async with (
                    guarded_client(self.ctx.platform, what) as client,
                    asyncio.timeout(seconds) as limit,
                ):
                    response = await receiving.follow(client, self.request, self._redirected)
                    self._describe(response)
                    saves = self.block.save_response_as_file and response.is_success
                    most = MAX_FILE_BYTES if saves else MAX_BODY_BYTES
                    hint = "" if saves else " Set save_response_as_file to keep it as a file."
                    async for chunk in chunks(response, most, hint):
                        file.write(chunk)
                        if saves:  # a large file may take long, as long as it keeps coming
                            limit.reschedule(asyncio.get_running_loop().time() + seconds)
            except TimeoutError:
                raise UnreachableError(f"{what} got no full answer in {seconds:g} s.") from None
            if saves:
                name = self.secrets.masks.scrub(receiving.filename(response, self.filename))
                saved = self.ctx.describe(await files.save(self.ctx, name, file))
                self._output |= {key: saved[key] for key in ("file_path", "file_size")}
                self._output |= {"file_name": saved["filename"], "downloaded_files": [saved]}
            else:
                file.seek(0)
                await self._keep(await asyncio.to_thread(_parsed, file.read(), response), response)

    async def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("send_request_headers.started"):
            self._is_unanswered = info["request"].method.decode() not in SAFE_METHODS
            self._has_left |= self._is_unanswered
        elif event.endswith("receive_response_headers.complete"):
            self._is_unanswered = False

    def _redirected(self, request: httpx.Request) -> bool:
        if not self.block.follow_redirects:
            return False
        url, rendered = str(request.url), self.rendered
        self._is_abroad |= origin(url) != self.secrets.origin
        if not self._is_abroad:
            if cookie := self.request.headers.get("cookie"):  # httpx drops it on any redirect
                request.headers["cookie"] = "; ".join(
                    filter(None, [cookie, request.headers.get("cookie")])
                )
            return True
        resends = request.stream is self.request.stream
        in_body = resends and PLACEHOLDER.search(to_json(rendered.body).decode())
        if in_body or self.secrets.masks.scrub(url) != url:
            raise RefusedError(
                f"The redirect to {origin(url)} was not followed: it would take a secret there."
            )
        request.headers.pop("authorization", None)
        for name, value in rendered.headers.items():
            if is_secret(name, value) or PLACEHOLDER.search(value):
                request.headers.pop(name, None)
        return True

    def _describe(self, response: httpx.Response) -> None:
        url = self.rendered.url if response.request is self.request else str(response.url)
        described = {"url": url, "headers": dict(response.headers), "body": None}
        self._output |= {"status_code": response.status_code}
        self._output |= self.secrets.masks.scrub_json(described)

    async def _keep(self, body: Any, response: httpx.Response) -> None:
        """The body is kept only once every secret that it should hold has been sealed."""
        found = []
        for path in self.block.secret_response_paths:
            parent, key = _locate(body, path)
            if parent is not None:
                found.append((parent, key, await self.secrets.seal(path, str(parent[key]))))
            elif response.is_success:
                raise InvalidError(
                    f"The response has no text or number at {path}, which secret_response_paths "
                    "names. Its body is left out, as it may hold the secret elsewhere."
                )
        for parent, key, placeholder in found:
            parent[key] = placeholder
        self._describe(response)
        self._output["body"] = await asyncio.to_thread(self.secrets.masks.scrub_json, body)


def _parsed(content: bytes, response: httpx.Response) -> Any:
    """Servers often give JSON another content type, so an object or a list is parsed anyway."""
    try:
        text = content.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise InvalidError("The response names a charset that is not one of text.") from None
    if "json" in response.headers.get("content-type", "") or re.match(r"\s*[\[{]", text):
        with suppress(ValueError):
            return from_json(text, allow_inf_nan=False)
    return text


def _locate(body: Any, path: str) -> tuple[Any, Any]:
    """The parent and the key of the value at a path such as `data.keys[0].token`."""
    parent, key, value = None, None, body
    for step in re.findall(r"[^.\[\]]+", path.removeprefix("$.")):
        parent, key = value, int(step) if isinstance(value, list) and step.isdecimal() else step
        try:
            value = parent[key]
        except (LookupError, TypeError):
            return None, None
    return (parent, key) if type(value) in (str, int, float) else (None, None)
