"""Who is calling: an organization by its API key, or the operator."""

import hashlib
import hmac
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import APIKeyHeader
from sqlmodel import select

from gofer_api.context import AppPlatform
from gofer_common.tables import ApiKey

_api_key = APIKeyHeader(name="x-api-key", scheme_name="ApiKey", auto_error=False)
_operator_key = APIKeyHeader(name="x-operator-key", scheme_name="OperatorKey", auto_error=False)

GivenKey = Annotated[str | None, Depends(_api_key)]


def digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


async def authenticate(platform: AppPlatform, key: GivenKey) -> ApiKey:
    if not key:
        raise HTTPException(403, "Send an API key in the x-api-key header.")
    row = await platform.db.first(select(ApiKey).where(ApiKey.key_hash == digest(key)))
    if row is None:
        raise HTTPException(403, "The API key in the x-api-key header is not valid.")
    return row


async def require_operator(
    platform: AppPlatform, key: Annotated[str | None, Depends(_operator_key)]
) -> None:
    expected = platform.settings.operator_key.get_secret_value()
    if not (key and hmac.compare_digest(digest(key), digest(expected))):
        raise HTTPException(403, "Send the operator's key in the x-operator-key header.")


Caller = Annotated[ApiKey, Depends(authenticate)]
