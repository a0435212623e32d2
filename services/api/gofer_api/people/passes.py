"""Sign-in links and cookies."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal
from urllib.parse import urlsplit

from fastapi import HTTPException, Response
from sqlmodel import col, delete, select
from starlette.requests import HTTPConnection

from gofer_common import links
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.settings import Settings
from gofer_common.tables import Member, Pass, now

CSRF_HEADER = "x-gofer-csrf"
_LIFETIMES = {"link": timedelta(days=3), "cookie": timedelta(days=14)}


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


async def new_link(platform: Platform, member: Member) -> str:
    """It voids the member's earlier link. After a `#`, the token reaches no log."""
    earlier = delete(Pass).where(col(Pass.member_id) == member.id, col(Pass.kind) == "link")
    await platform.db.execute(earlier)
    token = await _issue(platform, member, "link")
    return links.public_url(platform.settings, f"/sign-in#{token}")


async def owner_link(platform: Platform, org_id: str) -> str:
    query = select(Member).where(Member.org_id == org_id, Member.is_owner)
    if (owner := await platform.db.first(query)) is None:
        owner = Member(id=new_id("mem"), org_id=org_id, role="admin", is_owner=True)
        await platform.db.add(owner)
    return await new_link(platform, owner)


async def redeem(platform: Platform, token: str) -> Member | None:
    live = col(Pass.id) == digest(token), col(Pass.kind) == "link", col(Pass.expires_at) > now()
    used = await platform.db.execute(delete(Pass).where(*live).returning(col(Pass.member_id)))
    return await platform.db.first(select(Member).where(Member.id == used.scalar()))


async def sign_in(platform: Platform, member: Member, response: Response) -> None:
    await platform.db.execute(delete(Pass).where(col(Pass.expires_at) < now()))
    response.set_cookie(
        _cookie_name(platform.settings),
        await _issue(platform, member, "cookie"),
        max_age=int(_LIFETIMES["cookie"].total_seconds()),
        httponly=True,
        secure=platform.settings.public_url.startswith("https:"),
        samesite="strict",
    )


async def sign_out(platform: Platform, connection: HTTPConnection, response: Response) -> None:
    name = _cookie_name(platform.settings)
    await platform.db.execute(
        delete(Pass).where(col(Pass.id) == digest(connection.cookies.get(name, "")))
    )
    response.delete_cookie(name)


async def sign_out_everywhere(platform: Platform, member: Member) -> None:
    await platform.db.execute(delete(Pass).where(col(Pass.member_id) == member.id))


async def member_of(connection: HTTPConnection, platform: Platform) -> Member | None:
    if not (token := connection.cookies.get(_cookie_name(platform.settings))):
        return None
    require_own_page(connection, platform.settings)
    query = select(Member).join(Pass, col(Pass.member_id) == Member.id)
    live = Pass.id == digest(token), Pass.kind == "cookie", Pass.expires_at > now()
    return await platform.db.first(query.where(*live))


def require_own_page(connection: HTTPConnection, settings: Settings) -> None:
    """SameSite is not enough: to a browser, every port of this host is the same site."""
    if connection.scope["type"] == "websocket":
        ours = connection.headers.get("host"), urlsplit(settings.public_url).netloc
        is_own = urlsplit(connection.headers.get("origin", "")).netloc in ours
    else:  # another origin's page can't send a header of its own choice
        is_own = connection.scope["method"] == "GET" or CSRF_HEADER in connection.headers
    if not is_own:
        raise HTTPException(
            403, f"With a cookie, send the header {CSRF_HEADER} from Gofer's own page."
        )


async def _issue(platform: Platform, member: Member, kind: Literal["link", "cookie"]) -> str:
    token, until = secrets.token_urlsafe(32), now() + _LIFETIMES[kind]
    await platform.db.add(
        Pass(
            id=digest(token), org_id=member.org_id, member_id=member.id, kind=kind, expires_at=until
        )
    )
    return token


def _cookie_name(settings: Settings) -> str:
    """Stacks on one host share its cookies."""
    return f"gofer_{digest(settings.public_url)[:8]}"
