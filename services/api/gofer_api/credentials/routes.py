"""Logins, cards and secrets. What is secret goes to the vault, and no route gives it back."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field, ValidationInfo, field_validator
from sqlmodel import col, update

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.credentials.kinds import (
    KINDS,
    Card,
    CardView,
    Login,
    LoginView,
    Secret,
    SecretView,
    shown,
)
from gofer_api.wire import Body, Page, holding, web_address
from gofer_common import sealed
from gofer_common.contracts import vault
from gofer_common.errors import InvalidError, NotFoundError
from gofer_common.ids import new_id
from gofer_common.places import origin
from gofer_common.platform import Platform
from gofer_common.tables import Credential

router = APIRouter(prefix="/credentials", tags=["credentials"])

_UPDATED = {"name", "username", "origins", "totp_type", "totp_identifier", "details"}


class CredentialRequest(Body):
    unsupported = {
        "vault_type": ("skyvern",),
        "proxy_location": ("NONE", "RESIDENTIAL"),
        "proxy_session_id": (),
        "rotate_proxy_session_id": (),
        "tested_url": (),
    }

    name: str = Field(min_length=1, max_length=200)
    credential_type: Literal["password", "secret", "credit_card"]
    credential: Login | Secret | Card
    origins: list[str] | None = Field(
        None,
        max_length=100,
        description="The only origins where it may be typed. With none: the sites of the URLs "
        "that a task's caller wrote. An update that leaves this out keeps the list.",
    )

    @field_validator("credential", mode="before")
    @classmethod
    def _of_its_type(cls, given: Any, info: ValidationInfo) -> Login | Secret | Card:
        return KINDS[info.data.get("credential_type", "password")].model_validate(given)

    @field_validator("origins")
    @classmethod
    def _as_browsers_write_them(cls, entries: list[str]) -> list[str]:
        return list(dict.fromkeys(origin(web_address(entry, "An origin")) for entry in entries))


class CredentialView(BaseModel):
    credential_id: str
    name: str
    credential_type: str
    credential: LoginView | SecretView | CardView
    origins: list[str]


async def _own_credential(credential_id: str, caller: Caller, platform: AppPlatform) -> Credential:
    if row := await platform.db.first(
        sealed.listed(caller.org_id).where(Credential.id == credential_id)
    ):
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
    query = sealed.listed(caller.org_id).order_by(col(Credential.id).desc())
    if credential_type:
        query = query.where(Credential.kind == credential_type)
    query = query.where(holding(search, Credential.name, Credential.username))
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
        .values(
            **row.model_dump(include=_UPDATED),
            revision=col(Credential.revision) + 1,
        )
    )
    return _view(row)


@router.post("/{credential_id}/delete", status_code=204)
async def delete_credential(row: OwnCredential, platform: AppPlatform) -> None:
    # The secret first: if the vault is down, the row stays and the delete can be tried again.
    secret = vault.SecretRef(org_id=row.org_id, kind="credential", name=row.id)
    await platform.bus.call(vault.FORGET, secret)
    await platform.db.delete(row)


async def _seal(platform: Platform, row: Credential, body: CredentialRequest) -> None:
    """Fills in the row too. A seed or a passkey that an update leaves out is kept."""
    had_seed, origins = row.totp_type == "authenticator", row.origins
    row.name, row.kind = body.name, body.credential_type
    if body.origins is not None:
        row.origins = body.origins
    fields = body.credential.describe(row)
    if inbox := getattr(body.credential, "totp_inbox", None):
        logins = sealed.listed(row.org_id).where(Credential.kind == "password")
        if not await platform.db.first(logins.where(Credential.id == inbox.credential_id)):
            raise InvalidError(f"totp_inbox: there is no login {inbox.credential_id}.")
    keep = ["passkey"] if "passkey_rp_id" in row.details and "passkey" not in fields else []
    if row.totp_type == "authenticator" and "totp" not in fields:
        if not had_seed:
            raise InvalidError("totp_type is authenticator, so totp must hold its setup key.")
        if set(row.origins) != set(origins):
            raise InvalidError(
                "To change the origins (its sites), give the authenticator's seed again too: "
                "`totp`, or --totp on the command line."
            )
        keep.append("totp")
    seal = vault.Seal(org_id=row.org_id, kind="credential", name=row.id, fields=fields, keep=keep)
    await platform.bus.call(vault.SEAL, seal)


def _view(row: Credential) -> CredentialView:
    return CredentialView(
        credential_id=row.id,
        name=row.name,
        credential_type=row.kind,
        credential=shown(row),
        origins=row.origins,
    )
