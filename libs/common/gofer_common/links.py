"""Links that open one artifact, pause or live view, without an API key and for a limited time."""

import hmac
import math
import time
from contextvars import ContextVar
from datetime import datetime
from typing import Literal
from urllib.parse import urlencode

from gofer_common.settings import Settings
from gofer_common.tables import Artifact, BrowserSession, Owned, Pause

# Set for a viewer's request: such a link would let them answer a question, or use a browser.
ONLY_VIEWING = ContextVar("only_viewing", default=False)

LIFETIME_S = 24 * 3600

Scope = Literal["artifact", "pause", "live"]


def artifact_url(settings: Settings, artifact: Artifact, lifetime_s: int = LIFETIME_S) -> str:
    query = _query(settings, "artifact", artifact, int(time.time()) + lifetime_s)
    return public_url(settings, f"/v1/artifacts/{artifact.id}/content?{query}")


def pause_url(settings: Settings, pause: Pause) -> str:
    """It lasts as long as the question is open."""
    query = _query(settings, "pause", pause, math.ceil(pause.expires_at.timestamp()))
    return public_url(settings, f"/pauses/{pause.id}?{query}")


def live_url(settings: Settings, session: BrowserSession, expires: datetime) -> str:
    """A page on which a person sees this browser, and can take it over."""
    query = _query(settings, "live", session, math.ceil(expires.timestamp()))
    return public_url(settings, f"/live/{session.id}?{query}")


def public_url(settings: Settings, path: str) -> str:
    return settings.public_url.rstrip("/") + path


def refusal(
    settings: Settings, org_id: str, artifact_id: str, expires: int, signature: str
) -> str | None:
    """Why the link doesn't open the artifact, or None if it does."""
    if not is_genuine(settings, "artifact", org_id, artifact_id, str(expires), signature):
        return "This link is not valid."
    if expires < time.time():
        return "This link has expired. Read the run or its artifacts again for a new one."
    return None


def is_genuine(
    settings: Settings, scope: Scope, org_id: str, row_id: str, expires: str, signature: str
) -> bool:
    """Whether Gofer made this link. It may have expired."""
    expected = _signature(settings, scope, org_id, row_id, expires)
    return hmac.compare_digest(signature.encode(), expected.encode())


def _query(settings: Settings, scope: Scope, row: Owned, expires: int) -> str:
    if scope != "artifact" and ONLY_VIEWING.get():
        return ""
    signature = _signature(settings, scope, row.org_id, row.id, str(expires))
    return urlencode({"org": row.org_id, "expires": expires, "signature": signature})


def _signature(settings: Settings, scope: Scope, org_id: str, row_id: str, expires: str) -> str:
    signed = f"{scope}\0{org_id}\0{row_id}\0{expires}".encode()
    return settings.keyed_digest(signed).hex()
