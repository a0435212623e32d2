"""A run's webhook: checking its address, sending it again, and its attempts."""

import asyncio
from contextlib import suppress

import httpx
from fastapi import APIRouter
from pydantic import BaseModel
from sqlmodel import col

from gofer_api.context import AppPlatform
from gofer_api.runs.access import OwnRun
from gofer_api.webhooks import DeliveryView
from gofer_api.wire import Body, web_address
from gofer_common import webhooks
from gofer_common.db import owned
from gofer_common.egress import load_policy
from gofer_common.errors import ConflictError, InvalidError, RefusedError, UnreachableError
from gofer_common.platform import Platform
from gofer_common.tables import WebhookAttempt

_LOOKUP_S = 2

router = APIRouter(prefix="/runs", tags=["webhooks"])


class Retry(Body):
    webhook_url: str = ""


class Retried(BaseModel):
    run_id: str
    run_type: str
    default_webhook_url: str | None
    target_webhook_url: str
    payload: str
    headers: dict[str, str]
    status_code: int | None
    error: str | None


@router.post("/{run_id}/retry_webhook")
async def retry_webhook(run: OwnRun, platform: AppPlatform, body: Retry | None = None) -> Retried:
    """Send a final run's webhook once more, to its own address or to another."""
    url = web_address(body.webhook_url, "webhook_url") if body and body.webhook_url else None
    url = url or run.webhook_url
    if not url:
        raise InvalidError(f"Run {run.id} has no webhook. Send a webhook_url.")
    if not run.finished_at:
        raise ConflictError(f"Run {run.id} is {run.status}; its webhook is sent when it ends.")
    await check_receiver(platform, url)
    delivery = await webhooks.deliver(platform, run, url)
    return Retried(
        run_id=run.id,
        run_type=run.run_type,
        default_webhook_url=run.webhook_url,
        target_webhook_url=url,
        payload=delivery.payload.decode(),
        headers=delivery.headers,
        status_code=delivery.status_code,
        error=delivery.error,
    )


@router.get("/{run_id}/webhook_attempts")
async def list_webhook_attempts(run: OwnRun, platform: AppPlatform) -> list[DeliveryView]:
    """Oldest first. An attempt with no `error` was delivered."""
    query = owned(WebhookAttempt, run.org_id).where(WebhookAttempt.run_id == run.id)
    rows = await platform.db.all(query.order_by(col(WebhookAttempt.created_at)))
    return [DeliveryView.of(row) for row in rows]


async def check_receiver(platform: Platform, url: str) -> None:
    """Tell the caller now what would fail later. Each delivery applies the policy again."""
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise InvalidError(f"webhook_url is not a valid address: {error}") from None
    port = address.port or (443 if address.scheme == "https" else 80)
    policy = await load_policy(platform)
    try:
        # A name that can't be found now may be found when the run ends.
        with suppress(UnreachableError, TimeoutError):
            await asyncio.wait_for(policy.resolve(address.raw_host.decode(), port), _LOOKUP_S)
    except RefusedError as error:
        raise RefusedError(f"webhook_url: {error}") from None
