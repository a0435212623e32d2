"""Who is calling: an organization by its API key, a member by their cookie, or the operator."""

import hmac
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import APIKeyHeader
from sqlmodel import col, select
from starlette.requests import HTTPConnection

from gofer_api.context import AppPlatform
from gofer_api.people import passes
from gofer_api.people.passes import digest
from gofer_common import links
from gofer_common.db import owned
from gofer_common.platform import Platform
from gofer_common.tables import ApiKey, Member

_api_key = APIKeyHeader(name="x-api-key", scheme_name="ApiKey", auto_error=False)
_operator_key = APIKeyHeader(name="x-operator-key", scheme_name="OperatorKey", auto_error=False)

GivenKey = Annotated[str | None, Depends(_api_key)]


async def authenticate(connection: HTTPConnection, platform: AppPlatform, key: GivenKey) -> ApiKey:
    """A member acts with the organization's oldest key, which then signs their runs' webhooks."""
    if key:
        row = await platform.db.first(select(ApiKey).where(ApiKey.key_hash == digest(key)))
        if row is None:
            raise HTTPException(403, "The API key in the x-api-key header is not valid.")
        return row
    if (member := await passes.member_of(connection, platform)) is None:
        raise HTTPException(403, "Send an API key in the x-api-key header, or sign in.")
    connection.state.member = member
    if member.role == "viewer":
        links.ONLY_VIEWING.set(True)
        if connection.scope.get("method") != "GET":
            raise HTTPException(403, "A viewer can't change anything. Ask an admin for a role.")
    row = await oldest_key(platform, member.org_id)
    assert row  # the last one can't be revoked
    return row


async def oldest_key(platform: Platform, org_id: str, but: str = "") -> ApiKey | None:
    keys = owned(ApiKey, org_id).where(ApiKey.id != but)
    return await platform.db.first(keys.order_by(col(ApiKey.created_at)))


async def require_admin(
    connection: HTTPConnection, caller: Annotated[ApiKey, Depends(authenticate)]
) -> ApiKey:
    """An API key has the whole organization's rights."""
    member: Member | None = getattr(connection.state, "member", None)
    if member and member.role != "admin":
        raise HTTPException(403, "Only an admin can do this.")
    return caller


async def require_operator(
    platform: AppPlatform, key: Annotated[str | None, Depends(_operator_key)]
) -> None:
    expected = platform.settings.operator_key.get_secret_value()
    if not (key and hmac.compare_digest(digest(key), digest(expected))):
        raise HTTPException(403, "Send the operator's key in the x-operator-key header.")


Caller = Annotated[ApiKey, Depends(authenticate)]
Admin = Annotated[ApiKey, Depends(require_admin)]
