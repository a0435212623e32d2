"""The kinds of credential: what is written, what of it is secret, and what may be read back."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from gofer_api.credentials.passkeys import ImportedPasskey
from gofer_api.wire import Body
from gofer_common import google_keys, seeds
from gofer_common.tables import Credential

TotpType = Literal["authenticator", "email", "text", "passkey", "none"]


class Inbox(Body):
    credential_id: str = Field(max_length=100, description="The mailbox's own login.")
    host: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,253}$", description="Its IMAP server.")
    port: int = Field(993, ge=1, le=65535)
    folder: str = Field("INBOX", min_length=1, max_length=200)
    sender: str = Field("", max_length=320, description="Only email whose From holds this.")


class Login(Body):
    username: str = Field(min_length=1, max_length=1000)
    password: str = Field(max_length=4000, repr=False, description="Empty if the site has none.")
    totp: str = Field(
        "",
        max_length=2000,
        repr=False,
        description="An authenticator's setup key, or its otpauth:// address.",
    )
    totp_type: TotpType | None = None
    totp_identifier: str = Field(
        "", max_length=320, description="The address or number that pushed codes name."
    )
    totp_inbox: Inbox | None = None
    passkey: ImportedPasskey | None = None

    @model_validator(mode="after")
    def _has_a_readable_seed(self) -> Self:
        self.totp, self.totp_identifier = self.totp.strip(), self.totp_identifier.strip()
        if self.totp:
            seeds.parse(self.totp)
            if self.totp_type in ("email", "text"):
                raise ValueError(f"totp is an authenticator's, but totp_type is {self.totp_type}")
        other_way = self.totp_identifier or self.totp_inbox or self.passkey or self.totp
        if not (self.password or other_way or self.totp_type not in (None, "none")):
            raise ValueError("password is empty, and there is no other way to sign in")
        return self

    def describe(self, row: Credential) -> dict[str, str]:
        """Writes what may be shown into `row`, and returns the secret fields."""
        row.username = self.username
        if "totp_identifier" in self.model_fields_set or self.totp_type == "none":
            changed = (row.totp_identifier or "") != self.totp_identifier
            if changed and row.totp_type in ("email", "text"):
                row.totp_type = "none"  # it told of the old one, and is worked out anew below
            row.totp_identifier = self.totp_identifier or None
        row.totp_type = self.totp_type or row.totp_type
        fields = {"password": self.password, "totp": self.totp}
        details = {} if self.totp_type == "none" else dict(row.details)
        details["passwordless"] = not self.password
        if self.totp_inbox:
            details["totp_inbox"] = self.totp_inbox.model_dump()
        if self.passkey:
            details["passkey_rp_id"] = self.passkey.stored.rp_id
            fields["passkey"] = self.passkey.stored.model_dump_json()
        row.details = details
        if self.totp:
            row.totp_type = "authenticator"
        elif row.totp_type == "none" and "passkey_rp_id" in details:
            row.totp_type = "passkey"
        elif row.totp_type == "none" and (row.totp_identifier or "totp_inbox" in details):
            row.totp_type = "email" if "@" in (row.totp_identifier or "@") else "text"
        return {name: value for name, value in fields.items() if value}


class Secret(Body):
    secret_value: str = Field(min_length=1, max_length=20_000, repr=False)
    secret_label: str = Field("", max_length=1000)

    def describe(self, row: Credential) -> dict[str, str]:
        """A secret is kept as a password is, and its label as the username."""
        row.username = self.secret_label
        if not row.origins and google_keys.parse(self.secret_value):
            row.origins = [google_keys.ORIGIN]  # no agent can send it elsewhere
        return {"password": self.secret_value}


def _without_separators(given: Any) -> Any:
    return re.sub(r"[\s-]", "", str(given)) if isinstance(given, str | int) else given


Digits = Annotated[str, BeforeValidator(_without_separators)]


class Card(Body):
    card_number: Digits = Field(pattern=r"^[0-9]{12,19}$", repr=False)
    card_cvv: str = Field(pattern=r"^[0-9]{3,4}$", repr=False)  # as a number, 012 would be 12
    card_exp_month: Digits = Field(pattern=r"^(0?[1-9]|1[0-2])$")
    card_exp_year: Digits = Field(pattern=r"^(20)?[0-9]{2}$")
    card_brand: str = Field(min_length=1, max_length=100)
    card_holder_name: str = Field(min_length=1, max_length=200)

    @field_validator("card_number")
    @classmethod
    def _passes_luhn(cls, number: str) -> str:
        weighed = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number)))
        if sum(sum(divmod(each, 10)) for each in weighed) % 10:
            raise ValueError("its check digit doesn't match, so a digit is mistyped")
        return number

    def describe(self, row: Credential) -> dict[str, str]:
        row.details = {"last_four": self.card_number[-4:], "brand": self.card_brand}
        return self.model_dump()


KINDS: dict[str, type[Login | Secret | Card]] = {
    "password": Login,
    "secret": Secret,
    "credit_card": Card,
}


class LoginView(BaseModel):
    username: str
    totp_type: str
    totp_identifier: str | None
    totp_inbox: Inbox | None = None
    passkey_rp_id: str | None = None
    passwordless: bool = False


class SecretView(BaseModel):
    secret_label: str | None


class CardView(BaseModel):
    last_four: str
    brand: str


def shown(row: Credential) -> LoginView | SecretView | CardView:
    if row.kind == "secret":
        return SecretView(secret_label=row.username or None)
    if row.kind == "credit_card":
        return CardView(**row.details)
    return LoginView(**row.model_dump(), **row.details)
