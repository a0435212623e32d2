"""An organization's members. Admins manage them."""

from datetime import datetime
from typing import Annotated, Literal, cast

from fastapi import APIRouter, Depends
from pydantic import BaseModel, StringConstraints
from sqlalchemy.exc import IntegrityError
from sqlmodel import col

from gofer_api.auth import Admin
from gofer_api.context import AppPlatform
from gofer_api.people import passes
from gofer_api.wire import Body, LongPage
from gofer_common.db import owned
from gofer_common.errors import ConflictError
from gofer_common.ids import new_id
from gofer_common.tables import Member

Role = Literal["admin", "editor", "viewer"]
Email = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, to_lower=True, max_length=320, pattern=r"^\s*[^@\s]+@[^@\s]+\s*$"
    ),
]

router = APIRouter(prefix="/members", tags=["members"])


class NewMember(Body):
    email: Email
    role: Role = "editor"


class NewRole(Body):
    role: Role


class MemberView(BaseModel):
    member_id: str
    email: str | None
    role: Role
    is_owner: bool
    has_password: bool
    created_at: datetime


class Invitation(BaseModel):
    member: MemberView
    link: str  # signs them in once, within three days; they then choose a password


async def _other_member(member_id: str, caller: Admin, platform: AppPlatform) -> Member:
    member = await platform.db.get(Member, caller.org_id, member_id, "member")
    if member.is_owner:  # an admin could otherwise take over the whole stack
        raise ConflictError("The stack's owner can't be changed. `gofer studio` signs them in.")
    return member


OtherMember = Annotated[Member, Depends(_other_member)]


@router.get("")
async def list_members(caller: Admin, platform: AppPlatform, page: LongPage) -> list[MemberView]:
    query = owned(Member, caller.org_id).order_by(col(Member.id))
    return [view(member) for member in await platform.db.all(page.of(query))]


@router.post("")
async def invite_member(body: NewMember, caller: Admin, platform: AppPlatform) -> Invitation:
    member = Member(id=new_id("mem"), org_id=caller.org_id, email=body.email, role=body.role)
    try:
        await platform.db.add(member)
    except IntegrityError:
        raise taken(body.email) from None
    return Invitation(member=view(member), link=await passes.new_link(platform, member))


@router.post("/{member_id}/reset")
async def reset_member(member: OtherMember, platform: AppPlatform) -> Invitation:
    """Remove their password, sign them out, and make a new link."""
    member.password_hash = None
    await platform.db.update(member, password_hash=None)
    await passes.sign_out_everywhere(platform, member)
    return Invitation(member=view(member), link=await passes.new_link(platform, member))


@router.patch("/{member_id}")
async def change_role(member: OtherMember, body: NewRole, platform: AppPlatform) -> MemberView:
    member.role = body.role
    await platform.db.update(member, role=body.role)
    return view(member)


@router.delete("/{member_id}", status_code=204)
async def remove_member(member: OtherMember, platform: AppPlatform) -> None:
    await platform.db.delete(member)


def view(member: Member) -> MemberView:
    return MemberView(
        member_id=member.id,
        email=member.email,
        role=cast(Role, member.role),
        is_owner=member.is_owner,
        has_password=bool(member.password_hash),
        created_at=member.created_at,
    )


def taken(email: str) -> ConflictError:
    return ConflictError(f"{email} is a member already, of this organization or of another.")
