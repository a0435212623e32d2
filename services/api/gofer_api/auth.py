"""Who is calling: an organization by its API key, a member by their cookie, or the operator."""

import hmac
from typing import Annotated, Any

from fastapi import Depends, HTTPException
from fastapi.security import APIKeyHeader
from sqlmodel import col, select
from starlette.requests import HTTPConnection

from gofer_api import throttle
from gofer_api.auditing import note_actor, note_member
from gofer_api.context import AppPlatform
from gofer_api.people import passes
from gofer_api.people.passes import digest
from gofer_common import links
from gofer_common.contracts.quotas import Quotas
from gofer_common.db import owned
from gofer_common.platform import Platform
from gofer_common.tables import ApiKey, Member, Organization

_api_key = APIKeyHeader(name="x-api-key", scheme_name="ApiKey", auto_error=False)
_operator_key = APIKeyHeader(name="x-operator-key", scheme_name="OperatorKey", auto_error=False)

GivenKey = Annotated[str | None, Depends(_api_key)]


async def authenticate(connection: HTTPConnection, platform: AppPlatform, key: GivenKey) -> ApiKey:
    """A member acts with the organization's oldest key, which then signs their runs' webhooks."""
    if key:
        caller = await _admit(platform, ApiKey.key_hash == digest(key))
        note_actor(connection, caller.org_id, caller.id)
        return caller
    if (member := await passes.member_of(connection, platform)) is None:
        raise HTTPException(403, "Send an API key in the x-api-key header, or sign in.")
    connection.state.member = member
    caller = await _admit(platform, ApiKey.org_id == member.org_id)
    note_member(connection, member)
    if member.role == "viewer":
        links.ONLY_VIEWING.set(True)
        if connection.scope.get("method") != "GET":
            raise HTTPException(403, "A viewer can't change anything. Ask an admin for a role.")
    return caller


async def _admit(platform: Platform, which: Any) -> ApiKey:
    query = select(ApiKey, Organization.quotas).join(Organization).where(which)
    found = await platform.db.execute(query.order_by(col(ApiKey.created_at)).limit(1))
    if (row := found.mappings().first()) is None:
        raise HTTPException(403, "The API key in the x-api-key header is not valid.")
    throttle.count(row["org_id"], Quotas.model_validate(row["quotas"]).requests_per_minute)
    return ApiKey(**row)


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
    connection: HTTPConnection,
    platform: AppPlatform,
    key: Annotated[str | None, Depends(_operator_key)],
) -> None:
    expected = platform.settings.operator_key.get_secret_value()
    if not (key and hmac.compare_digest(digest(key), digest(expected))):
        raise HTTPException(403, "Send the operator's key in the x-operator-key header.")
    note_actor(connection, None, "operator")


Caller = Annotated[ApiKey, Depends(authenticate)]
Admin = Annotated[ApiKey, Depends(require_admin)]
