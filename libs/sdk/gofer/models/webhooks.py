"""Webhooks."""

from datetime import datetime

from gofer.models.base import Model


class Delivery(Model):
    """One attempt. It was delivered if there is no `error`."""

    url: str
    status_code: int | None
    error: str | None
    created_at: datetime


class Resent(Model):
    target_webhook_url: str
    status_code: int | None
    error: str | None
