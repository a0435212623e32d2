"""Links that open one artifact without an API key, for a limited time."""

import hmac
import time
from urllib.parse import urlencode

from gofer_common.settings import Settings
from gofer_common.tables import Artifact

LIFETIME_S = 24 * 3600


def artifact_url(settings: Settings, artifact: Artifact, lifetime_s: int = LIFETIME_S) -> str:
    expires = int(time.time()) + lifetime_s
    signature = _signature(settings, artifact.org_id, artifact.id, expires)
    query = urlencode({"org": artifact.org_id, "expires": expires, "signature": signature})
    return f"{settings.public_url.rstrip('/')}/v1/artifacts/{artifact.id}/content?{query}"


def refusal(
    settings: Settings, org_id: str, artifact_id: str, expires: int, signature: str
) -> str | None:
    """Why the link doesn't open the artifact, or None if it does."""
    expected = _signature(settings, org_id, artifact_id, expires)
    if not hmac.compare_digest(signature.encode(), expected.encode()):
        return "This link is not valid."
    if expires < time.time():
        return "This link has expired. Read the run or its artifacts again for a new one."
    return None


def _signature(settings: Settings, org_id: str, artifact_id: str, expires: int) -> str:
    scope = f"artifact\0{org_id}\0{artifact_id}\0{expires}".encode()
    return hmac.digest(settings.link_secret.get_secret_value().encode(), scope, "sha256").hex()
