"""The organization's webhooks: their secret, the log of attempts, and sending one again."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy.orm import aliased
from sqlmodel import col, exists

from gofer_api.auth import Admin, Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Body, Page
from gofer_common import webhooks
from gofer_common.bus import Request
from gofer_common.contracts import vault
from gofer_common.contracts.vault import WebhookSecret
from gofer_common.db import owned
from gofer_common.errors import ConflictError
from gofer_common.tables import Firing, Run, WebhookAttempt

router = APIRouter(prefix="/webhooks", tags=["webhooks"])


class Rotation(Body):
    overlap_hours: int = Field(24, ge=0, le=168, description="The old secret signs too, so long.")


class DeliveryView(BaseModel):
    """One attempt. It was delivered if there is no `error`."""

    delivery_id: str
    message_id: str | None = Field(description="Its webhook-id, which retries share.")
    type: str | None
    run_id: str | None
    url: str
    status_code: int | None
    error: str | None
    duration_ms: int | None
    created_at: datetime

    @staticmethod
    def of(row: WebhookAttempt) -> "DeliveryView":
        return DeliveryView(delivery_id=row.id, **row.model_dump())


@router.get("/secret")
async def get_webhook_secret(caller: Admin, platform: AppPlatform) -> WebhookSecret:
    """What verifies the header webhook-signature."""
    return await platform.bus.call(vault.WEBHOOK_SECRET, Request(org_id=caller.org_id))


@router.post("/secret/rotate")
async def rotate_webhook_secret(
    caller: Admin, platform: AppPlatform, body: Rotation | None = None
) -> WebhookSecret:
    hours = (body or Rotation()).overlap_hours
    request = vault.RotateWebhookSecret(org_id=caller.org_id, overlap_hours=hours)
    return await platform.bus.call(vault.ROTATE_WEBHOOK_SECRET, request)


@router.get("/deliveries")
async def list_deliveries(
    caller: Caller, platform: AppPlatform, page: Page, run_id: str = "", failed: bool = False
) -> list[DeliveryView]:
    """Newest first. With `failed`, the last attempt of each message that has never arrived."""
    query = owned(WebhookAttempt, caller.org_id).order_by(col(WebhookAttempt.id).desc())
    if run_id:
        query = query.where(WebhookAttempt.run_id == run_id)
    if failed:
        other = aliased(WebhookAttempt)
        outdated = exists().where(
            col(other.message_id) == WebhookAttempt.message_id,
            col(other.url) == WebhookAttempt.url,
            col(other.error).is_(None) | (col(other.id) > WebhookAttempt.id),
        )
        query = query.where(col(WebhookAttempt.error).is_not(None), ~outdated)
    return [DeliveryView.of(row) for row in await platform.db.all(page.of(query))]


@router.post("/deliveries/{delivery_id}/redeliver")
async def redeliver(delivery_id: str, caller: Caller, platform: AppPlatform) -> DeliveryView:
    """One more attempt, now, to the same address. A run is sent as it is now, with fresh links."""
    db, org_id = platform.db, caller.org_id
    earlier = await db.get(WebhookAttempt, org_id, delivery_id, "delivery")
    if earlier.firing_id:
        firing = await db.get(Firing, org_id, earlier.firing_id, "firing")
        delivery = await webhooks.announce_failure(platform, firing, earlier.url)
    else:
        run = await db.get(Run, org_id, earlier.run_id or "", "run")
        if not (run.finished_at or run.retry_pending or run.status == "paused"):
            raise ConflictError(f"Run {run.id} has gone on since, so that message is out of date.")
        delivery = await webhooks.deliver(platform, run, earlier.url)
    return DeliveryView.of(delivery.attempt)
