"""Vaults that an organization keeps elsewhere: how it connects, and what is asked of them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from gofer_common.bus import Message, Method, Request

Text = Annotated[str, StringConstraints(min_length=1, max_length=4000)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]{0,200}$")]


class BaseConnection(BaseModel, extra="forbid", hide_input_in_errors=True):
    """A field with `repr=False` is never shown again."""

    def shown(self) -> dict[str, str]:
        public = {name for name, field in type(self).model_fields.items() if field.repr}
        return self.model_dump(include=public - {"vault_type"}, exclude_none=True)


class Hosted(BaseConnection):
    url: str | None = Field(None, pattern=r"^https://[^\s@?#]{1,500}$")  # unset, the maker's own
    ca_certificate: str | None = Field(None, max_length=50_000, repr=False)  # PEM


class Bitwarden(Hosted):
    vault_type: Literal["bitwarden"] = "bitwarden"
    client_id: Text
    client_secret: Text = Field(repr=False)
    master_password: Text = Field(repr=False)


class OnePassword(BaseConnection):
    vault_type: Literal["1password"] = "1password"
    token: Text = Field(repr=False)  # a service account's


class Azure(Hosted):
    vault_type: Literal["azure_vault"] = "azure_vault"
    tenant_id: Name
    client_id: Text
    client_secret: Text = Field(repr=False)
    authority: str = Field(
        "https://login.microsoftonline.com", pattern=r"^https://[^\s@?#]{1,500}$"
    )


class Aws(Hosted):
    vault_type: Literal["aws"] = "aws"
    region: Name
    access_key_id: Text
    secret_access_key: Text = Field(repr=False)


Connection = Annotated[Bitwarden | OnePassword | Azure | Aws, Field(discriminator="vault_type")]


class Reference(BaseModel, frozen=True):
    """Where an item is. It holds no secret."""

    vault_type: str
    kind: Literal["password", "secret", "credit_card"] = "password"
    place: dict[str, str]  # in the vault's own terms


class Locate(Request):
    reference: Reference


class Located(Message):
    credential_id: str  # of a hidden credential, whose secret fields stay in the outside vault


LOCATE = Method("vault", "locate", Locate, Located, timeout_s=120)
