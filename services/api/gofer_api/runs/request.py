"""What a request to run a task and one to run an agent both hold."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from gofer_api.wire import Body, web_address

Short = Annotated[str, StringConstraints(max_length=2000)]


class RunRequest(Body):
    unsupported = {
        "browser_address": (),
        "browser_profile_id": (),
        "browser_session_id": (),
        "cdp_connect_headers": (),
        "extra_http_headers": (),
        "max_screenshot_scrolls": (),
        "proxy_location": ("NONE", "RESIDENTIAL"),  # the latter is Skyvern's default
        "publish_workflow": (),
        "totp_identifier": (),
        "totp_url": (),
    }

    title: Short | None = None
    webhook_url: str | None = None
    run_with: Literal["agent", "code"] = Field("agent", description="Either replays a routine.")

    disable_cache: bool = Field(False, description="Don't replay a routine.")
    headed: bool = Field(False, description="Show the browser on the worker's screen.")

    @field_validator("webhook_url")
    @classmethod
    def _receiver(cls, url: str) -> str | None:
        return web_address(url, "webhook_url") if url.strip() else None
