"""Pushing the email or text message that holds a one-time code or a sign-in link."""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.runs.request import Short
from gofer_api.wire import Body, in_utc_unless_said
from gofer_common.contracts import vault

router = APIRouter(prefix="/credentials", tags=["credentials"])


class PushRequest(Body, coerce_numbers_to_str=True):
    totp_identifier: str = Field(pattern=r"\S", max_length=320)
    content: str = Field(
        max_length=200_000, repr=False, description="The code, or the whole message."
    )
    task_id: Short | None = None
    workflow_id: Short | None = None
    workflow_run_id: Short | None = None
    source: Short | None = None
    expired_at: datetime | None = Field(None, description="Unset, in 10 minutes. UTC by default.")
    type: Literal["totp", "magic_link"] | None = Field(None, description="Look only for this.")


class PushView(BaseModel):
    totp_code_id: str
    organization_id: str
    totp_identifier: str
    content: str
    code: str
    otp_type: Literal["totp", "magic_link"]
    task_id: str | None
    workflow_id: str | None
    workflow_run_id: str | None
    source: str | None
    expired_at: datetime
    created_at: datetime
    modified_at: datetime


@router.post("/totp")
async def send_totp_code(body: PushRequest, caller: Caller, platform: AppPlatform) -> PushView:
    """For the run that is signing in as `totp_identifier`. Only the code or link is kept."""
    until = body.expired_at
    request = vault.PushCode(
        org_id=caller.org_id,
        identifier=body.totp_identifier,
        content=body.content,
        only=body.type,
        meant_for=list(filter(None, (body.task_id, body.workflow_id, body.workflow_run_id))),
        expires_at=until and in_utc_unless_said(until),
    )
    pushed = await platform.bus.call(vault.PUSH_CODE, request)
    return PushView(
        **body.model_dump(exclude={"expired_at", "type"}),
        totp_code_id=pushed.id,
        organization_id=caller.org_id,
        code=pushed.value,
        otp_type="magic_link" if pushed.is_link else "totp",
        expired_at=pushed.expires_at,
        created_at=pushed.created_at,
        modified_at=pushed.created_at,
    )
