"""One attempt to deliver a run's signed webhook."""

import asyncio
import re
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

import httpx
from pydantic_core import to_json

from gofer_common import run_view
from gofer_common.contracts import vault
from gofer_common.egress.client import guarded_client
from gofer_common.errors import GoferError, UnavailableError, UnreachableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import Run, WebhookAttempt

TIMEOUT_S = 20
_RETRIED_STATUSES = (403, 408, 425, 429)
_SIGNED_INLINE_BYTES = 256 * 1024
# A whole float, or else up to 1,000 strings and other values, which stay as they are.
_WHOLE = rb"-?\d++(?:\.0(?![\de])|(?:\.\d++)?e\+?\d++)"
_TOKENS = re.compile(
    rb'(%b)|(?:"(?:[^"\\]++|\\.)*+"|[^"\d-]++|(?!%b)[-+.e\d]++){1,1000}+' % (_WHOLE, _WHOLE)
)


@dataclass
class Delivery:
    payload: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    status_code: int | None = None
    error: str | None = None
    retryable: bool = False

    @property
    def ok(self) -> bool:
        return self.error is None


async def deliver(platform: Platform, run: Run, url: str) -> Delivery:
    """A failure to sign or send is in the result, and in the recorded attempt; it isn't raised."""
    delivery = Delivery(await _payload(platform, run), {})
    try:
        delivery.headers = await signed_headers(platform, run, delivery.payload)
        status = delivery.status_code = await _post(platform, url, delivery)
    except GoferError as error:
        delivery.error = str(error)
        delivery.retryable = isinstance(error, UnreachableError | UnavailableError)
    else:
        if not httpx.codes.is_success(status):
            hint = " Redirects are not followed." if httpx.codes.is_redirect(status) else ""
            delivery.error = f"The webhook's receiver answered {status}.{hint}"
            delivery.retryable = status in _RETRIED_STATUSES or status >= 500
    await platform.db.add(
        WebhookAttempt(
            id=new_id("wha"),
            org_id=run.org_id,
            run_id=run.id,
            url=url,
            status_code=delivery.status_code,
            error=delivery.error,
        )
    )
    return delivery


async def _payload(platform: Platform, run: Run) -> bytes:
    view = await run_view.load(platform, run)
    output = await run_view.output_json(platform.store, run.output)
    body: dict[str, Any] = view.model_dump(exclude={"output"})
    body["downloaded_file_urls"] = [file.url for file in view.downloaded_files]
    if run.agent_id:
        body |= {
            "workflow_id": run.agent_id,  # the stable id here, as in `run_request`
            "workflow_run_id": run.id,
            "workflow_title": run.spec["agent"]["title"],
            "parameters": run.spec["inputs"],
        }
    else:
        body["task_id"] = run.id
    output = await asyncio.to_thread(_whole_floats_as_integers, output)
    rest = await asyncio.to_thread(_whole_floats_as_integers, to_json(body))
    older_name = "outputs" if run.agent_id else "extracted_information"
    return run_view.spliced(rest, output=output, **{older_name: output})


def _whole_floats_as_integers(document: bytes) -> bytes:
    """As JavaScript writes them, for receivers that parse the body before they verify it.

    On the text, a piece at a time: parsing a large output would stop every other thread.
    """

    def rewritten(match: re.Match[bytes]) -> bytes:
        return b"%d" % float(match[1]) if match[1] else match[0]

    return _TOKENS.sub(rewritten, document)


async def signed_headers(platform: Platform, run: Run, payload: bytes) -> dict[str, str]:
    request = vault.Sign(org_id=run.org_id, api_key_id=run.api_key_id or "")
    async with AsyncExitStack() as stack:
        if len(payload) <= _SIGNED_INLINE_BYTES:
            request.body = payload.decode()
        else:
            request.body_key = f"{run.org_id}/{run.id}/{new_id('webhook')}"
            await platform.store.write(request.body_key, payload)
            stack.push_async_callback(platform.store.delete, request.body_key)
        signature = await platform.bus.call(vault.SIGN, request)
    return {
        "content-type": "application/json",
        "x-skyvern-signature": signature.hex,
        "x-skyvern-timestamp": str(int(time.time())),
    }


async def _post(platform: Platform, url: str, delivery: Delivery) -> int:
    try:
        async with (
            guarded_client(platform, "Sending the webhook") as client,
            asyncio.timeout(TIMEOUT_S),
            # Streamed and never read: only the status counts, so a reply's size can't matter.
            client.stream("POST", url, content=delivery.payload, headers=delivery.headers) as reply,
        ):
            return reply.status_code
    except TimeoutError:
        raise UnreachableError(f"The webhook got no answer in {TIMEOUT_S} s.") from None
