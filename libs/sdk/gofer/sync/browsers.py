# Generated from gofer/aio/browsers.py by `make sdk`. Do not edit.
"""Browser sessions, which stay open between runs, and profiles, which runs start from."""

import builtins
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import uuid4

from gofer.models.browsers import BrowserProfile, BrowserSession, Sight
from gofer.models.options import ProxyLocation
from gofer.models.runs import Run
from gofer.sync.transport import Resource
from gofer.wire import segment

_ACTING_S = 1020  # an action may wait for a one-time code, or for a person to hand back


class Sessions(Resource):
    def create(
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
        return BrowserSession(**self._transport.request("POST", "/browser_sessions", json=body))

    def list(self, include_ended: bool = False) -> builtins.list[BrowserSession]:
        return list(self.iterate(include_ended))

    def iterate(self, include_ended: bool = False) -> Iterator[BrowserSession]:
        return self._transport.each(
            BrowserSession, "/browser_sessions", include_ended=include_ended
        )

    def get(self, session_id: str) -> BrowserSession:
        return self._ask("GET", session_id)

    def update(self, session_id: str, *, keep_state: bool) -> BrowserSession:
        return self._ask("PATCH", session_id, body={"generate_browser_profile": keep_state})

    def extend(self, session_id: str, minutes: int) -> BrowserSession:
        return self._ask("POST", session_id, "/extend", {"additional_minutes": minutes})

    def close(self, session_id: str) -> BrowserSession:
        return self._ask("POST", session_id, "/close")

    def drive(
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
        return Run(**self._transport.request("POST", path, json=body, headers=headers))

    def observe(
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
        return Sight(**self._transport.request("POST", path, json=body, timeout=_ACTING_S))

    def act(self, session_id: str, observation_id: str, *actions: Mapping[str, Any]) -> Sight:
        """Such as `{"do": "click", "ref": "7"}`, on the latest observation, until one fails."""
        path = _session(session_id, "/act")
        body = {"observation_id": observation_id, "actions": actions}
        return Sight(**self._transport.request("POST", path, json=body, timeout=_ACTING_S))

    def release(self, session_id: str) -> None:
        """Stop driving. The session stays open."""
        self._transport.request("DELETE", _session(session_id, "/drive"))

    def live_urls(self, run_id: str) -> builtins.list[str]:
        """A live view of each browser that the run has open now."""
        views = self._transport.request("GET", f"/runs/{segment(run_id)}/live")
        return [view["url"] for view in views]

    def _ask(
        self, method: str, session_id: str, then: str = "", body: object = None
    ) -> BrowserSession:
        path = _session(session_id, then)
        return BrowserSession(**self._transport.request(method, path, json=body))


class Profiles(Resource):
    def create(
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
        return BrowserProfile(**self._transport.request("POST", "/browser_profiles", json=body))

    def list(self) -> builtins.list[BrowserProfile]:
        return self._transport.every(BrowserProfile, "/browser_profiles")

    def get(self, profile_id: str) -> BrowserProfile:
        return BrowserProfile(**self._transport.request("GET", _path(profile_id)))

    def update(
        self, profile_id: str, *, name: str | None = None, description: str | None = None
    ) -> BrowserProfile:
        body = {"name": name, "description": description}
        return BrowserProfile(**self._transport.request("PATCH", _path(profile_id), json=body))

    def delete(self, profile_id: str) -> None:
        self._transport.request("DELETE", _path(profile_id))

    def reset(self, agent_id: str) -> None:
        """Delete the profiles that an agent keeps for itself, and close its sessions."""
        self._transport.request(
            "POST", f"/agents/{segment(agent_id)}/browser_session/reset_profile"
        )


def _path(profile_id: str) -> str:
    return f"/browser_profiles/{segment(profile_id)}"


def _session(session_id: str, then: str) -> str:
    return f"/browser_sessions/{segment(session_id)}{then}"
