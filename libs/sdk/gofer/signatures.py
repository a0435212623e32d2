"""Verifying a webhook by its Standard Webhooks headers."""

import hmac
import json
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping

from gofer.errors import GoferError, SignatureError
from gofer.models.runs import Run
from gofer.models.webhooks import Webhook

_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")


def verify_webhook(
    body: bytes | str, headers: Mapping[str, str], secret: str, tolerance_s: float = 300
) -> Webhook:
    """`body` is the request's, unparsed. `secret` is from `webhooks.secret()`.

    Raises SignatureError unless Gofer signed it within `tolerance_s` of now.
    """
    given = {name.lower(): value for name, value in headers.items()}
    if missing := [name for name in _HEADERS if not given.get(name)]:
        raise SignatureError(f"The request lacks the header {missing[0]}.")
    message_id, sent_at, signatures = (given[name] for name in _HEADERS)
    body = body.encode() if isinstance(body, str) else body
    signed = f"{message_id}.{sent_at}.".encode(errors="replace") + body
    expected = b"v1," + b64encode(hmac.digest(_key(secret), signed, "sha256"))
    offered = signatures.encode(errors="replace").split()
    if not any(hmac.compare_digest(expected, each) for each in offered):
        raise SignatureError("The signature doesn't match. Check the secret, and use the raw body.")
    if abs(time.time() - int(sent_at)) > tolerance_s:
        raise SignatureError(f"The webhook was not signed within {tolerance_s:g} s of now.")
    message = json.loads(body)
    if message.get("type", "").startswith("run."):
        run = Run(**message)
        return Webhook(
            id=message_id, type=message["type"], run=run, failure_reason=run.failure_reason
        )
    return Webhook(id=message_id, **{"type": "code.wanted"} | message)


def _key(secret: str) -> bytes:
    try:
        if key := b64decode(secret.strip().removeprefix("whsec_"), validate=True):
            return key
    except ValueError:
        pass
    raise GoferError("That is not a webhook secret. `gofer webhooks secret` prints it.")
