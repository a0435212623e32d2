"""One task, from starting its site to its verdict."""

import threading
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gofer import Gofer, GoferError, Run
from gofer_cli import allowed_hosts
from gofer_cli.connection import Connection
from gofer_cli.eval.results import Result, Step
from gofer_cli.eval.suite import Case, Ended, Suite, Verdict
from gofer_cli.failure import Failure
from gofer_common.places import origin


class Trials:
    """`settings` are arguments of `run_task`."""

    def __init__(
        self, connection: Connection, suite: Suite, folder: Path, settings: dict[str, Any]
    ) -> None:
        self.client = Gofer(connection.base_url, connection.api_key)
        self._connection = connection
        self._suite = suite
        self._folder = folder
        self._settings = settings
        self._lock = threading.Lock()
        self._started: list[str] = []
        self._stopped = False

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self.client.cancel_all(self._started)

    def perform(self, task: str) -> Result:
        model, engine = self._settings["model"], self._settings["engine"]
        result = Result(task=task, started_at=datetime.now(UTC), model=model, engine=engine)
        try:
            with ExitStack() as cleanup:
                case = cleanup.enter_context(self._suite.tasks[task]())
                result.goal, result.url = case.goal, case.url
                result.run_id = self._start(task, case, cleanup)
                ended = self._collect(self.client.wait(result.run_id), result)
                result.verdict = case.check(ended)
        except (GoferError, Failure, OSError) as error:
            result.verdict = Verdict(passed=None, reason=str(error))
        return result

    def _start(self, task: str, case: Case, cleanup: ExitStack) -> str:
        client, logins = self.client, []
        if self._suite.local:
            host = urlsplit(case.url).netloc
            cleanup.enter_context(allowed_hosts.including(self._connection, host))
        if case.login:
            site = origin(case.url) or case.url
            stored = client.credentials.create(f"gofer eval: {task} at {site}", *case.login, [site])
            cleanup.callback(client.credentials.delete, stored.credential_id)
            logins = [stored.credential_id]
        files = [client.upload(path) for path in case.files]
        with self._lock:
            if self._stopped:
                raise Failure("The evaluation was stopped.")
            run = client.run_task(
                case.goal,
                url=case.url,
                schema=case.schema,
                credential_ids=logins,
                files=files,
                disable_cache=True,  # the model is what is measured
                **self._settings,
            )
            self._started.append(run.run_id)
        return run.run_id

    def _collect(self, run: Run, result: Result) -> Ended:
        for name in ("status", "failure_category", "failure_reason", "output", "evidence", "usage"):
            setattr(result, name, getattr(run, name))
        result.seconds = round(
            ((run.finished_at or run.created_at) - run.created_at).total_seconds(), 1
        )
        for item in self.client.timeline(run.run_id):
            result.steps += [self._step(run, action) for action in item.block.actions]
        if run.learned_routine_id and self._suite.local:  # its site is about to go
            with suppress(GoferError):
                self.client.routines.delete(run.learned_routine_id)
        downloads = [
            self._folder / self._fetch(run, file.artifact_id, ".download")
            for file in run.downloaded_files
        ]
        pictures = [self._folder / step.screenshot for step in result.steps if step.screenshot]
        return Ended(self.client, run, downloads, pictures[-1] if pictures else None)

    def _step(self, run: Run, action: dict[str, Any]) -> Step:
        picture = action["screenshot_artifact_id"]
        return Step(
            step=action["step_order"],
            screenshot=self._fetch(run, picture, ".jpg") if picture else None,
            **{name: action[name] for name in ("summary", "reasoning", "status", "error")},
        )

    def _fetch(self, run: Run, artifact_id: str, suffix: str) -> str:
        """Named by ids, as a site's own name for a file could make it a page of the report."""
        name = f"{run.run_id}/{artifact_id}{suffix}"
        (self._folder / run.run_id).mkdir(exist_ok=True)
        with (self._folder / name).open("wb") as file:
            self.client.download(artifact_id, file)
        return name
