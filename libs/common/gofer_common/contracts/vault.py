"""The vault service's methods. They travel over core NATS, which stores nothing."""

from typing import Literal

from pydantic import Field

from gofer_common.bus import Message, Method, Request

PLATFORM = "platform"  # the `org_id` of the operator's own secrets

SecretKind = Literal["api_key", "credential", "config", "data_key"]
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


class Reveal(Request):
    """A credential's field, for a run that was granted it, to be typed on `origin`."""

    run_id: str
    credential_id: str
    field: Literal["username", "password"]
    origin: str


class ConfigSecret(Request):
    name: str  # "<source>/<name>/<digest>"


class Secret(Message):
    value: str = Field(repr=False)


class Sign(Request):
    api_key_id: str
    body: str = ""
    body_key: str | None = None  # where the body is in the store, if it is too large for a message


class Signature(Message):
    hex: str  # HMAC-SHA256 of the body, keyed by the API key


SEAL = Method("vault", "seal", Seal, Message)
FORGET = Method("vault", "forget", SecretRef, Message)
REVEAL = Method("vault", "reveal", Reveal, Secret)  # RefusedError says how to allow the origin
CONFIG_SECRET = Method("vault", "config_secret", ConfigSecret, Secret)
SIGN = Method("vault", "sign", Sign, Signature, timeout_s=30)
# The organization's key for browser state at rest: 32 bytes, in hex.
DATA_KEY = Method("vault", "data_key", Request, Secret)
