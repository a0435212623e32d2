"""The client."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self, Unpack

from gofer import events
from gofer.agents import Agents, Folders
from gofer.browsers import BrowserOptions, Profiles, Sessions
from gofer.budgets import Budget, Budgets
from gofer.credentials import Credentials
from gofer.models import Artifact, Event, Pause, Run, RunSummary, TimelineItem
from gofer.routines import Routines
from gofer.schedules import Schedules
from gofer.transport import Transport, segment
from gofer.vaults import Vaults

_CANCELED_AT_ONCE = 100


class Gofer:
    """With no arguments it uses GOFER_BASE_URL and GOFER_API_KEY, or else the local stack."""

    def __init__(self, base_url: str | None = None, api_key: str | None = None) -> None:
        self._transport = Transport(base_url, api_key)
        self.agents = Agents(self._transport)
        self.folders = Folders(self._transport)
        self.credentials = Credentials(self._transport)
        self.schedules = Schedules(self._transport)
        self.sessions = Sessions(self._transport)
        self.profiles = Profiles(self._transport)
        self.budget = Budgets(self._transport)
        self.vaults = Vaults(self._transport)
        self.routines = Routines(self._transport)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def run_task(
        self,
        prompt: str,
        *,
        url: str | None = None,
        schema: dict[str, Any] | list[Any] | str | None = None,
        credential_ids: Sequence[str] = (),
        files: Sequence[str] = (),
        error_code_mapping: dict[str, str] | None = None,
        max_steps: int | None = None,
        model: str | None = None,
        webhook_url: str | None = None,
        totp_identifier: str | None = None,
        totp_url: str | None = None,
        disable_cache: bool = False,
        ai_fallback: bool = True,
        engine: str | None = None,
        ask_person: Mapping[str, Any] | None = None,
        budget: Budget | None = None,
        max_minutes: int | None = None,
        headed: bool = False,
        **browser: Unpack[BrowserOptions],
    ) -> Run:
        """Queue a task and return at once. `files` are values that `upload` returned."""
        body = {
            "prompt": prompt,
            "url": url,
            "data_extraction_schema": schema,
            "credential_ids": list(credential_ids),
            "files": list(files),
            "error_code_mapping": error_code_mapping,
            "max_steps": max_steps,
            "model": {"model_name": model} if model else None,
            "webhook_url": webhook_url,
            "totp_identifier": totp_identifier,
            "totp_url": totp_url,
            "disable_cache": disable_cache,
            "ai_fallback": ai_fallback,
            "engine": engine,
            "ask_person": ask_person,
            "budget": budget,
            "max_elapsed_time_minutes": max_minutes,
            "headed": headed,
            **browser,
        }
        return Run(**self._transport.request("POST", "/run/tasks", json=body))

    def run_agent(
        self,
        agent_id: str,
        inputs: Mapping[str, Any] | None = None,
        *,
        title: str | None = None,
        ask_person: Mapping[str, Any] | None = None,
        webhook_url: str | None = None,
        disable_cache: bool = False,
        budget: Budget | None = None,
        max_minutes: int | None = None,
        headed: bool = False,
        **browser: Unpack[BrowserOptions],
    ) -> Run:
        """Queue a run and return at once. A file input is a value that `upload` returned."""
        body = {
            "agent_id": agent_id,
            "parameters": dict(inputs or {}),
            "title": title,
            "ask_person": ask_person,
            "webhook_url": webhook_url,
            "disable_cache": disable_cache,
            "budget": budget,
            "max_elapsed_time_minutes": max_minutes,
            "headed": headed,
            **browser,
        }
        return Run(**self._transport.request("POST", "/run/agents", json=body))

    def retry(self, run_id: str) -> Run:
        """A new run from the start or, if this one sent something and then failed, from there."""
        return Run(**self._transport.request("POST", f"/agents/runs/{segment(run_id)}/retry"))

    def rerun(self, run_id: str) -> Run:
        """A new run that goes on from the block or item that failed."""
        return Run(**self._transport.request("POST", f"/runs/{segment(run_id)}/rerun"))

    def list_runs(
        self, *, agent_id: str = "", status: Sequence[str] = (), search: str = "", limit: int = 100
    ) -> list[RunSummary]:
        """Newest first."""
        items = self._transport.pages("/runs", agent_id=agent_id, status=status, search_key=search)
        return [RunSummary(**item) for item in islice(items, limit)]

    def get_run(self, run_id: str) -> Run:
        return Run(**self._transport.request("GET", f"/runs/{segment(run_id)}"))

    def cancel(self, run_id: str) -> Run:
        """No action starts after this. The run is final unless it took over 5 s to stop."""
        return Run(**self._transport.request("POST", f"/runs/{segment(run_id)}/cancel"))

    def cancel_all(self, run_ids: Sequence[str]) -> list[str]:
        """Doesn't wait. Returns those that were still going."""
        canceled = []
        for at in range(0, len(run_ids), _CANCELED_AT_ONCE):
            body = {"run_ids": list(run_ids[at : at + _CANCELED_AT_ONCE])}
            canceled += self._transport.request("POST", "/runs/cancel", json=body)["cancelled"]
        return canceled

    def pauses(self, run_id: str) -> list[Pause]:
        """Open and closed, oldest first."""
        items = self._transport.request("GET", f"/runs/{segment(run_id)}/pauses")
        return [Pause(**item) for item in items]

    def answer(self, run_id: str, pause_id: str, yes: bool, comment: str = "") -> Pause:
        """`yes` approves, or says that the action happened. Only the first answer counts."""
        path = f"/runs/{segment(run_id)}/pauses/{segment(pause_id)}"
        body = {"answer": "yes" if yes else "no", "comment": comment}
        return Pause(**self._transport.request("POST", path, json=body))

    def timeline(self, run_id: str) -> list[TimelineItem]:
        items = self._transport.request("GET", f"/runs/{segment(run_id)}/timeline")
        return [TimelineItem(**item) for item in items]

    def block_output(self, run_id: str, block_run_id: str) -> Any:
        path = f"/runs/{segment(run_id)}/blocks/{segment(block_run_id)}/output"
        return self._transport.request("GET", path)

    def events(self, run_id: str, patience_s: float = 60) -> Iterator[Event]:
        """Each event once, from the start. A lost connection is retried for `patience_s`."""
        return events.follow(self._transport, run_id, patience_s)

    def wait(self, run_id: str) -> Run:
        """The run once it is final, whether or not it completed."""
        return next(event.run for event in self.events(run_id) if event.run)

    def artifacts(self, run_id: str, *types: str) -> list[Artifact]:
        """A run's files, such as those of the types "download" and "recording"."""
        path = f"/runs/{segment(run_id)}/artifacts"
        items = self._transport.request("GET", path, params={"artifact_type": types})
        return [Artifact(**item) for item in items]

    def download(self, artifact_id: str, into: IO[bytes]) -> None:
        with self._transport.stream("GET", f"/artifacts/{segment(artifact_id)}/content") as reply:
            into.writelines(reply.iter_bytes())

    def upload(self, path: str | Path) -> str:
        """Returns the value for `run_task`'s `files`, or for an agent's file input."""
        with Path(path).open("rb") as file:
            reply = self._transport.request("POST", "/upload_file", files={"file": file})
        return str(reply["s3_uri"])
