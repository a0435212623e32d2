"""What a request to start a run may hold."""

from collections.abc import Mapping
from typing import Any, TypedDict

ProxyLocation = str | Mapping[str, str]


class Budget(TypedDict, total=False):
    """A run's caps. One that is left out is the agent's, or else the default."""

    max_cost_usd: float | None
    max_tokens: int | None
    max_model_calls: int | None


class BrowserOptions(TypedDict, total=False):
    """Which browser a run uses."""

    browser_session_id: str | None
    browser_profile_id: str | None
    browser_address: str | None
    cdp_connect_headers: Mapping[str, str] | None
    extra_http_headers: Mapping[str, str] | None
    proxy_location: ProxyLocation | None


class RunOptions(BrowserOptions, total=False):
    title: str | None
    webhook_url: str | None
    totp_identifier: str | None
    totp_url: str | None
    ask_person: Mapping[str, Any] | None
    budget: Budget | None
    max_minutes: int | None
    disable_cache: bool
    headed: bool
    idempotency_key: str | None  # the same key and request give the same run, from any process


class ActionOptions(TypedDict, total=False):
    """For one step on a page."""

    model: str | None
    budget: Budget | None
    max_minutes: int | None
    disable_cache: bool
    ai_fallback: bool  # false: a replay that can't go on fails, and no model takes over
