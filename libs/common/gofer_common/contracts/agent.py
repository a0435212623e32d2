"""What a run does, and how it ends. A task is an agent with one block.

The orchestrator owns the types of block. To every other service a block is a JSON object.
"""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, JsonValue, field_validator, model_validator

from gofer_common import mail_addresses
from gofer_common.agent_files import Fault
from gofer_common.bus import Message, Method, Request
from gofer_common.contracts.browser_options import BrowserOptions, OpenTab
from gofer_common.contracts.budget import Budget
from gofer_common.contracts.llm import Spending
from gofer_common.errors import InvalidError

FinalStatus = Literal["completed", "failed", "terminated", "canceled", "timed_out"]
InputType = Literal["string", "integer", "float", "boolean", "json", "file_url", "credential_id"]

EngineName = Literal[
    "skyvern-1.0",
    "skyvern-2.0",
    "skyvern-3.0",
    "openai-cua",
    "anthropic-cua",
    "ui-tars",
    "yutori-navigator",
]
DEFAULT_MINUTES = 240
MAX_MINUTES = 480


class BaseParameter(BaseModel):
    key: str
    description: str | None = None


class InputParameter(BaseParameter):
    """A value that each run is given."""

    parameter_type: Literal["workflow"] = "workflow"
    workflow_parameter_type: InputType
    default_value: JsonValue = None


class CredentialParameter(BaseParameter):
    """A stored credential: an id, or a template that gives a name or id where it is used."""

    parameter_type: Literal["credential"] = "credential"
    credential_id: str
    credential_ids: list[str] = Field(default=[], max_length=100)  # runs take turns with these
    selection_strategy: Literal["round_robin", "random"] = "round_robin"
    fallback_credential_ids: list[str] = Field(default=[], max_length=100)
    fallback_trigger: Literal["credential_failures"] = "credential_failures"

    @property
    def candidates(self) -> list[str]:
        """In the order that a run tries them."""
        own = self.credential_ids or [self.credential_id]
        return list(dict.fromkeys([*own, *self.fallback_credential_ids]))

    @property
    def fixed_ids(self) -> list[str]:
        return [each for each in self.candidates if "{" not in each]


class ContextParameter(BaseParameter):
    """The field named `key` in the source's data or, in a loop over the source, in the item."""

    parameter_type: Literal["context"] = "context"
    source_parameter_key: str


class OutsideParameter(BaseParameter):
    """An item in one of the organization's outside vaults. Its text fields are templates."""

    vault_type: ClassVar[str]
    kind: ClassVar[Literal["password", "secret", "credit_card"]] = "password"

    @property
    def place(self) -> dict[str, str]:
        fields = self.model_dump(exclude={"key", "description", "parameter_type"})
        return {name: value for name, value in fields.items() if value and isinstance(value, str)}


class AwsSecretParameter(OutsideParameter):
    """A secret in AWS Secrets Manager."""

    vault_type, kind = "aws", "secret"
    parameter_type: Literal["aws_secret"] = "aws_secret"
    aws_key: str

    @property
    def is_platform_mail(self) -> bool:
        """How older files name the platform's mail server. No block can read its value."""
        return self.aws_key.startswith("SKYVERN_SMTP_")


class OnePasswordParameter(OutsideParameter):
    """A login or card in 1Password."""

    vault_type = "1password"
    parameter_type: Literal["onepassword"] = "onepassword"
    vault_id: str
    item_id: str


class AzureLoginParameter(OutsideParameter):
    """A login whose parts are secrets in Azure Key Vault."""

    vault_type = "azure_vault"
    parameter_type: Literal["azure_vault_credential"] = "azure_vault_credential"
    vault_name: str
    username_key: str
    password_key: str
    totp_secret_key: str | None = None


class BitwardenParameter(OutsideParameter):
    vault_type = "bitwarden"
    # With no Bitwarden connection, these name its three secrets in AWS Secrets Manager.
    bitwarden_client_id_aws_secret_key: str = ""
    bitwarden_client_secret_aws_secret_key: str = ""
    bitwarden_master_password_aws_secret_key: str = ""
    bitwarden_collection_id: str = ""


