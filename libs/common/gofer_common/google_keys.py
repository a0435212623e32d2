"""Recognizes a secret that signs in to Google."""

import json
from contextlib import suppress

ORIGIN = "https://oauth2.googleapis.com"  # the only place that such a secret goes to
OAUTH_FIELDS = ("client_id", "client_secret", "refresh_token")
_SERVICE_ACCOUNT_FIELDS = ("client_email", "private_key")


def parse(secret: str) -> dict[str, str] | None:
    """The fields that signing in needs. Any address in the secret is left out."""
    with suppress(ValueError, RecursionError):
        given = json.loads(secret.encode())
        for fields in (_SERVICE_ACCOUNT_FIELDS, OAUTH_FIELDS):
            if isinstance(given, dict) and all(isinstance(given.get(f), str) for f in fields):
                return {field: given[field] for field in fields}
    return None
