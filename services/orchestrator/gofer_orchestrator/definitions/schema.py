"""The JSON Schema of an agent file, for editors. `check` has the last word."""

from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from gofer_common.contracts.agent import Agent
from gofer_orchestrator.blocks import BLOCKS
from gofer_orchestrator.definitions.tree import MAX_BLOCKS


@cache
def json_schema() -> dict[str, Any]:
    models: list[type[BaseModel]] = [Agent, *BLOCKS.values()]
    parts = models_json_schema([(model, "validation") for model in models])[1]["$defs"]
    # `if` and `then`, so that an editor reports the faults of the block's own type alone.
    parts["Block"] = {
        "type": "object",
        "properties": {"block_type": {"enum": list(BLOCKS)}},
        "required": ["block_type"],
        "allOf": [
            {
                "if": {"properties": {"block_type": {"const": name}}, "required": ["block_type"]},
                "then": {"$ref": f"#/$defs/{block.__name__}"},
            }
            for name, block in BLOCKS.items()
        ],
    }
    blocks = parts["AgentDefinition"]["properties"]["blocks"]
    blocks |= {"items": {"$ref": "#/$defs/Block"}, "maxItems": MAX_BLOCKS}
    for part in parts.values():
        for name, field in part.get("properties", {}).items():
            field.pop("title", None)
            if name not in part.get("required", ()):
                _allow_null(field)
    agent = parts.pop("Agent") | {"description": "An agent file of Gofer."}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **agent, "$defs": parts}


def _allow_null(field: dict[str, Any]) -> None:
    """Null is unset."""
    if "$ref" in field:
        field["anyOf"] = [{"$ref": field.pop("$ref")}, {"type": "null"}]
    elif "type" in field:
        field["type"] = [field["type"], "null"]
        field.get("enum", []).append(None)
