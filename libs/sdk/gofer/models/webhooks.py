"""Webhooks."""

from datetime import datetime

from pydantic import Field

from gofer.models.base import Model
from gofer.models.runs import Run


class Webhook(Model):
    """A verified message. It may arrive twice, with the same `id`."""

    id: str
    type: str  # run.finished, run.retrying, run.paused, schedule.failed or code.wanted
    run: Run | None = None
    workflow_schedule_id: str | None = None  # of schedule.failed
    failure_reason: str | None = None


class WebhookSecret(Model):
    secret: str = Field(repr=False)
    previous_until: datetime | None  # until then, the secret before it signs too


class Delivery(Model):
    """One attempt. It was delivered if there is no `error`."""

    delivery_id: str
    message_id: str | None
    type: str | None
    run_id: str | None
    url: str
    status_code: int | None
    error: str | None
    duration_ms: int | None
    created_at: datetime


class Resent(Model):
    target_webhook_url: str
    status_code: int | None
    error: str | None
