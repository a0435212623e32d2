"""Logins and secrets. A password or secret goes to the vault, and no route gives it back."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field, ValidationInfo, field_validator
from sqlmodel import col, or_, update
from sqlmodel.sql.expression import SelectOfScalar

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Body, Page, web_address
from gofer_common import agent_runs, google_keys, sealed
from gofer_common.contracts import vault
from gofer_common.db import Database, owned
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.ids import new_id
from gofer_common.places import origin
from gofer_common.platform import Platform
from gofer_common.tables import Credential

router = APIRouter(prefix="/credentials", tags=["credentials"])


class Login(Body):
    unsupported = {"totp": (), "totp_identifier": (), "totp_type": ("none",)}

    username: str = Field(min_length=1, max_length=1000)
    password: str = Field(min_length=1, max_length=4000, repr=False)


class Secret(Body):
    secret_value: str = Field(min_length=1, max_length=20_000, repr=False)
    secret_label: str = Field("", max_length=1000)


class CredentialRequest(Body):
    unsupported = {
        "vault_type": ("skyvern",),
        "proxy_location": ("NONE", "RESIDENTIAL"),
        "proxy_session_id": (),
        "rotate_proxy_session_id": (),
        "tested_url": (),
    }

    name: str = Field(min_length=1, max_length=200)
    credential_type: Literal["password", "secret"]
    credential: Login | Secret
    origins: list[str] | None = Field(
        None,
        max_length=100,
        description="The only origins where it may be typed. With none: the sites of the URLs "
        "that a task's caller wrote. An update that leaves this out keeps the list.",
    )

    @field_validator("credential_type", mode="before")
    @classmethod
    def _is_supported(cls, kind: Any) -> Any:
        if kind == "credit_card":
            raise InvalidError(f"Gofer does not support the credential_type {kind} yet.")
        return kind

    @field_validator("credential", mode="before")
    @classmethod
    def _of_its_type(cls, given: Any, info: ValidationInfo) -> Login | Secret:
        kind = Secret if info.data.get("credential_type") == "secret" else Login
        return kind.model_validate(given)

    @field_validator("origins")
    @classmethod
    def _as_browsers_write_them(cls, entries: list[str]) -> list[str]:
        return list(dict.fromkeys(origin(web_address(entry, "An origin")) for entry in entries))


class LoginView(BaseModel):
    username: str
    totp_type: Literal["none"] = "none"


class SecretView(BaseModel):
    secret_label: str | None


class CredentialView(BaseModel):
    credential_id: str
    name: str
    credential_type: str
    credential: LoginView | SecretView
    origins: list[str]


def _stored(org_id: str) -> SelectOfScalar[Credential]:
    """Without the secrets that were sealed out of agents and responses."""
    return owned(Credential, org_id).where(Credential.kind != sealed.KIND)


async def _own_credential(credential_id: str, caller: Caller, platform: AppPlatform) -> Credential:
    if row := await platform.db.first(_stored(caller.org_id).where(Credential.id == credential_id)):
        return row
    raise NotFoundError(f"There is no credential {credential_id}.")


OwnCredential = Annotated[Credential, Depends(_own_credential)]


@router.post("")
async def create_credential(
    body: CredentialRequest, caller: Caller, platform: AppPlatform
) -> CredentialView:
    row = Credential(id=new_id("cred"), org_id=caller.org_id, name=body.name, username="")
    await _seal(platform, row, body)
    await platform.db.add(row)
    return _view(row)


@router.get("")
async def list_credentials(
    caller: Caller,
    platform: AppPlatform,
    page: Page,
    credential_type: str = "",
    vault_type: Literal["skyvern"] = "skyvern",
    search: str = "",
) -> list[CredentialView]:
    """Newest first. `search` is part of a name or username."""
    query = _stored(caller.org_id).order_by(col(Credential.id).desc())
    if credential_type:
        query = query.where(Credential.kind == credential_type)
    if search:
        searched = (col(Credential.name), col(Credential.username))
        query = query.where(or_(*(c.icontains(search, autoescape=True) for c in searched)))
    return [_view(row) for row in await platform.db.all(page.of(query))]


@router.get("/{credential_id}")
async def get_credential(row: OwnCredential) -> CredentialView:
    return _view(row)


@router.post("/{credential_id}/update")
async def update_credential(
    row: OwnCredential, body: CredentialRequest, platform: AppPlatform
) -> CredentialView:
    """The password is always sent too, so only someone who knows it can send it somewhere new."""
    if body.credential_type != row.kind:
        raise InvalidError(f"This is a {row.kind} credential, and its type can't be changed.")
    await _seal(platform, row, body)
    await platform.db.execute(
        update(Credential)
        .where(col(Credential.org_id) == row.org_id, col(Credential.id) == row.id)
        .values(name=row.name, username=row.username, origins=row.origins)
    )
    return _view(row)


@router.post("/{credential_id}/delete", status_code=204)
async def delete_credential(row: OwnCredential, platform: AppPlatform) -> None:
    # The secret first: if the vault is down, the row stays and the delete can be tried again.
    secret = vault.SecretRef(org_id=row.org_id, kind="credential", name=row.id)
    await platform.bus.call(vault.FORGET, secret)
    await platform.db.delete(row)


async def require(db: Database, org_id: str, credential_ids: list[str]) -> None:
    """Raise unless the organization has all of these."""
    usable = await agent_runs.usable_credentials(db, org_id, credential_ids)
    if missing := set(credential_ids) - usable:
        raise InvalidError(f"credential_ids: there is no credential {', '.join(sorted(missing))}.")


async def _seal(platform: Platform, row: Credential, body: CredentialRequest) -> None:
    """Fills in the row too. A secret is kept as a password is, and its label as the username."""
    given = body.credential
    row.name, row.kind = body.name, body.credential_type
    if body.origins is not None:
        row.origins = body.origins
    if isinstance(given, Login):
        row.username, password = given.username, given.password
    else:
        row.username, password = given.secret_label, given.secret_value
        if not row.origins and google_keys.parse(password):  # no agent can send it elsewhere
            row.origins = [google_keys.ORIGIN]
    seal = vault.Seal(
        org_id=row.org_id, kind="credential", name=row.id, fields={"password": password}
    )
    await platform.bus.call(vault.SEAL, seal)


def _view(row: Credential) -> CredentialView:
    return CredentialView(
        credential_id=row.id,
        name=row.name,
        credential_type=row.kind,
        credential=SecretView(secret_label=row.username or None)
        if row.kind == "secret"
        else LoginView(username=row.username),
        origins=row.origins,
    )
