"""The models that an organization pays for itself. No route gives a key back."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator
from sqlmodel import col

from gofer_api.auth import Admin, Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Body, web_address
from gofer_common.contracts import vault
from gofer_common.contracts.own_model import OwnModelConfig
from gofer_common.db import lock, owned
from gofer_common.errors import ConflictError, InvalidError
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.tables import OwnModel, now

_MAX_MODELS = 50
_HOST_SECRETS = ("os.environ/", "oidc/")  # LiteLLM would look these up on the host
_AT_AN_ADDRESS = ("openai_compatible", "ollama")

router = APIRouter(prefix="/custom-llms", tags=["model"])


class GivenConfig(OwnModelConfig, Body):
    unsupported = {"api_version": (), "add_assistant_prefix": ()}

    api_key: str | None = Field(None, pattern=r"^[!-~]+$", max_length=4000, repr=False)

    @model_validator(mode="after")
    def _check(self) -> "GivenConfig":
        if (self.api_key or "").startswith(_HOST_SECRETS):
            raise InvalidError("api_key must be the key itself.")
        if self.api_base:
            self.api_base = web_address(self.api_base, "api_base").rstrip("/")
        elif self.provider in _AT_AN_ADDRESS:
            raise InvalidError(f"The provider {self.provider} needs an api_base.")
        if self.api_base and self.provider not in (*_AT_AN_ADDRESS, "openrouter"):
            raise InvalidError("With an api_base, the provider is openai_compatible or ollama.")
        return self


class Given(Body):
    config: GivenConfig


class OwnModelView(BaseModel):
    id: str
    organization_id: str
    config: OwnModelConfig
    valid: bool = True
    created_at: datetime
    modified_at: datetime


class OneModel(BaseModel):
    custom_llm: OwnModelView


class AllModels(BaseModel):
    custom_llms: list[OwnModelView]


class Success(BaseModel):
    success: bool = True


@router.get("")
async def list_custom_llms(caller: Caller, platform: AppPlatform) -> AllModels:
    rows = await platform.db.all(owned(OwnModel, caller.org_id).order_by(OwnModel.name))
    return AllModels(custom_llms=[_view(row) for row in rows])


@router.post("")
async def create_custom_llm(body: Given, caller: Admin, platform: AppPlatform) -> OneModel:
    """A run or a block uses it by its `display_name` or id, and any call if `is_default`."""
    row = OwnModel(id=new_id("llm"), org_id=caller.org_id, name="", config={})
    return await _save(platform, row, body.config)


@router.put("/{custom_llm_id}")
async def update_custom_llm(
    custom_llm_id: str, body: Given, caller: Admin, platform: AppPlatform
) -> OneModel:
    """With no `api_key` it keeps its key, unless the provider or the address changes."""
    row = await platform.db.get(OwnModel, caller.org_id, custom_llm_id, "model")
    return await _save(platform, row, body.config)


@router.delete("/{custom_llm_id}")
async def delete_custom_llm(custom_llm_id: str, caller: Admin, platform: AppPlatform) -> Success:
    row = await platform.db.get(OwnModel, caller.org_id, custom_llm_id, "model")
    await _forget(platform, row.org_id, row.secret)
    await platform.db.delete(row)
    return Success()


async def _save(platform: Platform, row: OwnModel, given: GivenConfig) -> OneModel:
    former = row.secret
    moved = any(row.config.get(name) != getattr(given, name) for name in ("provider", "api_base"))
    if not given.api_key and moved and (former or given.provider not in _AT_AN_ADDRESS):
        raise InvalidError("Give an api_key: a stored one goes to no other provider or address.")
    row.name, row.modified_at = given.display_name, now()
    row.config = given.model_dump(exclude={"api_key"})
    async with platform.db.transaction() as session:
        await lock(session, f"{row.org_id}/models")
        others = (
            await session.exec(owned(OwnModel, row.org_id).where(col(OwnModel.id) != row.id))
        ).all()
        if any(other.name == row.name for other in others):
            raise ConflictError(f"There is already a model named {row.name!r}.")
        if len(others) >= _MAX_MODELS:
            raise ConflictError(f"An organization can have {_MAX_MODELS} models. Delete one.")
        for other in others if given.is_default else ():
            other.config = other.config | {"is_default": False}
        if given.api_key:
            row.secret = new_id("key")
            fields = {"value": given.api_key}
            seal = vault.Seal(org_id=row.org_id, kind="model", name=row.secret, fields=fields)
            await platform.bus.call(vault.SEAL, seal)
        await session.merge(row)
    await _forget(platform, row.org_id, former if given.api_key else None)
    return OneModel(custom_llm=_view(row))


async def _forget(platform: Platform, org_id: str, name: str | None) -> None:
    if name:
        await platform.bus.call(
            vault.FORGET, vault.SecretRef(org_id=org_id, kind="model", name=name)
        )


def _view(row: OwnModel) -> OwnModelView:
    return OwnModelView(organization_id=row.org_id, **row.model_dump())