class BitwardenLoginParameter(BitwardenParameter):
    """A login in Bitwarden: by its id, or the one for an address."""

    parameter_type: Literal["bitwarden_login_credential"] = "bitwarden_login_credential"
    bitwarden_item_id: str | None = None
    url_parameter_key: str | None = None  # an input's key, a template or an address

    @model_validator(mode="after")
    def _names_an_item(self) -> Self:
        if not (self.bitwarden_item_id or self.url_parameter_key):
            raise ValueError("give a bitwarden_item_id or a url_parameter_key")
        return self


class BitwardenCardParameter(BitwardenParameter):
    """A card in Bitwarden."""

    kind = "credit_card"
    parameter_type: Literal["bitwarden_credit_card_data"] = "bitwarden_credit_card_data"
    bitwarden_item_id: str


class BitwardenFieldsParameter(BitwardenParameter):
    """Fields of an item in Bitwarden, such as an identity. Each is a secret."""

    kind = "secret"
    parameter_type: Literal["bitwarden_sensitive_information"] = "bitwarden_sensitive_information"
    bitwarden_identity_key: str  # the item's name or id, or the key of an input that gives it
    bitwarden_identity_fields: list[str] = Field(min_length=1, max_length=50)


AnyParameter = (
    InputParameter
    | CredentialParameter
    | ContextParameter
    | AwsSecretParameter
    | OnePasswordParameter
    | AzureLoginParameter
    | BitwardenLoginParameter
    | BitwardenCardParameter
    | BitwardenFieldsParameter
)
Parameter = Annotated[AnyParameter, Field(discriminator="parameter_type")]


class RetryOn(BaseModel):
    status: Literal["failed", "terminated", "timed_out"]
    error_codes: list[str] = []  # if given, one of them must be among the run's errors


class RetryPolicy(BaseModel):
    """A retry goes on from the block that failed, so that nothing is sent twice."""

    retry_on: list[RetryOn] = Field(min_length=1)
    max_retries: int = Field(default=1, ge=1, le=5)
    delay_seconds: int = Field(default=0, ge=0, le=3600)
    webhook_on_retry: Literal["final_only", "every_attempt"] = "final_only"


class BrowserSettings(BaseModel):
    timezone_id: str | None = None


class AgentDefinition(BaseModel):
    """The `workflow_definition` of an agent file."""

    version: Literal[1, 2] = 1
    parameters: list[Parameter] = []
    blocks: list[dict[str, Any]]
    finally_block_label: str | None = None
    error_code_mapping: dict[str, str] = {}
    workflow_system_prompt: str | None = None
    browser_settings: BrowserSettings = BrowserSettings()
    retry_policy: RetryPolicy | None = None


class AskPerson(BaseModel):
    """With this set, a run that needs a person pauses. Its event stream always announces that."""

    timeout_seconds: int = Field(default=1800, ge=1, le=24 * 3600)
    recipients: list[str] = Field(default=[], max_length=50)  # are emailed the question
    webhook_url: str | None = None  # is sent the paused run

    @field_validator("recipients")
    @classmethod
    def _are_addresses(cls, recipients: list[str]) -> list[str]:
        try:
            mail_addresses.parse("\n".join(recipients), "recipients")
        except InvalidError as error:
            raise ValueError(str(error)) from None
        return recipients


class ModelChoice(BaseModel):
    model_name: str | None = None  # a route of the gateway


class Agent(BrowserOptions):
    """An agent file, as it is stored: checked, and with its secrets sealed."""

    title: str
    description: str | None = None
    workflow_definition: AgentDefinition
    status: Literal["published", "draft"] = "published"
    is_saved_task: bool = False
    webhook_callback_url: str | None = None
    totp_identifier: str | None = None  # this and the next: for blocks that have none
    totp_verification_url: str | None = None
    model: ModelChoice = ModelChoice()
    max_elapsed_time_minutes: int = Field(default=DEFAULT_MINUTES, ge=1, le=MAX_MINUTES)
    budget: Budget | None = None
    run_sequentially: bool = False
    sequential_key: str | None = None  # a template; only runs with the same key wait for each other
    ai_fallback: bool = True  # when a replay can't go on, the model takes over
    persist_browser_session: bool = False  # each run starts from what the last good one left
    reuse_browser_session: bool = False  # its runs take turns in one browser that stays open
    browser_profile_key: str | None = None  # a template; each key has its own profile and session
    ask_person: AskPerson | None = None

    def written(self) -> dict[str, Any]:
        """As a person would write it: no setting that is at its default, and the blocks last."""
        document = self.model_dump(mode="json", exclude_defaults=True)
        definition = document["workflow_definition"] = document.pop("workflow_definition")
        definition["parameters"] = [
            {"parameter_type": each.parameter_type}
            | each.model_dump(mode="json", exclude_defaults=True)
            for each in self.workflow_definition.parameters
        ]
        definition["blocks"] = definition.pop("blocks")
        return document


