# Generated from gofer/aio/organization.py by `make sdk`. Do not edit.
"""The organization's members, keys and model."""

import builtins
from typing import Any

from gofer.models.organization import ApiKey, Invitation, Member, ModelStatus, NewApiKey, OwnModel
from gofer.sync.transport import Resource
from gofer.wire import segment


class Members(Resource):
    def list(self) -> builtins.list[Member]:
        return self._transport.every(Member, "/members")

    def invite(self, email: str, role: str) -> Invitation:
        body = {"email": email, "role": role}
        return Invitation(**self._transport.request("POST", "/members", json=body))

    def reset(self, member_id: str) -> Invitation:
        """A new link, with which to choose a password."""
        path = f"/members/{segment(member_id)}/reset"
        return Invitation(**self._transport.request("POST", path))

    def set_role(self, member_id: str, role: str) -> Member:
        path = f"/members/{segment(member_id)}"
        return Member(**self._transport.request("PATCH", path, json={"role": role}))

    def remove(self, member_id: str) -> None:
        self._transport.request("DELETE", f"/members/{segment(member_id)}")


class Keys(Resource):
    def list(self) -> builtins.list[ApiKey]:
        return self._transport.every(ApiKey, "/api_keys")

    def create(self, name: str) -> NewApiKey:
        return NewApiKey(**self._transport.request("POST", "/api_keys", json={"name": name}))

    def revoke(self, api_key_id: str) -> None:
        self._transport.request("DELETE", f"/api_keys/{segment(api_key_id)}")


class ModelSetup(Resource):
    def get(self) -> ModelStatus:
        return ModelStatus(**self._transport.request("GET", "/model"))

    def set(
        self, model: str, *, api_key: str | None = None, base_url: str | None = None
    ) -> ModelStatus:
        body = {"model": model, "api_key": api_key, "base_url": base_url}
        return ModelStatus(**self._transport.request("PUT", "/model", json=body))

    def test(self) -> str:
        """Makes one call, and returns the name of the model that answered."""
        reply = self._transport.request("POST", "/model/test")
        return str(reply["model"])


class OwnModels(Resource):
    """Those that the organization pays for itself."""

    def list(self) -> builtins.list[OwnModel]:
        reply = self._transport.request("GET", "/custom-llms")
        return [OwnModel(**each) for each in reply["custom_llms"]]

    def add(self, display_name: str, provider: str, model_name: str, **config: Any) -> OwnModel:
        """`config` may hold `api_key`, `api_base` and `is_default`, among others."""
        config |= {"display_name": display_name, "provider": provider, "model_name": model_name}
        reply = self._transport.request("POST", "/custom-llms", json={"config": config})
        return OwnModel(**reply["custom_llm"])

    def update(self, model: OwnModel, **changes: Any) -> OwnModel:
        path, body = f"/custom-llms/{segment(model.id)}", {"config": model.config | changes}
        return OwnModel(**(self._transport.request("PUT", path, json=body))["custom_llm"])

    def remove(self, model_id: str) -> None:
        self._transport.request("DELETE", f"/custom-llms/{segment(model_id)}")
