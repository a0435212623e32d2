"""What files in Skyvern's format may hold beyond Gofer's own fields, and what becomes of it."""

from typing import Any

from pydantic import BaseModel

from gofer_common.contracts.agent import Agent, BaseParameter
from gofer_orchestrator.blocks.base import Block
from gofer_orchestrator.blocks.code import Code
from gofer_orchestrator.blocks.conditional import Branch

LATER_PARAMETERS = ("azure_secret",)
# Settings that Gofer can't honour yet, with the values, beside empty ones, that ask for nothing.
_LATER_SETTINGS: dict[type[BaseModel], dict[str, tuple[Any, ...]]] = {
    Agent: {"pin_saved_session_ip": ()},
    Block: {
        "browser_session_id": (),
    },
}

_STAMPS = ("created_at", "modified_at", "deleted_at", "workflow_id")
_MEANINGLESS: dict[type[BaseModel], tuple[str, ...]] = {
    Agent: (
        *_STAMPS,
        *("organization_id", "workflow_permanent_id", "agent_id", "version", "is_template"),
        *("folder_id", "tags", "warnings", "import_error", "created_by", "edited_by"),
        *("copilot_authored", "run_with", "cache_key", "adaptive_caching", "enable_self_healing"),
        *("code_version", "generate_script_on_terminal", "mask_secrets"),
    ),
    BaseParameter: (
        *_STAMPS,
        *("workflow_parameter_id", "credential_parameter_id", "context_parameter_id", "value"),
        *("aws_secret_parameter_id", "onepassword_credential_parameter_id"),
        *("azure_vault_credential_parameter_id", "bitwarden_login_credential_parameter_id"),
        *(
            "bitwarden_sensitive_information_parameter_id",
            "bitwarden_credit_card_data_parameter_id",
        ),
    ),
    Block: (
        *("output_parameter", "title", "engine", "engine_pinned", "task_type", "disable_cache"),
        *("cache_actions", "include_extracted_text", "complete_verification"),
    ),
    Code: ("prompt", "steps", "data_schema"),
    Branch: ("id",),
}


def _later_settings(model: type[BaseModel]) -> dict[str, tuple[Any, ...]]:
    return next((found for kind, found in _LATER_SETTINGS.items() if issubclass(model, kind)), {})


def silent_keys(model: type[BaseModel]) -> set[str]:
    """Keys that are dropped without a word, unless `is_unavailable` objects to their value."""
    meaningless = (keys for kind, keys in _MEANINGLESS.items() if issubclass(model, kind))
    return set(getattr(model, "ignored_keys", ())).union(_later_settings(model), *meaningless)


def is_unavailable(model: type[BaseModel], key: str, value: Any) -> bool:
    settings = _later_settings(model)
    return key in settings and bool(value) and value not in settings[key]


def as_written(model: type[BaseModel], raw: dict[str, Any]) -> dict[str, Any]:
    """The API's replies hold whole parameters where a file names them by their keys."""
    written = dict(raw)
    if issubclass(model, Block):
        if isinstance(written.get("parameters"), list):
            keys = [_key(each) for each in written.pop("parameters")]
            written["parameter_keys"] = raw.get("parameter_keys") or keys or None
        if "loop_over_parameter_key" in model.model_fields:
            key = _key(written.pop("loop_over", None))
            written["loop_over_parameter_key"] = raw.get("loop_over_parameter_key") or key
        for name in ("smtp_host", "smtp_port", "smtp_username", "smtp_password"):
            if isinstance(written.get(name), dict):  # always the platform's server
                del written[name]
    if "source_parameter_key" in model.model_fields:
        key = _key(written.pop("source", None))
        written["source_parameter_key"] = raw.get("source_parameter_key") or key
    if "credential_id" in raw and raw.get("credential_ids") == [raw["credential_id"]]:
        del written["credential_ids"]
    return written


def _key(parameter: Any) -> Any:
    return parameter.get("key") if isinstance(parameter, dict) else parameter
