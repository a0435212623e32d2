"""A stored agent in its two wire shapes: the one that is written, and the one that is read."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from gofer_api.tag_store import tags_of
from gofer_common.agent_files import Fault
from gofer_common.contracts.agent import Agent
from gofer_common.tables import AgentRow, AgentVersion

Json = dict[str, Any]

# Where Gofer takes more than Skyvern's SDK can read, the value moves to `gofer_<field>`.
_READABLE_AS: dict[tuple[str, str], tuple[type, ...]] = {
    ("http_request", "body"): (dict,),
    ("workflow_trigger", "payload"): (dict,),
    ("text_prompt", "json_schema"): (dict,),
    ("file_url_parser", "json_schema"): (dict,),
    ("pdf_parser", "json_schema"): (dict,),
    ("pdf_fill", "payload"): (dict, list, str),
    ("for_loop", "data_schema"): (dict, str),
    ("google_sheets_write", "values"): (str,),
    ("http_request", "timeout"): (int,),
    ("file_download", "download_timeout"): (int, float),
}
_SMTP_PARAMETERS = ("smtp_host", "smtp_port", "smtp_username", "smtp_password")
_TEXT_VALUED = ("headers", "files")


class AgentView(BaseModel, extra="allow"):
    """Also has the agent's other top-level fields, such as `description`."""

    workflow_id: str  # this version
    workflow_permanent_id: str
    agent_id: str
    organization_id: str
    title: str
    version: int
    is_saved_task: bool
    status: str
    workflow_definition: Json
    folder_id: str | None
    tags: list[str]
    created_at: datetime
    modified_at: datetime


class SavedAgent(AgentView):
    warnings: list[Fault]
    changed: bool  # false if `if_changed` found nothing new, and no version was made


def written(row: AgentRow, version: AgentVersion) -> Json:
    """An agent file that saves as this version, without what is only a default."""
    document = Agent.model_validate(version.body).written()
    definition = document.pop("workflow_definition")
    if row.folder_id:
        document["folder_id"] = row.folder_id
    if row.tags:
        document["tags"] = list(map(str, tags_of(row)))
    return document | {"workflow_definition": definition}


def read(row: AgentRow, version: AgentVersion) -> AgentView:
    return AgentView.model_validate(
        version.body
        | {
            "workflow_id": version.id,
            "workflow_permanent_id": row.id,
            "agent_id": row.id,
            "organization_id": row.org_id,
            "version": version.version,
            "workflow_definition": _Reader(version).definition(),
            "folder_id": row.folder_id,
            "tags": list(map(str, tags_of(row))),
            "created_at": version.created_at,
            "modified_at": row.modified_at
            if row.version == version.version
            else version.created_at,
        }
    )


def restored(document: Any) -> Any:
    """Undo what `read` rewrote, so that a client that saves what it read loses nothing."""
    definition = document.get("workflow_definition") if isinstance(document, dict) else None
    if isinstance(definition, dict):
        _restore(definition.get("blocks"))
    return document


def _restore(blocks: Any) -> None:
    for block in blocks if isinstance(blocks, list) else []:
        if isinstance(block, dict):
            if block.get("gofer_block_type") == "terminate":
                block.pop("terminate_criterion", None)
            for key in [key for key in block if key.startswith("gofer_")]:
                block[key.removeprefix("gofer_")] = block.pop(key)
            _restore(block.get("loop_blocks"))


class _Reader:
    """Skyvern's SDK wants each reference to a parameter as the whole parameter, with an id."""

    def __init__(self, version: AgentVersion) -> None:
        self._version = version
        self._stored: Json = version.body["workflow_definition"]
        self._declared = {each["key"]: each for each in self._stored["parameters"]}
        self._outputs: list[Json] = []

    def definition(self) -> Json:
        blocks = [self._block(block) for block in self._stored["blocks"]]
        parameters = [*map(self._parameter, self._declared), *self._outputs]
        return self._stored | {"parameters": parameters, "blocks": blocks}

    def _parameter(self, key: str, depth: int = 0) -> Json:
        # The depth ends a chain of sources that is a circle, or longer than clients can read.
        declared = self._declared.get(key) if depth < 10 else None
        parameter = dict(declared or {"parameter_type": "output", "key": key})
        if parameter["parameter_type"] == "context":
            parameter["source"] = self._parameter(parameter["source_parameter_key"], depth + 1)
        return self._stamped(parameter)

    def _platform_mail(self, key: str) -> Json:
        secret = {"parameter_type": "aws_secret", "key": key, "aws_key": f"SKYVERN_{key.upper()}"}
        return self._stamped(secret)

    def _stamped(self, parameter: Json) -> Json:
        kind, key, version = parameter["parameter_type"], parameter["key"], self._version
        kind = "onepassword_credential" if kind == "onepassword" else kind
        return parameter | {
            f"{kind}_parameter_id": f"{version.id}_{key}",
            "workflow_id": version.id,
            "created_at": version.created_at,
            "modified_at": version.created_at,
        }

    def _block(self, stored: Json) -> Json:
        block = _readable(stored)
        block["output_parameter"] = self._parameter(f"{block['label']}_output")
        self._outputs.append(block["output_parameter"])
        block["parameters"] = [self._parameter(key) for key in block.get("parameter_keys", [])]
        if key := block.get("loop_over_parameter_key"):
            block["loop_over"] = self._parameter(key)
        if block["block_type"] == "send_email":
            block |= {name: self._platform_mail(name) for name in _SMTP_PARAMETERS}
        if "loop_blocks" in block:
            block["loop_blocks"] = [self._block(child) for child in block["loop_blocks"]]
        return block


def _readable(stored: Json) -> Json:
    """One block that Skyvern's SDK can't parse would fail the whole reply, a list included."""
    block, kind = dict(stored), stored["block_type"]
    if kind == "terminate":
        criterion = f"Always. {block['reason']}"
        block |= {"block_type": "validation", "gofer_block_type": kind}
        block["terminate_criterion"] = criterion
    if kind in ("web_search", "data_export"):
        block |= {"block_type": "http_request", "gofer_block_type": kind}
    if kind == "send_email":
        block["sender"] = block.get("sender") or ""
    if kind == "email_inbox" and not block.get("email_client"):
        block |= {"email_client": "gmail", "gofer_email_client": None}
    for field, value in stored.items():
        fits = value is None or isinstance(value, _READABLE_AS.get((kind, field), object))
        if field in _TEXT_VALUED and value:
            fits = isinstance(value, dict) and all(isinstance(v, str) for v in value.values())
        if not fits:
            block[f"gofer_{field}"] = block.pop(field)
    if "condition" in block:
        block["condition"] = _typed(block["condition"])
    if "branch_conditions" in block:
        block["branch_conditions"] = [
            branch | {"criteria": _typed(branch["criteria"])} if branch.get("criteria") else branch
            for branch in block["branch_conditions"]
        ]
    return block


def _typed(condition: Json) -> Json:
    by_form = "jinja2_template" if condition["expression"].lstrip().startswith("{{") else "prompt"
    return condition | {"criteria_type": condition.get("criteria_type") or by_form}
