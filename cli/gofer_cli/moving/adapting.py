"""What an agent from elsewhere needs before it can be saved here. Each change is reported."""

from typing import Any

from gofer_cli.moving.credentials import Credentials
from gofer_cli.moving.haul import ORIGIN_KEY, Item, Json, blocks_in, objects
from gofer_common import data_schema, tags
from gofer_common.errors import InvalidError

# They name something that stayed on the other server.
_LEFT_BEHIND = {
    "browser_profile_id": "Its browser profile was not moved, so its runs start signed out.",
    "pin_saved_session_ip": "pin_saved_session_ip was left out: Gofer has no pool of addresses.",
}
_HEADERS = ("extra_http_headers", "cdp_connect_headers")
_VAULTS = {
    "bitwarden": "Bitwarden",
    "onepassword": "1Password",
    "azure": "Azure Key Vault",
    "aws": "AWS Secrets Manager",
}
_MAIL = "It sends mail, which needs a mail server: see `gofer config`."
_NEEDS = {
    "send_email": _MAIL,
    "human_interaction": _MAIL,
    "web_search": "Its web search needs a provider's key: see `gofer config`.",
    "code": "Its code runs in a sandbox, with no network and a part of Playwright's API. Try it.",
}


def adapt(item: Item, credentials: Credentials) -> None:
    document = item.document
    definition = document.get("workflow_definition")
    if not isinstance(definition, dict):
        return
    blocks = list(blocks_in(definition.get("blocks")))
    if any(key.startswith("gofer_") for block in blocks for key in block):
        from gofer_api.agents.shapes import restored  # slow, and only Gofer's replies need it

        restored(document)
    for key, text in _LEFT_BEHIND.items():
        if document.pop(key, None):
            item.note(text)
    _drop_hidden_headers(item)
    _tag(item)
    credentials.adapt(item, definition)
    for block in blocks:
        _adapt_block(item, block)
    for parameter in objects(definition.get("parameters")):
        _note_parameter(item, parameter)
    for part in (document, *blocks):
        route = part["model"].get("model_name") if isinstance(part.get("model"), dict) else None
        if route := route or part.get("llm_key"):
            item.note(f"It asks for the model {route}, which needs a route of that name.")
    if document.get("webhook_callback_url"):
        item.note("Its webhooks are now signed with your Gofer key. Give that to the receiver.")


def _drop_hidden_headers(item: Item) -> None:
    for field in _HEADERS:
        headers = item.document.get(field)
        for name, value in list(headers.items()) if isinstance(headers, dict) else ():
            text = str(value)
            if "***" in text or text.startswith(("skyvern_enc:", "gofer-secret:")):
                del item.document[field][name]
                item.note(f"Add the header {name} to {field} again: its value was hidden.")


def _tag(item: Item) -> None:
    written, kept = item.document.get("tags") or [], []
    for entry in written if isinstance(written, list) else [written]:
        try:
            kept += [str(tag) for tag in tags.from_file([entry]) if tag.key != ORIGIN_KEY]
        except InvalidError as error:
            item.note(f"A tag was left out. {error}")
    item.document["tags"] = [*kept, f"{ORIGIN_KEY}:{item.origin}"]


def _adapt_block(item: Item, block: Json) -> None:
    label = block.get("label")
    if block.pop("browser_session_id", None):
        item.note(f"{label} named a browser session, which was not moved.")
    if need := _NEEDS.get(str(block.get("block_type"))):
        item.note(need)
    for field in block.keys() & {"data_schema", "json_schema"}:
        if isinstance(schema := block[field], dict) and not _is_valid(schema):
            for name in _repair_types(schema):
                item.note(
                    f"In the schema of {label}, {name} is no JSON Schema type: it is now text."
                )


def _is_valid(schema: Json) -> bool:
    try:
        data_schema.normalize(schema)
    except InvalidError:
        return False
    return True


def _repair_types(schema: Any) -> list[str]:
    """Skyvern only shows a schema to the model, so its agents say `type: url`. Gofer checks it."""
    if not isinstance(schema, dict):
        return []
    unknown = []
    if isinstance(name := schema.get("type"), str) and "{" not in name:
        if known := data_schema.TYPE_WORDS.get(name.lower()):
            schema |= known
        elif schema.keys() & {"properties", "items"}:
            schema["type"] = "object" if "properties" in schema else "array"
        else:
            described = f"{schema.get('description') or ''} ({name})".strip()
            schema |= {"type": "string", "description": described}
            unknown.append(name)
    properties = schema.get("properties")
    inner = [schema.get("items"), *(properties.values() if isinstance(properties, dict) else ())]
    return unknown + [name for each in inner for name in _repair_types(each)]


def _note_parameter(item: Item, parameter: Json) -> None:
    vault = _VAULTS.get(str(parameter.get("parameter_type")).partition("_")[0])
    aws_key = str(parameter.get("aws_key"))
    if vault and not aws_key.startswith("SKYVERN_SMTP_"):
        item.note(f"It reads secrets from {vault}, which must be connected: see `gofer vault`.")
    is_file = parameter.get("workflow_parameter_type") == "file_url"
    if is_file and "s3://" in str(parameter.get("default_value")):
        parameter["default_value"] = None
        item.note(f"The input {parameter.get('key')} lost its default, a file that was not moved.")
