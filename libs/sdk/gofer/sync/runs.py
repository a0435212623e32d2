# Generated from gofer/aio/runs.py by `make sdk`. Do not edit.
"""Reading, following and stopping runs."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import Any

from gofer.errors import WaitTimeoutError
from gofer.models.runs import Event, Pause, Run, RunSummary, T, TimelineItem
from gofer.sync import events
from gofer.sync.transport import Resource
from gofer.wire import is_type, segment

_CANCELED_AT_ONCE = 100
_PATIENCE_S = 60


class Runs(Resource):
    def get_run(self, run: str | Run[T], *, schema: type[T] | None = None) -> Run[T]:
        """`schema` is the type of its `result`. A Run remembers the one that it started with."""
        reply = self._transport.request("GET", f"/runs/{segment(_id(run))}")
        return typed(Run(**reply), schema or _schema(run))

    def wait(
        self, run: str | Run[T], *, schema: type[T] | None = None, timeout_s: float | None = None
    ) -> Run[T]:
        """The run once it is final, whether or not it completed.

        After `timeout_s` it raises WaitTimeoutError, and the run goes on.
        """
        with closing(self.events(_id(run), timeout_s=timeout_s)) as stream:
            for event in stream:
                if event.run:
                    return typed(event.run, schema or _schema(run))
        latest = self.get_run(run, schema=schema)
        if not latest.finished_at:
            raise WaitTimeoutError(latest)
        return latest

    def events(
        self, run_id: str, patience_s: float = _PATIENCE_S, timeout_s: float | None = None
    ) -> Generator[Event, None]:
        """Each event once, from the start until the run's end or `timeout_s`.

        A lost connection is retried for `patience_s`.
        """
        return events.follow(self._transport, run_id, patience_s, timeout_s)

    def delete_run(self, run_id: str) -> None:
        """For good, with its files, its reruns and the runs that it triggered."""
        self._transport.request("DELETE", f"/runs/{segment(run_id)}")

    def iterate_runs(
        self, *, agent_id: str = "", status: Sequence[str] = (), search: str = ""
    ) -> Iterator[RunSummary]:
        """Newest first, fetching a page at a time."""
        filters = {"agent_id": agent_id, "status": status, "search_key": search}
        return self._transport.each(RunSummary, "/runs", **filters)

    def list_runs(
        self, *, agent_id: str = "", status: Sequence[str] = (), search: str = "", limit: int = 100
    ) -> list[RunSummary]:
        """The newest."""
        found = []
        for run in self.iterate_runs(agent_id=agent_id, status=status, search=search):
            found.append(run)
            if len(found) >= limit:
                break
        return found[:limit]

    def cancel(self, run_id: str) -> Run:
        """No action starts after this. The run is final unless it took over 5 s to stop."""
        return Run(**self._transport.request("POST", f"/runs/{segment(run_id)}/cancel"))

    def cancel_all(self, run_ids: Sequence[str]) -> list[str]:
        """Doesn't wait. Returns those that were still going."""
        canceled = []
        for at in range(0, len(run_ids), _CANCELED_AT_ONCE):
            body = {"run_ids": list(run_ids[at : at + _CANCELED_AT_ONCE])}
            reply = self._transport.request("POST", "/runs/cancel", json=body)
            canceled += reply["cancelled"]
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


def typed(run: Run[Any], schema: object) -> Run[Any]:
    run._schema = schema if is_type(schema) else None
    return run


def _id(run: str | Run[Any]) -> str:
    return run if isinstance(run, str) else run.run_id


def _schema(run: str | Run[Any]) -> object:
    return None if isinstance(run, str) else run._schema
