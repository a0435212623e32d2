"""The helper routes: one Login or File Download block, run without saving an agent."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import AliasChoices, Field, TypeAdapter, field_validator

from gofer_api.auth import Caller
from gofer_api.browsers import choosing
from gofer_api.context import AppContext, Context
from gofer_api.credentials import granting
from gofer_api.runs import idempotency, one_block, starting
from gofer_api.runs.request import RunRequest, Short
from gofer_api.runs.task_request import MAX_PROMPT_CHARS, MAX_STEPS
from gofer_api.wire import web_address
from gofer_common.contracts.agent import Agent, AgentDefinition, Parameter, RunSpec
from gofer_common.contracts.browser_options import Scrolls
from gofer_common.errors import InvalidError
from gofer_common.places import urls_in
from gofer_common.run_view import RunView
from gofer_common.tables import ApiKey, Run

router = APIRouter(prefix="/run/tasks", tags=["runs"])

# For each credential_type: its parameter's type, and the request's name for each of its fields.
_PARAMETERS: dict[str, tuple[str, dict[str, str]]] = {
    "skyvern": ("credential", {"credential_id": "credential_id"}),
    "1password": ("onepassword", {name: f"onepassword_{name}" for name in ("vault_id", "item_id")}),
    "azure_vault": (
        "azure_vault_credential",
        {"vault_name": "azure_vault_name"}
        | {
            name: f"azure_vault_{name}"
            for name in ("username_key", "password_key", "totp_secret_key")
        },
    ),
    "bitwarden": (
        "bitwarden_login_credential",
        {name: name for name in ("bitwarden_collection_id", "bitwarden_item_id")}
        | {"url_parameter_key": "url"},
    ),
}
_OPTIONAL = ("totp_secret_key", "bitwarden_collection_id", "bitwarden_item_id", "url_parameter_key")


class Errand(RunRequest):
    max_screenshot_scrolls: Scrolls = Field(
        None,
        validation_alias=AliasChoices("max_screenshot_scrolling_times", "max_screenshot_scrolls"),
    )
    url: str | None = Field(None, description="Unset, the page that the session is on.")

    @field_validator("url")
    @classmethod
    def _start_page(cls, url: str) -> str | None:
        return web_address(url, "url") if url.strip() else None


class LoginRequest(Errand):
    credential_type: Literal["skyvern", "bitwarden", "1password", "azure_vault"]
    prompt: str = Field("", max_length=MAX_PROMPT_CHARS, description="Further instructions.")
    credential_id: Short | None = None
    bitwarden_collection_id: Short | None = None
    bitwarden_item_id: Short | None = None
    onepassword_vault_id: Short | None = None
    onepassword_item_id: Short | None = None
    azure_vault_name: Short | None = None
    azure_vault_username_key: Short | None = None
    azure_vault_password_key: Short | None = None
    azure_vault_totp_secret_key: Short | None = None

    @property
    def parameter(self) -> Parameter:
        kind, names = _PARAMETERS[self.credential_type]
        given = {name: value for name, own in names.items() if (value := getattr(self, own))}
        missing = [own for name, own in names.items() if name not in (*given, *_OPTIONAL)]
        if self.credential_type == "bitwarden" and not (self.bitwarden_item_id or self.url):
            missing = ["bitwarden_item_id or url"]
        if missing:
            raise InvalidError(f"A {self.credential_type} login needs {' and '.join(missing)}.")
        return TypeAdapter(Parameter).validate_python(
            {"key": "login", "parameter_type": kind, **given}
        )


class DownloadRequest(Errand):
    navigation_goal: str = Field(min_length=1, max_length=MAX_PROMPT_CHARS)
    download_suffix: Short | None = None
    download_timeout: float | None = Field(None, gt=0, le=600)
    max_steps_per_run: int = Field(10, ge=1, le=MAX_STEPS)


@router.post("/login", dependencies=idempotency.ONCE)
async def login(
    body: LoginRequest, caller: Caller, context: AppContext, parent: starting.Traceparent = ""
) -> RunView:
    """Sign in. With a `browser_session_id`, later runs find that browser signed in."""
    block = {"block_type": "login", "navigation_goal": body.prompt, "parameter_keys": ["login"]}
    run = _run(caller, body, "Sign in", block, [body.parameter])
    if body.credential_type == "skyvern":
        run.credential_ids = [body.credential_id or ""]
        await granting.require(context.platform.db, caller.org_id, run.credential_ids)
    return await _queue(context, run, body, caller, parent)


@router.post("/download_files", dependencies=idempotency.ONCE)
async def download_files(
    body: DownloadRequest, caller: Caller, context: AppContext, parent: starting.Traceparent = ""
) -> RunView:
    """Find a file on a site, and download it."""
    own = body.model_dump(include=DownloadRequest.model_fields.keys() - Errand.model_fields.keys())
    run = _run(caller, body, "Download files", {"block_type": "file_download", **own}, [])
    return await _queue(context, run, body, caller, parent)


def _run(
    caller: ApiKey, body: Errand, title: str, block: dict[str, Any], parameters: list[Parameter]
) -> Run:
    block |= {"label": block["block_type"], "url": body.url}
    agent = Agent(
        title=body.title or title,
        workflow_definition=AgentDefinition(parameters=parameters, blocks=[block]),
        ask_person=body.ask_person,
        **body.code_settings,
    )
    spec = RunSpec(agent=agent, is_task=True, headed=body.headed, disable_cache=body.disable_cache)
    return one_block.new_run(
        caller.org_id,
        spec,
        body.model_dump(mode="json", exclude_unset=True),
        trusted_urls=list(filter(None, [body.url, *urls_in(block["navigation_goal"])])),
        webhook_url=body.webhook_url,
    )


async def _queue(context: Context, run: Run, body: Errand, caller: ApiKey, parent: str) -> RunView:
    body.limit(run)
    await choosing.choose(context.platform, run, body)
    with starting.accepting(context, f"api.{run.request['workflow_id']}", run, caller, parent):
        return await starting.queue(context, run)
