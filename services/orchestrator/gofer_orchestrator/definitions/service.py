"""Answers the api's questions about agent files, and seals the secrets in those that it saves."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from sqlmodel import col

from gofer_common import browser_setup, sealed
from gofer_common.bus import Request
from gofer_common.contracts import agent
from gofer_common.db import owned
from gofer_common.errors import InvalidError
from gofer_common.platform import Platform
from gofer_common.tables import Credential
from gofer_orchestrator.blocks.base import Hide
from gofer_orchestrator.blocks.loop import parse_block
from gofer_orchestrator.definitions.check import Examined, examine
from gofer_orchestrator.definitions.schema import json_schema
from gofer_orchestrator.definitions.suggestion import suggest

MAX_SECRETS = 200


async def check(platform: Platform, request: agent.CheckAgent) -> agent.CheckedAgent:
    source = request.document if request.text is None else request.text
    examined = await asyncio.to_thread(examine, source)
    await _confirm_browser(platform, request.org_id, examined)
    await _confirm_credentials(platform, request.org_id, examined)
    if request.seal and not examined.report.faults:
        await _seal(platform, request.org_id, examined)
    return examined.result()


async def _confirm_browser(platform: Platform, org_id: str, examined: Examined) -> None:
    if examined.agent:
        named = browser_setup.placeholders(examined.agent)
        examined.credentials += [((), each) for each in named]
        examined.credential_ids += named
        try:
            await browser_setup.check(platform, org_id, examined.agent)
        except InvalidError as error:
            examined.report.fault((), str(error))


async def _confirm_credentials(platform: Platform, org_id: str, examined: Examined) -> None:
    named = {credential_id for _, credential_id in examined.credentials}
    query = owned(Credential, org_id).where(col(Credential.id).in_(named))
    found = {row.id for row in await platform.db.all(query)} if named else set()
    for path, credential_id in examined.credentials:
        if credential_id not in found and credential_id.startswith("cred_"):
            examined.report.fault(
                path,
                f"This organization has no credential or secret {credential_id}.",
                "Name one from `gofer credentials list`, or write the secret in its place.",
            )


async def _seal(platform: Platform, org_id: str, examined: Examined) -> None:
    assert examined.agent
    definition = examined.agent.workflow_definition
    names: dict[tuple[str, str], str] = {}

    def note(name: str, secret: str, origin: str) -> str:
        names.setdefault((secret, origin), name)
        return secret

    await asyncio.to_thread(_hidden, definition.blocks, note)
    if len(names) > MAX_SECRETS:
        return examined.report.fault((), f"An agent holds at most {MAX_SECRETS} written secrets.")
    ids = {
        (secret, origin): await sealed.seal(
            platform, org_id, name[:200], secret, [origin] if origin else []
        )
        for (secret, origin), name in names.items()
    }
    examined.credential_ids += await browser_setup.seal(platform, org_id, examined.agent)
    if ids:
        examined.credential_ids += ids.values()
        definition.blocks = await asyncio.to_thread(
            _hidden, definition.blocks, lambda _, *key: sealed.placeholder(ids[key])
        )
    return None


def _hidden(blocks: list[dict[str, Any]], hide: Hide) -> list[dict[str, Any]]:
    return [
        raw | {"loop_blocks": _hidden(raw["loop_blocks"], hide)}
        if "loop_blocks" in raw
        else raw | parse_block(raw).without_secrets(hide)
        for raw in blocks
    ]


async def _schema(request: Request) -> agent.AgentSchema:
    return agent.AgentSchema(json_schema=await asyncio.to_thread(json_schema))


@asynccontextmanager
async def serve(platform: Platform) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        stack.push_async_callback(await platform.bus.serve(agent.CHECK, partial(check, platform)))
        stack.push_async_callback(await platform.bus.serve(agent.SCHEMA, _schema))
        suggesting = partial(suggest, platform)
        stack.push_async_callback(await platform.bus.serve(agent.SUGGEST_SCHEMA, suggesting))
        yield
