"""Asks the model for the JSON Schema of what a goal extracts."""

import json
from typing import Any

from gofer_common import data_schema
from gofer_common.contracts import agent
from gofer_common.contracts.llm import Part
from gofer_common.errors import InvalidError
from gofer_common.platform import Platform
from gofer_orchestrator.model import FaultyReplyError, Model

_SYSTEM = """\
The user describes data that will be extracted from a page or a document. Write a JSON Schema \
for that data, with only the fields that the description calls for. Use snake_case names, and give \
each field a type and a short description. Several things of one kind are an array of objects. \
Ids, codes and phone numbers are strings, so that they keep their zeros. A value that may be \
absent also allows null. Use no $ref.
Reply with one JSON object: {"schema":{"type":...}}"""


async def suggest(platform: Platform, request: agent.SuggestSchema) -> agent.AgentSchema:
    text = f"The data: {request.goal}"
    if request.current is not None:
        text += f"\nChange this schema to fit: {json.dumps(request.current, ensure_ascii=False)}"
    parts = [Part(role="system", text=_SYSTEM, stable=True), Part(role="user", text=text)]
    model = Model(platform, request.org_id, None, request.route)
    return agent.AgentSchema(json_schema=await model.ask("schema", parts, _read))


def _read(raw: dict[str, Any]) -> dict[str, Any]:
    schema = raw.get("schema")
    try:
        # `normalize` would turn an example into a schema; only a schema comes back as it was.
        if isinstance(schema, dict) and data_schema.normalize(schema) == schema:
            return schema
    except InvalidError as error:
        raise FaultyReplyError(str(error).rstrip(".")) from None
    raise FaultyReplyError('"schema" must be a JSON Schema, with a "type"')
