"""The organization's members, keys and model."""

import builtins
from typing import Any

from gofer.aio.transport import AsyncResource
from gofer.models.organization import ApiKey, Invitation, Member, ModelStatus, NewApiKey, OwnModel
from gofer.wire import segment


class AsyncMembers(AsyncResource):
    async def list(self) -> builtins.list[Member]:
        return await self._transport.every(Member, "/members")

    async def invite(self, email: str, role: str) -> Invitation:
        body = {"email": email, "role": role}
        return Invitation(**await self._transport.request("POST", "/members", json=body))

    async def reset(self, member_id: str) -> Invitation:
        """A new link, with which to choose a password."""
        path = f"/members/{segment(member_id)}/reset"
        return Invitation(**await self._transport.request("POST", path))

    async def set_role(self, member_id: str, role: str) -> Member:
        path = f"/members/{segment(member_id)}"
        return Member(**await self._transport.request("PATCH", path, json={"role": role}))

    async def remove(self, member_id: str) -> None:
        await self._transport.request("DELETE", f"/members/{segment(member_id)}")


class AsyncKeys(AsyncResource):
    async def list(self) -> builtins.list[ApiKey]:
        return await self._transport.every(ApiKey, "/api_keys")

    async def create(self, name: str) -> NewApiKey:
        return NewApiKey(**await self._transport.request("POST", "/api_keys", json={"name": name}))

    async def revoke(self, api_key_id: str) -> None:
        await self._transport.request("DELETE", f"/api_keys/{segment(api_key_id)}")


class AsyncModelSetup(AsyncResource):
    async def get(self) -> ModelStatus:
        return ModelStatus(**await self._transport.request("GET", "/model"))

    async def set(
        self, model: str, *, api_key: str | None = None, base_url: str | None = None
    ) -> ModelStatus:
        body = {"model": model, "api_key": api_key, "base_url": base_url}
        return ModelStatus(**await self._transport.request("PUT", "/model", json=body))

    async def test(self) -> str:
        """Makes one call, and returns the name of the model that answered."""
        reply = await self._transport.request("POST", "/model/test")
        return str(reply["model"])


class AsyncOwnModels(AsyncResource):
    """Those that the organization pays for itself."""

    async def list(self) -> builtins.list[OwnModel]:
        reply = await self._transport.request("GET", "/custom-llms")
        return [OwnModel(**each) for each in reply["custom_llms"]]

    async def add(
        self, display_name: str, provider: str, model_name: str, **config: Any
    ) -> OwnModel:
        """`config` may hold `api_key`, `api_base` and `is_default`, among others."""
        config |= {"display_name": display_name, "provider": provider, "model_name": model_name}
        reply = await self._transport.request("POST", "/custom-llms", json={"config": config})
        return OwnModel(**reply["custom_llm"])

    async def update(self, model: OwnModel, **changes: Any) -> OwnModel:
        path, body = f"/custom-llms/{segment(model.id)}", {"config": model.config | changes}
        return OwnModel(**(await self._transport.request("PUT", path, json=body))["custom_llm"])

    async def remove(self, model_id: str) -> None:
        await self._transport.request("DELETE", f"/custom-llms/{segment(model_id)}")
