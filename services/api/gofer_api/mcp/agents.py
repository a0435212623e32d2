"""Tools with which an assistant builds agents."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import yaml
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from gofer import Fault, InvalidError
from gofer_api.mcp.calls import Call, compact, filled, gofer_of

_GUIDE = """\
An agent is YAML. Blocks run in order and share one browser. Text is a Jinja template over the \
inputs and each earlier block's `<label>_output`.

title: Check an order
workflow_definition:
  parameters:
    - {key: order, parameter_type: workflow, workflow_parameter_type: string}
    - {key: account, parameter_type: credential, credential_id: cred_123}
  blocks:
    - {label: sign_in, block_type: login, url: "https://shop.example", parameter_keys: [account]}
    - {label: open, block_type: navigation, navigation_goal: "Open order {{ order }}."}
    - label: look_up
      block_type: extraction
      data_extraction_goal: Its status.
      data_schema: {status: string}
    - label: report
      block_type: http_request
      method: POST
      url: https://hooks.example/orders
      body: {status: "{{ look_up_output.status }}"}

An input may have a default_value. Its type may also be integer, float, boolean, json or file_url.
The block types, whose fields read_agent gives for `block_types`:"""


async def read_agent(
    call: Call,
    agent_id: str | None = None,
    block_types: Annotated[list[str], Field(description="Show the fields of these.")] = [],
) -> str:
    """A saved agent's YAML. With no agent_id: how to write one, with an example and the block
    types. Read that before save_agent."""
    agents, parts = gofer_of(call).agents, []
    if agent_id:
        document = await agents.definition(agent_id)
        parts.append(yaml.safe_dump(document, sort_keys=False, allow_unicode=True))
        if not block_types:
            return parts[0]
    models = (await agents.schema())["$defs"]
    blocks = _blocks(models)
    if unknown := set(block_types) - blocks.keys():
        raise ToolError(f"There is no block type {min(unknown)}. There are: {', '.join(blocks)}.")
    if block_types:
        return "\n\n".join([*parts, *_reference(models, blocks, block_types)])
    return "\n".join([_GUIDE, *(f"{name} - {_about(block)}" for name, block in blocks.items())])


async def save_agent(
    call: Call,
    yaml_text: str,
    agent_id: Annotated[str | None, Field(description="Save a new version of this one.")] = None,
) -> str:
    """Check an agent and save it. If it has faults, nothing is saved, and each is listed."""
    agents = gofer_of(call).agents
    try:
        saved = await (agents.update(agent_id, yaml_text) if agent_id else agents.create(yaml_text))
    except InvalidError as error:
        faults = "\n".join(map(_line, error.faults)) or str(error)
        raise ToolError(f"Nothing was saved.\n{faults}") from None
    about = filled(inputs=saved.input_types, warnings=list(map(_line, saved.warnings)))
    return compact({"agent_id": saved.agent_id, "version": saved.version} | about)


def _line(fault: Fault) -> str:
    words = [fault.line and f"Line {fault.line}:", fault.place, fault.message, fault.suggestion]
    return " ".join(map(str, filter(None, words)))


def _blocks(models: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        name: each
        for each in models.values()
        if (name := each.get("properties", {}).get("block_type", {}).get("const"))
    }


def _about(block: dict[str, Any]) -> str:
    """Without links to the manual, which no tool opens."""
    return re.sub(r"\[([^]]+)]\([^)]+\)", r"\1", " ".join(block.get("description", "").split()))


def _reference(models: dict[str, Any], blocks: dict[str, Any], names: list[str]) -> list[str]:
    """What all blocks share is said once, and so is each shape that a field names."""
    shared = set.intersection(*(set(block["properties"]) for block in blocks.values()))
    own = [
        _fields(f"{name} - {_about(blocks[name])}", blocks[name], lambda key: key not in shared)
        for name in names
    ]
    sections = [
        *own,
        _fields("Every block:", blocks[names[0]], (shared - {"block_type"}).__contains__),
    ]
    told = {"Block", "JsonValue"}
    for section in sections:  # it grows
        for name in sorted(set(re.findall(r"<(\w+)>", section)) & models.keys() - told):
            told.add(name)
            sections.append(_fields(f"<{name}>:", models[name], bool))
    return sections


def _fields(heading: str, model: dict[str, Any], is_shown: Callable[[str], bool]) -> str:
    lines = [heading]
    for key in filter(is_shown, model.get("properties", ())):
        field = model["properties"][key]
        need = ", required" if key in model.get("required", ()) else ""
        lines.append(f"  {key} ({_type(field)}{need}): {_about(field)}")
    return "\n".join(lines)


def _type(field: dict[str, Any]) -> str:
    if "$ref" in field:
        return f"<{field['$ref'].rpartition('/')[2]}>"
    if field.get("type") == "null":
        return "null"
    if field.get("items"):
        return f"list of {_type(field['items'])}"
    declared = field.get("enum") or field.get("type") or list(map(_type, field.get("anyOf", ())))
    kinds = declared if isinstance(declared, list) else [declared]
    return "|".join(str(kind) for kind in kinds if kind not in (None, "null")) or "JSON"
