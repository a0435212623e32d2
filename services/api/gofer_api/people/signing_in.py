"""Signing in to the Studio, by a single-use link or by email and password."""

import asyncio
from contextlib import suppress
from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from cachetools import TTLCache
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from gofer_api.auditing import note_member
from gofer_api.context import AppPlatform
from gofer_api.people import passes
from gofer_api.people.members import Email, MemberView, taken, view
from gofer_api.wire import Body
from gofer_common.platform import Platform
from gofer_common.tables import Member, Organization

_MAX_TRIES = 10
_TRIES_KEPT_S = 15 * 60
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_tries: TTLCache[str, int] = TTLCache(100_000, _TRIES_KEPT_S)


def _from_own_page(request: Request, platform: AppPlatform) -> None:
    passes.require_own_page(request, platform.settings)


router = APIRouter(prefix="/auth", tags=["sign-in"], dependencies=[Depends(_from_own_page)])


class Password(Body):
    email: Email
    password: str = Field(max_length=1000, repr=False)


class NewPassword(Body):
    email: Email
    password: str = Field(min_length=10, max_length=1000, repr=False)
    current_password: str = Field("", max_length=1000, repr=False, description="If there is one.")


class Link(Body):
    token: str = Field(max_length=200, repr=False)


class Me(BaseModel):
    member: MemberView
    organization: str


async def _signed_in(request: Request, platform: AppPlatform) -> Member:
    if member := await passes.member_of(request, platform):
        note_member(request, member)
        return member
    raise HTTPException(401, "Sign in.")


SignedIn = Annotated[Member, Depends(_signed_in)]


@router.get("/me")
async def who_am_i(member: SignedIn, platform: AppPlatform) -> Me:
    name = await platform.db.first(
        select(Organization.name).where(Organization.id == member.org_id)
    )
    return Me(member=view(member), organization=name or "")


@router.post("/sign-in")
async def sign_in(
    body: Password, request: Request, response: Response, platform: AppPlatform
) -> Me:
    member = await platform.db.first(select(Member).where(Member.email == body.email))
    if member:
        note_member(request, member)
    if not (await _matches(body.email, member, body.password) and member):
        raise HTTPException(403, "The email or the password is wrong.")
    return await _admit(platform, member, response)


@router.post("/link")
async def sign_in_by_link(
    body: Link, request: Request, response: Response, platform: AppPlatform
) -> Me:
    if (member := await passes.redeem(platform, body.token)) is None:
        raise HTTPException(
            403,
            "This link is used or expired. Ask an admin for a new one, or run `gofer studio`.",
        )
    note_member(request, member)
    return await _admit(platform, member, response)


@router.post("/sign-out", status_code=204)
async def sign_out(request: Request, response: Response, platform: AppPlatform) -> None:
    await passes.sign_out(platform, request, response)


@router.post("/password")
async def set_password(
    body: NewPassword, member: SignedIn, response: Response, platform: AppPlatform
) -> Me:
    """It signs the member out everywhere else."""
    if member.password_hash and not await _matches(member.id, member, body.current_password):
        raise HTTPException(403, "The current password is wrong.")
    member.email = body.email
    member.password_hash = await asyncio.to_thread(_HASHER.hash, body.password)
    try:
        await platform.db.update(member, email=member.email, password_hash=member.password_hash)
    except IntegrityError:
        raise taken(body.email) from None
    await passes.sign_out_everywhere(platform, member)
    return await _admit(platform, member, response)


async def _admit(platform: Platform, member: Member, response: Response) -> Me:
    await passes.sign_in(platform, member, response)
    return await who_am_i(member, platform)


async def _matches(account: str, member: Member | None, password: str) -> bool:
    if _tries.get(account, 0) >= _MAX_TRIES:
        wait = {"retry-after": str(_TRIES_KEPT_S)}
        raise HTTPException(429, "Too many wrong passwords. Try again in 15 minutes.", wait)
    _tries[account] = _tries.get(account, 0) + 1
    if not (member and member.password_hash):
        await asyncio.to_thread(_HASHER.hash, password)  # so that an unknown email takes as long
        return False
    with suppress(VerificationError, InvalidHashError):
        await asyncio.to_thread(_HASHER.verify, member.password_hash, password)
        _tries.pop(account, None)
        return True
    return False