class Trial(BaseModel):
    """A run of some top-level blocks of an agent that may not be saved."""

    first: str | None = Field(None, description="A block's label. Unset, the agent's first.")
    last: str | None = Field(None, description="Unset, it runs to the end.")
    outputs_of: list[str] = Field(
        [], max_length=50, description="Runs whose outputs stand in for blocks that don't run."
    )


class RunSpec(BaseModel):
    """All that a run does, fixed when it is accepted."""

    agent: Agent
    inputs: dict[str, JsonValue] = {}  # coerced; a file_url is a string
    is_task: bool = False  # no text is a template, and the output is the one block's data
    file_ids: list[str] = []  # a task's uploads
    browser_session_id: str | None = None
    tab: OpenTab | None = None
    is_page_action: bool = False
    max_steps: int | None = None  # for each browser block, in place of its own
    trial: Trial | None = None
    headed: bool = False
    disable_cache: bool = False


class CheckAgent(Request):
    """One of `text` (YAML or JSON) and `document`."""

    text: str | None = Field(default=None, repr=False)
    document: JsonValue = Field(default=None, repr=False)
    seal: bool = False  # it is about to be saved: move the secrets written in it to the vault


class CheckedAgent(Message):
    agent: Agent | None = None  # None if there are faults
    faults: list[Fault] = []
    warnings: list[Fault] = []
    extras: dict[str, JsonValue] = {}  # top-level keys that aren't Agent's: folder_id, tags, ...
    credential_ids: list[str] = []  # the secrets that it names or has sealed in it
    written_urls: list[str] = []  # the addresses that its author wrote out


class AgentSchema(Message):
    json_schema: dict[str, Any]


class SuggestSchema(Request):
    goal: str
    current: JsonValue = None  # a schema to change
    route: str | None = None


SUGGEST_SCHEMA = Method("orchestrator", "suggest_schema", SuggestSchema, AgentSchema)
CHECK = Method("orchestrator", "check", CheckAgent, CheckedAgent, timeout_s=30)
SCHEMA = Method("orchestrator", "schema", Request, AgentSchema)


class Evidence(BaseModel):
    """A proof of success that code confirmed, or a person's word on an unknown action."""

    kind: Literal["text", "url", "file", "action", "person"]
    value: str
    fresh: bool  # it appeared through the run's own actions


class MappedError(BaseModel):
    error_code: str
    reasoning: str
    confidence_float: float = 1.0


class BlockResult(BaseModel):
    """Stored in `BlockRun.result`, but for `output`, which goes to `BlockRun.output`."""

    status: FinalStatus
    output: Any = None
    failure_reason: str | None = None
    failure_category: str | None = None
    errors: list[MappedError] = []
    evidence: list[Evidence] = []
    steps: int = 0  # model replies
    mode: Literal["live", "replay", "mixed"] | None = None  # of a block that drives the browser
    routine_id: str | None = None  # the routine that was replayed
    learned_routine_id: str | None = None
    page: str | None = None  # in a trial: what the browser showed afterwards
    live_steps: list[str] = []  # of a replay: what the model was asked to do, and why
    saved: Spending | None = None  # by a replay, against the run that it was learned from
    untraced: list[str] = []  # the places in the output whose values stood on no page
    branch: str | None = None  # the label that a conditional chose
    # How far a failure reaches, whatever the block's own failure handling says: with "body", the
    # blocks after it never run, though its loop may go to the next item; with "run", nothing does.
    stops: Literal["body", "run"] | None = None
