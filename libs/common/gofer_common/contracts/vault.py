"""The vault service's methods. They travel over core NATS, which stores nothing."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from gofer_common.bus import Message, Method, Request
from gofer_common.config_names import MODEL_KEY_NAMES, SEARCH_KEY_NAMES

PLATFORM = "platform"  # the `org_id` of the operator's own secrets

SecretKind = Literal["api_key", "credential", "config", "data_key", "code", "connection", "model"]
CARD_FIELDS = (
    *("card_number", "card_cvv", "card_exp_month", "card_exp_year"),
    *("card_brand", "card_holder_name"),
)


class SecretRef(Request):
    kind: SecretKind
    name: str  # the row's id; for config, "<source>/<name>/<digest>"


class Seal(SecretRef):
    fields: dict[str, str] = Field(repr=False)  # "password" for a credential, otherwise "value"
    keep: list[str] = []  # fields that stay as they are


class CodeSource(Message):
    """Where a run or a block says that its codes arrive."""

    identifier: str | None = None
    url: str | None = None


class Inbox(Message):
    credential_id: str  # of the mailbox's own login
    host: str
    port: int
    folder: str
    sender: str


class OfCredential(Request):
    run_id: str
    credential_id: str


class Reveal(OfCredential):
    """A credential's field, for a run that was granted it, to be typed on `origin`.

    With no `credential_id`, a code that comes from `codes`.
    """

    field: str  # one of `placeholders.FIELDS`
    origin: str
    session_id: str = ""  # the browser that is signing in, which takes the account's lease
    codes: CodeSource | None = None


class Masked(Message):
    """A credential's secret fields, only to be recognized."""

    fields: dict[str, str] = Field(repr=False)


class Release(Request):
    run_id: str
    session_id: str
    lease: str


class PushCode(Request):
    identifier: str
    content: str = Field(repr=False)
    only: Literal["totp", "magic_link"] | None = None
    meant_for: list[str] = []
    expires_at: datetime | None = None


class PushedCode(Message):
    id: str
    value: str = Field(repr=False)
    is_link: bool
    created_at: datetime
    expires_at: datetime


class Passkey(Message):
    """Bytes are in base64, and the key is PKCS #8."""

    rp_id: str
    credential_id: str
    user_handle: str = ""
    private_key: str = Field(repr=False)
    sign_count: int = 0


class HeldPasskey(Message):
    passkey: Passkey | None = None


class Enroll(OfCredential):
    url: str
    passkey: Passkey


class ConfigSecret(Request):
    name: str  # "<source>/<name>/<digest>"


class Secret(Message):
    value: str = Field(repr=False)
    lease: str = ""  # of a code that came in a message: to be released once it has been sent


class Sign(Request):
    api_key_id: str
    heading: str = ""  # what Standard Webhooks signs before the body
    body: str = ""
    body_key: str | None = None  # where the body is in the store, if it is too large for a message


class Signature(Message):
    hex: str  # HMAC-SHA256 of the body, keyed by the API key
    standard: str  # the header webhook-signature


class WebhookSecret(Message):
    secret: str = Field(repr=False)
    previous_until: datetime | None  # until then, the secret before it signs too


class RotateWebhookSecret(Request):
    overlap_hours: int


SEAL = Method("vault", "seal", Seal, Message)
FORGET = Method("vault", "forget", SecretRef, Message)
FORGET_ALL = Method("vault", "forget_all", Request, Message, timeout_s=600)  # of a deleted one
# It may wait for a code. RefusedError says how to allow the origin.
REVEAL = Method("vault", "reveal", Reveal, Secret, timeout_s=1000)
TO_MASK = Method("vault", "to_mask", OfCredential, Masked, timeout_s=120)
RELEASE = Method("vault", "release", Release, Message)
PUSH_CODE = Method("vault", "push_code", PushCode, PushedCode)
PASSKEY = Method("vault", "passkey", OfCredential, HeldPasskey, timeout_s=60)
ENROLL = Method("vault", "enroll", Enroll, Message)
MODEL_KEY = Method("vault", "model_key", ConfigSecret, Secret)  # of an organization's own model
PROVIDER_KEY = Method("vault", "provider_key", ConfigSecret, Secret)
CONFIG_SECRET = Method("vault", "config_secret", ConfigSecret, Secret)
PROXIES = Method("vault", "proxies", ConfigSecret, Secret)
# The one method that gives each secret setting, since NATS admits a service by method.
READ_BY = {
    **dict.fromkeys(MODEL_KEY_NAMES, PROVIDER_KEY),
    **dict.fromkeys((*SEARCH_KEY_NAMES, "GOFER_SMTP_URL"), CONFIG_SECRET),
    "GOFER_PROXIES": PROXIES,
}
SIGN = Method("vault", "sign", Sign, Signature, timeout_s=30)
WEBHOOK_SECRET = Method("vault", "webhook_secret", Request, WebhookSecret)
ROTATE_WEBHOOK_SECRET = Method("vault", "rotate_webhook_secret", RotateWebhookSecret, WebhookSecret)
# The organization's key for browser state at rest: 32 bytes, in hex.
DATA_KEY = Method("vault", "data_key", Request, Secret)
