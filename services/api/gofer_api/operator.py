"""The settings that the operator changes while the stack runs."""

from typing import Any, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from gofer_api.auth import require_operator
from gofer_api.context import AppPlatform
from gofer_common import config

router = APIRouter(prefix="/operator", tags=["operator"], dependencies=[Depends(require_operator)])


class ConfigChange(BaseModel):
    source: Literal["saved", "environment"]
    values: dict[str, str | None]


class ConfigChanged(BaseModel):
    changed: list[str]


@router.get("/config")
async def get_config(platform: AppPlatform) -> Any:
    """The settings in force. A secret is shown only as "(set)"."""
    return await config.shown(platform.db)


@router.put("/config")
async def update_config(body: ConfigChange, platform: AppPlatform) -> ConfigChanged:
    """Change settings while the stack runs. Null removes one."""
    return ConfigChanged(changed=await config.update(platform, body.source, body.values))
