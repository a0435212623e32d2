"""Writes the audit log: each request that changed something or was forbidden to."""

import logging
import re

from sqlalchemy.exc import SQLAlchemyError
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer_common.ids import new_id
from gofer_common.tables import AuditEntry, Member

log = logging.getLogger(__name__)

_FIRST_ID = re.compile(rb'"(?:\w+_)?id":"((?!o_)[a-z_2]+_\d+)"')
_HEAD_BYTES = 4000


def note_actor(connection: HTTPConnection, org_id: str | None, actor: str) -> None:
    connection.state.actor = org_id, actor


def note_member(connection: HTTPConnection, member: Member) -> None:
    note_actor(connection, member.org_id, f"{member.id} {member.email or ''}".strip())


class Auditing:
    """The entry is written before the caller hears the answer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope.get("method") in ("GET", "HEAD"):
            return await self._app(scope, receive, send)
        held: list[Message] = []

        async def record_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                return held.append(message)
            if held:
                await self._record(scope, held[0]["status"], message.get("body", b""))
                await send(held.pop())
            elif message["type"] == "websocket.accept":  # it can drive a browser
                await self._record(scope, 101, b"")
            return await send(message)

        return await self._app(scope, receive, record_and_send)

    async def _record(self, scope: Scope, status: int, body: bytes) -> None:
        noted = scope.get("state", {}).get("actor")
        if not noted or (status >= 400 and status != 403):
            return
        made = [match.decode() for match in _FIRST_ID.findall(body[:_HEAD_BYTES])[:1]]
        entry = AuditEntry(
            id=new_id("aud"),
            org_id=noted[0],
            actor=noted[1],
            action=scope["route"].name,
            target=" ".join(dict.fromkeys([*map(str, scope["path_params"].values()), *made]))[:500],
            status=status,
            address=(scope.get("client") or [""])[0],
        )
        try:
            await scope["app"].state.context.platform.db.add(entry)
        except (SQLAlchemyError, OSError):  # the change is made, so its caller must still hear
            log.error("Not in the audit log: %s", entry.model_dump_json())
