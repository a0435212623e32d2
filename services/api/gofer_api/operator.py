"""Routes for whoever runs the stack."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, StringConstraints

from gofer_api import organizations
from gofer_api.auth import require_operator
from gofer_api.context import AppPlatform
from gofer_api.organizations import IssuedKey
from gofer_api.people import passes
from gofer_common import config

router = APIRouter(prefix="/operator", tags=["operator"], dependencies=[Depends(require_operator)])


class NewOrganization(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class SignInLink(BaseModel):
    link: str


class ConfigChange(BaseModel):
    source: Literal["saved", "environment"]
    values: dict[str, str | None]


class ConfigChanged(BaseModel):
    changed: list[str]


@router.post("/organizations")
async def create_organization(body: NewOrganization, platform: AppPlatform) -> IssuedKey:
    """Create an organization with its first API key."""
    return await organizations.create_organization(platform, body.name)


@router.post("/organizations/{name:path}/keys")
async def create_key(name: str, platform: AppPlatform) -> IssuedKey:
    """Make another API key. The older ones keep working."""
    return await organizations.create_key(platform, name)


@router.post("/organizations/{name:path}/owner_link")
async def create_owner_link(name: str, platform: AppPlatform) -> SignInLink:
    """A link that signs the stack's owner in to that organization's Studio, once."""
    organization = await organizations.named(platform, name)
    return SignInLink(link=await passes.owner_link(platform, organization.id))


@router.get("/config")
async def get_config(platform: AppPlatform) -> Any:
    """The settings in force. A secret is shown only as "(set)"."""
    return await config.shown(platform.db)


@router.put("/config")
async def update_config(body: ConfigChange, platform: AppPlatform) -> ConfigChanged:
    """Change settings while the stack runs. Null removes one."""
    return ConfigChanged(changed=await config.update(platform, body.source, body.values))
