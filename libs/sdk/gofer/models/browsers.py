"""Browser sessions and profiles."""

from datetime import datetime

from gofer.models.base import Model


class BrowserSession(Model):
    browser_session_id: str
    status: str
    runnable_id: str | None  # the run that is using it
    browser_address: str | None  # for CDP clients, with the header x-api-key
    app_url: str | None  # the live view
    browser_profile_id: str | None
    expires_at: datetime


class BrowserProfile(Model):
    browser_profile_id: str
    name: str
    description: str | None
    workflow_permanent_id: str | None  # the agent that keeps it for itself
    saved_at: datetime | None
