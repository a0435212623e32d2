"""One attempt to deliver a signed webhook."""

import asyncio
import hashlib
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
from gofer_common.tables import Firing, Run, Schedule, WebhookAttempt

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
    attempt: WebhookAttempt
    payload: bytes = field(repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    retryable: bool = False

    @property
    def status_code(self) -> int | None:
        return self.attempt.status_code

    @property
    def error(self) -> str | None:
        return self.attempt.error

    @property
    def reached_out(self) -> bool:
        """If not, it failed within Gofer, which is no fault of the receiver's."""
        return bool(self.headers)

    @property
    def ok(self) -> bool:
        return self.error is None


async def deliver(platform: Platform, run: Run, url: str) -> Delivery:
    """A failure to sign or send is in the result, and in the recorded attempt; it isn't raised."""
    view = await run_view.load(platform, run)
    kind = "finished" if run.finished_at else "retrying" if run.retry_pending else "paused"
    news = [run.id, str(run.attempt), *(pause.pause_id for pause in view.pauses)]
    attempt = _attempt(run.org_id, url, f"run.{kind}", news)
    attempt.run_id = run.id
    payload = await _payload(platform, run, view, f"run.{kind}")
    return await _send(platform, run, Delivery(attempt, payload))


async def announce_failure(platform: Platform, firing: Firing, url: str) -> Delivery:
    """Of a firing that could start no run."""
    schedule = await platform.db.get(Schedule, firing.org_id, firing.schedule_id, "schedule")
    attempt = _attempt(firing.org_id, url, "schedule.failed", [firing.id])
    attempt.firing_id = firing.id
    body = {
        "type": attempt.type,
        "workflow_schedule_id": schedule.id,
        "workflow_id": schedule.agent_id,
        "scheduled_for": firing.due_at,
        "run_id": None,
        "status": "failed",
        "failure_reason": firing.reason,
    }
    return await _send(platform, schedule, Delivery(attempt, to_json(body)))


def _attempt(org_id: str, url: str, kind: str, news: list[str]) -> WebhookAttempt:
    """The same news has the same message id, however often it is sent."""
    message_id = "msg_" + hashlib.sha256(" ".join([kind, *news]).encode()).hexdigest()[:32]
    return WebhookAttempt(
        id=new_id("wha"), org_id=org_id, url=url, type=kind, message_id=message_id
    )


async def _send(platform: Platform, sender: Run | Schedule, delivery: Delivery) -> Delivery:
    attempt, began = delivery.attempt, time.monotonic()
    try:
        delivery.headers = await signed_headers(
            platform, sender, delivery.payload, attempt.message_id
        )
        status = attempt.status_code = await _post(platform, attempt.url, delivery)
    except GoferError as error:
        attempt.error = str(error)
        delivery.retryable = isinstance(error, UnreachableError | UnavailableError)
    else:
        if not httpx.codes.is_success(status):
            hint = " Redirects are not followed." if httpx.codes.is_redirect(status) else ""
            attempt.error = f"The webhook's receiver answered {status}.{hint}"
            delivery.retryable = status in _RETRIED_STATUSES or status >= 500
    attempt.duration_ms = round((time.monotonic() - began) * 1000)
    platform.telemetry.metrics.webhooks.add(1, {"outcome": "ok" if delivery.ok else "failed"})
    await platform.db.add(attempt)
    return delivery


async def _payload(platform: Platform, run: Run, view: run_view.RunView, kind: str) -> bytes:
    output = await run_view.output_json(platform.store, run.output)
    body: dict[str, Any] = {"type": kind} | view.model_dump(exclude={"output"})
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


async def signed_headers(
    platform: Platform, sender: Run | Schedule, payload: bytes, message_id: str | None = None
) -> dict[str, str]:
    """Skyvern's, keyed by the API key, and those of Standard Webhooks."""
    message_id, sent_at = message_id or new_id("msg"), str(int(time.time()))
    request = vault.Sign(
        org_id=sender.org_id, api_key_id=sender.api_key_id or "", heading=f"{message_id}.{sent_at}."
    )
    async with AsyncExitStack() as stack:
        if len(payload) <= _SIGNED_INLINE_BYTES:
            request.body = payload.decode()
        else:
            request.body_key = f"{sender.org_id}/{sender.id}/{new_id('webhook')}"
            await platform.store.write(request.body_key, payload)
            stack.push_async_callback(platform.store.delete, request.body_key)
        signature = await platform.bus.call(vault.SIGN, request)
    return {
        "content-type": "application/json",
        "x-skyvern-signature": signature.hex,
        "x-skyvern-timestamp": sent_at,
        "webhook-id": message_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": signature.standard,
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
