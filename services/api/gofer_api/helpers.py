"""What an editor asks for as an agent is written: a schema for a goal, a block for a command."""

import asyncio
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field, JsonValue

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.curl import block
from gofer_common import data_schema
from gofer_common.contracts import agent, llm

router = APIRouter(tags=["helpers"])


class SchemaRequest(BaseModel):
    goal: str = Field(pattern=r"\S", max_length=20_000)
    current_schema: JsonValue = None  # to change, instead of starting anew
    model: agent.ModelChoice | None = None


class GeneratedSchema(BaseModel):
    data_schema: dict[str, Any]


class CurlRequest(BaseModel):
    command: str = Field(max_length=500_000, repr=False)


class ImportedCurl(BaseModel):
    block: dict[str, Any]  # it needs only a label
    warnings: list[str]


@router.get("/version")
async def get_version(_: Caller) -> dict[str, str]:
    return {"version": version("gofer"), "product": "gofer"}


@router.post("/schemas/generate")
async def generate_schema(
    body: SchemaRequest, caller: Caller, platform: AppPlatform
) -> GeneratedSchema:
    """Ask the model for the JSON Schema of the data that a goal describes."""
    current = await asyncio.to_thread(data_schema.normalize, body.current_schema)
    route = body.model.model_name if body.model else None
    model = await platform.bus.call(llm.ROUTE, llm.RouteQuery(org_id=caller.org_id, route=route))
    request = agent.SuggestSchema(
        org_id=caller.org_id, goal=body.goal, current=current, route=route
    )
    suggested = await platform.bus.call(agent.SUGGEST_SCHEMA, request, timeout_s=model.deadline_s)
    return GeneratedSchema(data_schema=suggested.json_schema)


@router.post("/curl/import")
async def import_curl(body: CurlRequest, caller: Caller) -> ImportedCurl:
    """Read a cURL command into an HTTP Request block. Nothing is run, sent or stored."""
    fields, warnings = await asyncio.to_thread(block.from_command, body.command)
    return ImportedCurl(block=fields, warnings=warnings)
