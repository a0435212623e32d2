"""Browser sessions, which stay open between runs, and profiles, which runs start from."""

import builtins
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any
from uuid import uuid4

from gofer.aio.transport import AsyncResource
from gofer.models.browsers import BrowserProfile, BrowserSession, Sight
from gofer.models.options import ProxyLocation
from gofer.models.runs import Run
from gofer.wire import segment

_ACTING_S = 1020  # an action may wait for a one-time code, or for a person to hand back


class AsyncSessions(AsyncResource):
    async def create(
        self,
        *,
        minutes: int | None = None,
        url: str | None = None,
        profile_id: str | None = None,
        proxy_location: ProxyLocation | None = None,
        keep_state: bool = False,
    ) -> BrowserSession:
        """With `keep_state`, a profile can be made of it even after it has ended."""
        body = {
            "timeout": minutes,
            "url": url,
            "browser_profile_id": profile_id,
            "proxy_location": proxy_location,
            "generate_browser_profile": keep_state,
        }
        return BrowserSession(
            **await self._transport.request("POST", "/browser_sessions", json=body)
        )

    async def list(self, include_ended: bool = False) -> builtins.list[BrowserSession]:
        return [session async for session in self.iterate(include_ended)]

    def iterate(self, include_ended: bool = False) -> AsyncIterator[BrowserSession]:
        return self._transport.each(
            BrowserSession, "/browser_sessions", include_ended=include_ended
        )

    async def get(self, session_id: str) -> BrowserSession:
        return await self._ask("GET", session_id)

    async def update(self, session_id: str, *, keep_state: bool) -> BrowserSession:
        return await self._ask("PATCH", session_id, body={"generate_browser_profile": keep_state})

    async def extend(self, session_id: str, minutes: int) -> BrowserSession:
        return await self._ask("POST", session_id, "/extend", {"additional_minutes": minutes})

    async def close(self, session_id: str) -> BrowserSession:
        return await self._ask("POST", session_id, "/close")

    async def drive(
        self,
        session_id: str,
        goal: str = "",
        *,
        credential_ids: Sequence[str] = (),
        files: Sequence[str] = (),
    ) -> Run:
        """Say what `act` may use from now on, and which other sites: those that `goal` names."""
        body = {"goal": goal, "credential_ids": credential_ids, "files": files}
        path, headers = _session(session_id, "/drive"), {"idempotency-key": str(uuid4())}
        return Run(**await self._transport.request("POST", path, json=body, headers=headers))

    async def observe(
        self,
        session_id: str,
        *,
        find: str = "",
        part: int = 0,
        whole: bool = False,
        screenshot: bool = False,
    ) -> Sight:
        """`find`, `part` and `whole` show what a long page has folded."""
        body = {"find": find, "part": part, "whole": whole, "screenshot": screenshot}
        path = _session(session_id, "/observe")
        return Sight(**await self._transport.request("POST", path, json=body, timeout=_ACTING_S))

    async def act(self, session_id: str, observation_id: str, *actions: Mapping[str, Any]) -> Sight:
        """Such as `{"do": "click", "ref": "7"}`, on the latest observation, until one fails."""
        path = _session(session_id, "/act")
        body = {"observation_id": observation_id, "actions": actions}
        return Sight(**await self._transport.request("POST", path, json=body, timeout=_ACTING_S))

    async def release(self, session_id: str) -> None:
        """Stop driving. The session stays open."""
        await self._transport.request("DELETE", _session(session_id, "/drive"))

    async def live_urls(self, run_id: str) -> builtins.list[str]:
        """A live view of each browser that the run has open now."""
        views = await self._transport.request("GET", f"/runs/{segment(run_id)}/live")
        return [view["url"] for view in views]

    async def _ask(
        self, method: str, session_id: str, then: str = "", body: object = None
    ) -> BrowserSession:
        path = _session(session_id, then)
        return BrowserSession(**await self._transport.request(method, path, json=body))


class AsyncProfiles(AsyncResource):
    async def create(
        self,
        name: str,
        *,
        session_id: str | None = None,
        run_id: str | None = None,
        description: str | None = None,
    ) -> BrowserProfile:
        """From a session, or from a run that is over."""
        source = {"browser_session_id": session_id, "workflow_run_id": run_id}
        body = {"name": name, "description": description, **source}
        return BrowserProfile(
            **await self._transport.request("POST", "/browser_profiles", json=body)
        )

    async def list(self) -> builtins.list[BrowserProfile]:
        return await self._transport.every(BrowserProfile, "/browser_profiles")

    async def get(self, profile_id: str) -> BrowserProfile:
        return BrowserProfile(**await self._transport.request("GET", _path(profile_id)))

    async def update(
        self, profile_id: str, *, name: str | None = None, description: str | None = None
    ) -> BrowserProfile:
        body = {"name": name, "description": description}
        return BrowserProfile(
            **await self._transport.request("PATCH", _path(profile_id), json=body)
        )

    async def delete(self, profile_id: str) -> None:
        await self._transport.request("DELETE", _path(profile_id))

    async def reset(self, agent_id: str) -> None:
        """Delete the profiles that an agent keeps for itself, and close its sessions."""
        await self._transport.request(
            "POST", f"/agents/{segment(agent_id)}/browser_session/reset_profile"
        )


def _path(profile_id: str) -> str:
    return f"/browser_profiles/{segment(profile_id)}"


def _session(session_id: str, then: str) -> str:
    return f"/browser_sessions/{segment(session_id)}{then}"
