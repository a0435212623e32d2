"""One attempt to deliver a run's signed webhook."""

import asyncio
import json
import time
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx
from pydantic import JsonValue

from gofer_common import run_view
from gofer_common.contracts import vault
from gofer_common.egress import EgressProxy, load_policy
from gofer_common.errors import GoferError, UnavailableError, UnreachableError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import Run, WebhookAttempt

TIMEOUT_S = 20
_RETRIED_STATUSES = (403, 408, 425, 429)
_ssl_context = cache(httpx.create_ssl_context)  # making one reads every root certificate


@dataclass
class Delivery:
    payload: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    status_code: int | None = None
    error: str | None = None
    retryable: bool = False

    @property
    def ok(self) -> bool:
        return self.error is None


async def deliver(platform: Platform, run: Run, url: str) -> Delivery:
    """A failure to sign or send is in the result, and in the recorded attempt; it isn't raised."""
    delivery = Delivery(_payload(await run_view.load(platform, run)), {})
    try:
        delivery.headers = await _signed_headers(platform, run, delivery.payload)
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


def _payload(view: run_view.RunView) -> str:
    body: dict[str, Any] = view.model_dump(mode="json") | {
        "task_id": view.run_id,
        "extracted_information": view.output,
        "downloaded_file_urls": [file.url for file in view.downloaded_files],
    }
    return json.dumps(_whole_floats_as_integers(body), separators=(",", ":"), ensure_ascii=False)


def _whole_floats_as_integers(value: JsonValue) -> JsonValue:
    """As JavaScript writes them, for receivers that parse the body before they verify it."""
    if isinstance(value, dict):
        return {key: _whole_floats_as_integers(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_whole_floats_as_integers(member) for member in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


async def _signed_headers(platform: Platform, run: Run, payload: str) -> dict[str, str]:
    request = vault.Sign(org_id=run.org_id, api_key_id=run.api_key_id or "", body=payload)
    return {
        "content-type": "application/json",
        "x-skyvern-signature": (await platform.bus.call(vault.SIGN, request)).hex,
        "x-skyvern-timestamp": str(int(time.time())),
    }


async def _post(platform: Platform, url: str, delivery: Delivery) -> int:
    async with EgressProxy(await load_policy(platform)) as proxy:
        transport = httpx.AsyncHTTPTransport(proxy=proxy.url, verify=_ssl_context())
        try:
            async with (
                asyncio.timeout(TIMEOUT_S),
                httpx.AsyncClient(transport=transport, timeout=None) as client,
                # Streamed and never read: only the status counts, so a reply's size can't matter.
                client.stream(
                    "POST", url, content=delivery.payload, headers=delivery.headers
                ) as response,
            ):
                return response.status_code
        except TimeoutError:
            raise UnreachableError(f"The webhook got no answer in {TIMEOUT_S} s.") from None
        except httpx.HTTPError as error:
            unexplained = UnreachableError(f"The webhook could not be sent: {error!r}.")
            raise next(iter(proxy.failures.values()), unexplained) from None
