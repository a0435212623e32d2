"""Conversations with the Copilot, which edits a draft. Nothing is saved until a person saves it."""

import re
from datetime import datetime
from typing import Annotated, Any, cast

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field, JsonValue
from sqlmodel import col, update

from gofer_api.agents.saving import AgentFile, sealed_draft
from gofer_api.auth import Caller
from gofer_api.context import AppContext, AppPlatform, Context
from gofer_api.runs.request import Short
from gofer_api.wire import Body, Page
from gofer_common.contracts.copilot import Kind, TestWith, start_turn
from gofer_common.db import owned
from gofer_common.errors import ConflictError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import AgentRow, Conversation, Remark

# A word after such a label is taken for a secret if it has a digit or a symbol, or follows : or =.
_SECRET = re.compile(
    r"(\b(?:pass(?:word|wd|phrase)|secret|token|api[ _-]?key)\b)"
    r"(?:\s*[:=]\s*\S+|\s+(?:is\s+)?(?=\S*[\d!@#$%^&*_])\S{4,})",
    re.I,
)

router = APIRouter(prefix="/copilot/conversations", tags=["copilot"])


class About(Body):
    agent_id: Short | None = None


class Said(Body):
    text: str = Field(min_length=1, max_length=20_000, repr=False)
    draft: AgentFile | None = Field(None, description="As the editor has it. Unset, it is empty.")
    parameters: dict[str, JsonValue] = Field({}, description="The inputs for test runs.")
    browser_session_id: Short | None = Field(None, description="The browser for test runs.")


class RemarkView(BaseModel):
    remark_id: str
    kind: Kind
    text: str
    run_id: str | None = None  # of a test and its result
    diff: list[str] = []  # of an edit: lines of YAML, each after "+", "-" or a space
    before: dict[str, Any] | None = None  # of an edit: the draft, to undo it with
    after: dict[str, Any] | None = None
    created_at: datetime


class ConversationView(BaseModel):
    conversation_id: str
    agent_id: str | None
    status: str = Field(description="idle, working or needs_approval")
    created_at: datetime
    remarks: list[RemarkView] = []


async def _own(conversation_id: str, caller: Caller, platform: AppPlatform) -> Conversation:
    return await platform.db.get(Conversation, caller.org_id, conversation_id, "conversation")


Own = Annotated[Conversation, Depends(_own)]


@router.post("")
async def start_conversation(
    body: About, caller: Caller, platform: AppPlatform
) -> ConversationView:
    if body.agent_id:
        await platform.db.get(AgentRow, caller.org_id, body.agent_id, "agent")
    row = Conversation(id=new_id("chat"), org_id=caller.org_id, agent_id=body.agent_id)
    await platform.db.add(row)
    return _view(row)


@router.get("")
async def list_conversations(
    caller: Caller, platform: AppPlatform, page: Page, agent_id: str = ""
) -> list[ConversationView]:
    """Newest first, without their remarks."""
    query = owned(Conversation, caller.org_id).order_by(col(Conversation.id).desc())
    query = query.where(Conversation.agent_id == agent_id) if agent_id else query
    return [_view(row) for row in await platform.db.all(page.of(query))]


@router.get("/{conversation_id}")
async def get_conversation(row: Own, platform: AppPlatform, after: str = "") -> ConversationView:
    """With `after`, only the remarks since that one."""
    remarks = owned(Remark, row.org_id).where(
        Remark.conversation_id == row.id, Remark.kind != "note", Remark.id > after
    )
    view = _view(row)
    view.remarks = [
        RemarkView(
            remark_id=each.id,
            kind=cast(Kind, each.kind),
            text=each.text,
            created_at=each.created_at,
            **each.details,
        )
        for each in await platform.db.all(remarks.order_by(col(Remark.id)))
    ]
    return view


@router.patch("/{conversation_id}")
async def attach_conversation(row: Own, body: About, platform: AppPlatform) -> ConversationView:
    """To the agent that its draft was saved as."""
    row.agent_id = (
        body.agent_id and (await platform.db.get(AgentRow, row.org_id, body.agent_id, "agent")).id
    )
    await platform.db.update(row, agent_id=row.agent_id)
    return _view(row)


@router.post("/{conversation_id}/messages")
async def say(row: Own, body: Said, caller: Caller, context: AppContext) -> ConversationView:
    """It interrupts what the Copilot is doing, and declines a test that waits for approval."""
    checked = body.draft and await sealed_draft(context.platform, row.org_id, body.draft)
    row.draft = checked.agent.model_dump(mode="json") if checked and checked.agent else None
    row.test_with = TestWith(
        api_key_id=caller.id, parameters=body.parameters, browser_session_id=body.browser_session_id
    ).model_dump()
    text = _SECRET.sub(r"\1 (removed: store it as a credential)", body.text)
    return await _next_turn(context, row, "user", text)


@router.post("/{conversation_id}/approve")
async def approve_test(row: Own, context: AppContext) -> ConversationView:
    """Let the test that it has asked about run, once."""
    if row.status != "needs_approval":
        raise ConflictError("The Copilot is not waiting for an approval.")
    return await _next_turn(context, row, "approved", "Go ahead.")


@router.post("/{conversation_id}/stop")
async def stop_copilot(row: Own, platform: AppPlatform) -> ConversationView:
    """A test that is under way is canceled."""
    await _advance(platform, row, "idle", "note", "The user stopped you.")
    return _view(row)


async def _next_turn(
    context: Context, row: Conversation, kind: Kind, text: str
) -> ConversationView:
    await _advance(context.platform, row, "working", kind, text)
    await start_turn(context.temporal, row)
    return await get_conversation(row, context.platform)


async def _advance(
    platform: Platform, row: Conversation, status: str, kind: Kind, text: str
) -> None:
    unchanged = update(Conversation).where(
        col(Conversation.id) == row.id, col(Conversation.turn) == row.turn
    )
    row.status, row.turn = status, row.turn + 1
    async with platform.db.transaction() as session:
        changes = row.model_dump(include={"status", "turn", "draft", "test_with"})
        if not (await session.exec(unchanged.values(changes))).rowcount:
            raise ConflictError("Someone else has just written to this conversation.")
        session.add(
            Remark(
                id=new_id("rmk"),
                org_id=row.org_id,
                conversation_id=row.id,
                turn=row.turn,
                kind=kind,
                text=text,
            )
        )


def _view(row: Conversation) -> ConversationView:
    return ConversationView(
        conversation_id=row.id, agent_id=row.agent_id, status=row.status, created_at=row.created_at
    )
