"""The client."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, Self

from gofer import events
from gofer.credentials import Credentials
from gofer.models import Artifact, Event, Run
from gofer.routines import Routines
from gofer.transport import Transport, segment


class Gofer:
    """With no arguments it uses GOFER_BASE_URL and GOFER_API_KEY, or else the local stack."""

    def __init__(self, base_url: str | None = None, api_key: str | None = None) -> None:
        self._transport = Transport(base_url, api_key)
        self.credentials = Credentials(self._transport)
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
        disable_cache: bool = False,
        ai_fallback: bool = True,
        headed: bool = False,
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
            "disable_cache": disable_cache,
            "ai_fallback": ai_fallback,
            "headed": headed,
        }
        return Run(**self._transport.request("POST", "/run/tasks", json=body))

    def get_run(self, run_id: str) -> Run:
        return Run(**self._transport.request("GET", f"/runs/{segment(run_id)}"))

    def cancel(self, run_id: str) -> Run:
        """No action starts after this. The run is final unless it took over 5 s to stop."""
        return Run(**self._transport.request("POST", f"/runs/{segment(run_id)}/cancel"))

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
        """Returns the value for `run_task`'s `files`."""
        with Path(path).open("rb") as file:
            reply = self._transport.request("POST", "/upload_file", files={"file": file})
        return str(reply["s3_uri"])
