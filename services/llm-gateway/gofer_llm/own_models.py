"""An organization's own models. The operator's keys never go to them."""

import json
from typing import Any

from gofer_common.contracts import vault
from gofer_common.contracts.own_model import OwnModelConfig
from gofer_common.db import owned
from gofer_common.egress.client import chunks, guarded_client
from gofer_common.errors import InvalidError, RefusedError
from gofer_common.platform import Platform
from gofer_common.tables import OwnModel
from gofer_llm.calls import AttemptError
from gofer_llm.routes import DEFAULT_ROUTE, Target

_MAX_REPLY_BYTES = 4_000_000


class StatusError(Exception):
    """With the attributes of LiteLLM's own errors."""

    def __init__(self, status: int, headers: Any, body: bytes) -> None:
        super().__init__(body[:2000].decode(errors="replace"))
        self.status_code, self.litellm_response_headers = status, headers


async def find(platform: Platform, org_id: str, route: str | None) -> Target | None:
    for row in await platform.db.all(owned(OwnModel, org_id)):
        config = OwnModelConfig.model_validate(row.config)
        if route in (row.id, row.name) or (config.is_default and route in (None, DEFAULT_ROUTE)):
            base_url = config.api_base
            if base_url and config.provider == "ollama":
                base_url = f"{base_url.removesuffix('/v1')}/v1"
            model = f"{'openai' if base_url else config.provider}/{config.model_name}"
            return Target(model, base_url, row.secret, own=config)
    return None


async def open_key(platform: Platform, org_id: str, target: Target) -> dict[str, str]:
    if not target.key:
        return {}
    request = vault.ConfigSecret(org_id=org_id, name=target.key)
    return {target.key: (await platform.bus.call(vault.MODEL_KEY, request)).value}


async def post(platform: Platform, target: Target, key: str | None, body: dict[str, Any]) -> Any:
    """Not through LiteLLM, which has ways out of its own: the egress policy must see this one."""
    headers = {"authorization": f"Bearer {key}"} if target.key else {}
    url = f"{target.base_url}/chat/completions"
    try:
        async with (
            guarded_client(platform, "The call") as client,
            client.stream("POST", url, json=body, headers=headers) as response,
        ):
            reply = b"".join([chunk async for chunk in chunks(response, _MAX_REPLY_BYTES)])
    except (InvalidError, RefusedError) as error:
        raise AttemptError(f"{target.model} can't be used. {error}") from None
    if not response.is_success:
        raise StatusError(response.status_code, response.headers, reply)
    return json.loads(reply)
