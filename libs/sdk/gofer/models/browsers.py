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


class StepResult(Model):
    text: str
    error: str | None
    committed: bool  # it sent something to the site


class SavedFile(Model):
    filename: str
    url: str


class Sight(Model):
    """A session's page. `text` has a line for each control, with the ref that actions name."""

    run_id: str
    observation_id: str
    url: str
    text: str
    folded: bool
    screenshot_id: str | None  # for `download`
    offers: list[str]  # the placeholders and files that actions may use
    results: list[StepResult]  # of `act`, up to the first that failed
    downloaded_files: list[SavedFile]
