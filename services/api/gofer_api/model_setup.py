"""Setting and testing the model, as a first run in the Studio needs."""

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from gofer_api.auth import Caller
from gofer_api.context import AppPlatform
from gofer_api.wire import Body
from gofer_common import config
from gofer_common.contracts import llm
from gofer_common.errors import ModelError

router = APIRouter(prefix="/model", tags=["model"])


class ModelSetting(Body):
    model: str = Field(min_length=1, max_length=200, description="A LiteLLM name.")
    api_key: str | None = Field(None, max_length=4000, repr=False)
    base_url: str | None = Field(None, max_length=2000)


class ModelStatus(BaseModel):
    models: list[str]  # of the default route; none if no model is set
    can_change: bool


class ModelTest(BaseModel):
    model: str


@router.get("")
async def get_model(request: Request, caller: Caller, platform: AppPlatform) -> ModelStatus:
    try:
        models = (await platform.bus.call(llm.ROUTE, llm.RouteQuery(org_id=caller.org_id))).models
    except ModelError:
        models = []
    return ModelStatus(models=models, can_change=_is_owner(request))


@router.put("")
async def set_model(
    body: ModelSetting, request: Request, caller: Caller, platform: AppPlatform
) -> ModelStatus:
    """For the whole stack, so only its owner may."""
    if not _is_owner(request):
        raise HTTPException(403, "Only the stack's owner can set the model.")
    names = {
        "GOFER_MODEL": body.model,
        "GOFER_MODEL_API_KEY": body.api_key,
        "GOFER_MODEL_BASE_URL": body.base_url,
    }
    await config.update(platform, "saved", {name: value or None for name, value in names.items()})
    return await get_model(request, caller, platform)


@router.post("/test")
async def test_model(caller: Caller, platform: AppPlatform) -> ModelTest:
    """One small call. If it fails, the error names the setting to change."""
    route = await platform.bus.call(llm.ROUTE, llm.RouteQuery(org_id=caller.org_id))
    asked = [llm.Part(role="user", text='Reply with this JSON object: {"ok":true}')]
    prompt = llm.Prompt(org_id=caller.org_id, run_id=None, purpose="test", parts=asked)
    reply = await platform.bus.call(llm.COMPLETE, prompt, timeout_s=route.deadline_s)
    return ModelTest(model=reply.model)


def _is_owner(request: Request) -> bool:
    member = getattr(request.state, "member", None)
    return bool(member and member.is_owner)
