# Generated from gofer/aio/starting.py by `make sdk`. Do not edit.
"""Starting runs. Each call returns the queued run or, with `wait=True`, the final one."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack
from uuid import uuid4

from pydantic import BaseModel

from gofer.models.agents import Definition
from gofer.models.options import RunOptions
from gofer.models.runs import Run, T
from gofer.sync.runs import Runs, typed
from gofer.wire import agent_file, json_schema, segment


class Starting(Runs):
    def run_task(
        self,
        prompt: str,
        *,
        url: str | None = None,
        tab: Mapping[str, str] | None = None,
        schema: type[T] | dict[str, Any] | list[Any] | str | None = None,
        credential_ids: Sequence[str] = (),
        files: Sequence[str] = (),
        error_code_mapping: dict[str, str] | None = None,
        max_steps: int | None = None,
        model: str | None = None,
        ai_fallback: bool = True,
        engine: str | None = None,
        wait: bool = False,
        **options: Unpack[RunOptions],
    ) -> Run[T]:
        """`schema` is a type such as a Pydantic model, which the run's `result` then has, or a
        JSON Schema, an example or a description. `files` are values that `upload` returned.
        """
        body = {
            "prompt": prompt,
            "url": url,
            "tab": tab,
            "data_extraction_schema": json_schema(schema),
            "credential_ids": credential_ids,
            "files": files,
            "error_code_mapping": error_code_mapping,
            "max_steps": max_steps,
            "model": {"model_name": model} if model else None,
            "ai_fallback": ai_fallback,
            "engine": engine,
        }
        return self._start("/run/tasks", body | options, wait, schema)

    def run_agent(
        self,
        agent_id: str,
        inputs: Mapping[str, Any] | BaseModel | None = None,
        *,
        ai_fallback: bool | None = None,
        metadata: Mapping[str, str] | None = None,
        wait: bool = False,
        **options: Unpack[RunOptions],
    ) -> Run:
        """A file input is a value that `upload` returned."""
        body = {
            "agent_id": agent_id,
            "parameters": inputs or {},
            "ai_fallback": ai_fallback,
            "run_metadata": metadata,
        }
        return self._start("/run/agents", body | options, wait)

    def run_blocks(
        self,
        definition: Definition,
        inputs: Mapping[str, Any] | None = None,
        *,
        first: str | None = None,
        last: str | None = None,
        outputs_of: Sequence[str] = (),
        browser_session_id: str | None = None,
        idempotency_key: str | None = None,
        wait: bool = False,
    ) -> Run:
        """Run an unsaved agent, or its blocks from `first` to `last`, for real."""
        body = {
            "agent": agent_file(definition),
            "parameters": inputs or {},
            "first": first,
            "last": last,
            "outputs_of": outputs_of,
            "browser_session_id": browser_session_id,
            "idempotency_key": idempotency_key,
        }
        return self._start("/run/blocks", body, wait)

    def login(
        self,
        credential: str | Mapping[str, str],
        *,
        url: str | None = None,
        prompt: str = "",
        wait: bool = False,
        **options: Unpack[RunOptions],
    ) -> Run:
        """Sign in, usually in a session. `credential` is an id, or an outside vault's fields."""
        if isinstance(credential, str):
            credential = {"credential_type": "skyvern", "credential_id": credential}
        body = {"url": url, "prompt": prompt, **credential, **options}
        return self._start("/run/tasks/login", body, wait)

    def download_files(
        self,
        goal: str,
        *,
        url: str | None = None,
        max_steps: int | None = None,
        wait: bool = False,
        **options: Unpack[RunOptions],
    ) -> Run:
        """Find files on a site. They become the run's `downloaded_files`."""
        body = {"navigation_goal": goal, "url": url, "max_steps_per_run": max_steps, **options}
        return self._start("/run/tasks/download_files", body, wait)

    def retry(self, run_id: str, *, idempotency_key: str | None = None, wait: bool = False) -> Run:
        """A new run from the start or, if this one sent something and then failed, from there."""
        path = f"/agents/runs/{segment(run_id)}/retry"
        return self._start(path, {"idempotency_key": idempotency_key}, wait)

    def rerun(self, run_id: str, *, idempotency_key: str | None = None, wait: bool = False) -> Run:
        """A new run that goes on from the block or item that failed."""
        path = f"/runs/{segment(run_id)}/rerun"
        return self._start(path, {"idempotency_key": idempotency_key}, wait)

    def _start(
        self, path: str, body: dict[str, Any], wait: bool, schema: object = None
    ) -> Run[Any]:
        # Always with a key, so that a request whose reply was lost can be sent again.
        headers = {"idempotency-key": body.pop("idempotency_key", None) or str(uuid4())}
        if "max_minutes" in body:
            body["max_elapsed_time_minutes"] = body.pop("max_minutes")
        reply = self._transport.request("POST", path, json=body or None, headers=headers)
        run = typed(Run(**reply), schema)
        return self.wait(run) if wait else run
